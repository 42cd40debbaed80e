"""Read a YAML recipe of either kind, apply overrides, and check it before any work starts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from keyphrasekit.errors import InputError
from keyphrasekit.store.publishing import Destination

Share = Annotated[float, Field(ge=0, lt=1)]
Name = Annotated[str, Field(pattern=r"^[\w-]+$")]
_REMOVABLE = ("stages", "encoders")  # an entry of these that is set to null is left out


class Section(BaseModel):
    """A part of a recipe. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Card(Section):
    """What only the trainer knows, for the model card: where the data is from, and on what terms."""

    data: str = "Not stated."
    terms: str = "Not stated. The terms of the base model and of the training data apply."
    license: Annotated[str, Field(pattern=r"^[a-z0-9.-]+$")] | None = None


class Run(Section):
    """Where a recipe's results go. Paths are relative to the working directory."""

    output: str
    checkpoints: str | None = None
    card: Card = Card()
    push_to_hub: str | None = None
    private: bool = True

    @property
    def destination(self) -> Destination | None:
        """Where checkpoints and the finished model are published, if anywhere."""
        return None if self.push_to_hub is None else Destination(self.push_to_hub, self.private)

    def shareable(self) -> dict[str, Any]:
        """The keys that say how the model was made. A path is cut down to its last name, since it is private."""
        keys: dict[str, Any] = _without_paths(self.model_dump(exclude=set(Run.model_fields), exclude_none=True))
        return keys

    @property
    def checkpoint_folder(self) -> Path:
        """Where training state lives: apart from the exported model."""
        return Path(self.checkpoints or f"{Path(self.output)}-checkpoints")


Kind = TypeVar("Kind", bound=Section)


def read_recipe(path: str | Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """A recipe's keys. Each override is `key=value`, with dots between nested keys."""
    try:
        data = _parse(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} is not a recipe: expected keys such as 'output' and 'stages'")
    for override in overrides:
        _override(data, override)
    for key in _REMOVABLE:
        if isinstance(data.get(key), dict):
            data[key] = {name: entry for name, entry in data[key].items() if entry is not None}
    return data


def check_recipe(kind: type[Kind], data: dict[str, Any], path: str | Path) -> Kind:
    """The recipe, or an error that names the first wrong key."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")  # a typo also leaves a key missing
        reason = "not a recipe key" if problem["type"] == "extra_forbidden" else problem["msg"]
        place = ": ".join(filter(None, [str(path), ".".join(map(str, problem["loc"]))]))
        raise InputError(f"{place}: {reason.removeprefix('Value error, ')}") from None


def _without_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    return Path(value).name if isinstance(value, str) and (Path(value).is_absolute() or Path(value).exists()) else value


def _parse(text: str | bytes, place: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{place}{line}: not YAML ({getattr(error, 'problem', 'unreadable characters')})") from None


def _override(data: dict[str, Any], override: str) -> None:
    key, equals, value = override.partition("=")
    if not equals:
        raise InputError(f"{override!r} is not of the form key=value")
    *parents, last = key.split(".")
    group = ".".join(parents)
    if group in _REMOVABLE and _parse(value, key) is None and last not in (data.get(group) or {}):
        raise InputError(f"{key}: the recipe has no such {group[:-1]}")
    for parent in parents:
        if data.get(parent) is None:
            data[parent] = {}
        data = data[parent]
        if not isinstance(data, dict):
            raise InputError(f"{key}: {parent!r} has no keys below it")
    data[last] = _parse(value, key)
