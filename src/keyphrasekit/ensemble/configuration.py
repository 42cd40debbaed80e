"""What a saved ensemble says of itself, in `config.json`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from keyphrasekit.ensemble.voting import Rule
from keyphrasekit.errors import InputError

FORMAT_VERSION = 1
MODEL_TYPE = "keyphrase-ensemble"


@dataclass(frozen=True)
class Member:
    """One learner. `kind` is unsupervised, head, function, predictions or generator.

    `source` is a head's `ENCODER:HEAD`, or a function's `package:function`.
    """

    name: str
    kind: str
    source: str = ""


@dataclass(frozen=True)
class EnsembleConfig:
    """`base_models` has a `name` and `revision` for each encoder. `rules` has one for each strategy and learner.

    `embedder` is None when the first encoder's pass also finds the neighbours.
    """

    members: list[Member]
    base_models: dict[str, dict[str, str | None]]
    rules: dict[str, Rule]
    neighbours: int
    min_hits: int
    credits: dict[str, str]  # the card's `data` and `terms`, which an ensemble that reuses the heads must repeat
    embedder: dict[str, str | None] | None = None
    text_form: str = "natural"
    model_type: str = MODEL_TYPE
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> EnsembleConfig:
        """The config of a saved ensemble."""
        try:
            data: dict[str, Any] = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            if data["model_type"] != MODEL_TYPE:
                raise ValueError(data["model_type"])
            if data["format_version"] <= FORMAT_VERSION:
                data["members"] = [Member(**member) for member in data["members"]]
                data["rules"] = {name: Rule(**rule) for name, rule in data["rules"].items()}
                return cls(**{f.name: data[f.name] for f in fields(cls)})
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{folder} is not a keyphrase ensemble: it needs the config.json that fit-ensemble writes"
            ) from None
        raise InputError(f"{folder} has format version {data['format_version']}: upgrade keyphrasekit to use it")

    def write(self, folder: Path) -> None:
        """Write `config.json`."""
        (folder / "config.json").write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")
