"""Training recipes: YAML files, checked before any work starts. `docs/training.md` lists the keys."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from keyphrasekit.errors import InputError
from keyphrasekit.generation.configuration import Search

Share = Annotated[float, Field(ge=0, lt=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Lora(_Section):
    """A peft adapter, trained instead of the whole model."""

    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    modules: list[str] = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]


class Stage(_Section):
    """One run of the trainer, which starts from the best checkpoint of the stage before."""

    dataset: str
    config: str
    learning_rate: PositiveFloat
    batch_size: PositiveInt = 8
    epochs: PositiveFloat = 1
    warmup: Share = 0.1
    max_steps: PositiveInt | None = None
    stop_step: PositiveInt | None = None
    max_rows: PositiveInt | None = None
    max_validation_rows: PositiveInt | None = None
    checkpoint_steps: PositiveInt | None = None


class Training(_Section):
    """What decides the weights, apart from the stages."""

    base_model: str = "facebook/bart-base"
    base_revision: str | None = None
    form: Literal["natural", "paper"] = "natural"
    lora: Lora | None = None
    lowercase_targets: bool = False
    dropout: Share | None = None
    max_source_tokens: Annotated[int, Field(ge=16)] = 512
    max_target_tokens: Annotated[int, Field(ge=4)] = 256
    seed: int = 1


class Card(_Section):
    """What only the trainer knows, for the model card: where the data is from, and on what terms."""

    data: str = "Not stated."
    terms: str = "Not stated. The terms of the base model and of the training data apply."


class Decoding(_Section):
    """The beam search that the exported model will use, and that its cut is tuned for."""

    num_beams: PositiveInt = Search.num_beams
    max_new_tokens: Annotated[int, Field(ge=2)] = Search.max_new_tokens
    min_new_tokens: NonNegativeInt = Search.min_new_tokens
    length_penalty: float = Search.length_penalty
    no_repeat_ngram_size: NonNegativeInt = Search.no_repeat_ngram_size


class Recipe(Training):
    """A whole run. Paths are relative to the working directory."""

    format_version: Literal[1] = 1
    output: str
    checkpoints: str | None = None
    stages: Annotated[dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Stage], Field(min_length=1)]
    search: Decoding = Decoding()
    tuning_rows: PositiveInt = 500
    card: Card = Card()

    @property
    def checkpoint_folder(self) -> Path:
        """Where training state lives: apart from the exported model."""
        return Path(self.checkpoints or f"{Path(self.output)}-checkpoints")


def load_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe. Each override is `key=value`, with dots between nested keys; a stage set to null is left out."""
    try:
        data = _parse(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} is not a recipe: expected keys such as 'output' and 'stages'")
    for override in overrides:
        _override(data, override)
    if isinstance(data.get("stages"), dict):
        data["stages"] = {name: stage for name, stage in data["stages"].items() if stage is not None}
    try:
        return Recipe.model_validate(data)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")  # a typo also leaves a key missing
        reason = "not a recipe key" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise InputError(f"{path}: {'.'.join(map(str, problem['loc']))}: {reason}") from None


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
    if parents == ["stages"] and _parse(value, key) is None and last not in (data.get("stages") or {}):
        raise InputError(f"{key}: the recipe has no such stage")
    for parent in parents:
        if data.get(parent) is None:
            data[parent] = {}
        data = data[parent]
        if not isinstance(data, dict):
            raise InputError(f"{key}: {parent!r} has no keys below it")
    data[last] = _parse(value, key)
