"""What a saved ensemble says of itself, in `config.json`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from keyphrasekit.ensemble.voting import Rule
from keyphrasekit.errors import InputError
from keyphrasekit.sources.spans.model import Layer
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_config, read_json
from keyphrasekit.store.migrations import VERSIONS

MODEL_TYPE = "keyphrase-ensemble"


@dataclass(frozen=True)
class Member:
    """One learner. `source` is a head's `ENCODER:HEAD`, a stacker's encoder, or a function's `package:function`."""

    name: str
    kind: Literal["unsupervised", "head", "lexical", "stacker", "function", "predictions", "generator"]
    source: str = ""

    @property
    def is_built_in(self) -> bool:
        """Whether it is one of ours, and not one that a user brought."""
        return self.kind in ("unsupervised", "head", "lexical", "stacker")


@dataclass(frozen=True)
class EnsembleConfig:
    """An ensemble's parts, and its tuned vote.

    Attributes:
        base_models: A `name` and `revision` for each encoder.
        rules: One for each strategy and each learner.
        credits: The card's `data` and `terms`, which an ensemble that reuses the heads must repeat.
        embedder: A sentence-transformers model that finds the neighbours, or None if the first encoder does.
        vector_layer: The first encoder's layer whose states serve SIFRank and find the neighbours.
        centred: Whether SIFRank takes the document's mean from those states.
        strategy: The default one.
    """

    members: list[Member]
    base_models: dict[str, dict[str, str | None]]
    rules: dict[str, Rule]
    neighbours: int
    min_hits: int
    credits: dict[str, str]
    embedder: dict[str, str | None] | None = None
    vector_layer: Layer = "last"
    centred: bool = True
    strategy: Literal["adaptive", "weighted"] = "adaptive"
    model_type: str = MODEL_TYPE
    format_version: int = VERSIONS["ensemble"]

    @classmethod
    def read(cls, folder: Path) -> "EnsembleConfig":
        """The config of a saved ensemble."""
        data = read_json(folder / "config.json")
        if isinstance(data, dict) and data.get("model_type") != MODEL_TYPE:
            raise InputError(f"{folder} is not a keyphrase ensemble: its config.json is not from fit-ensemble")
        return read_config(cls, folder / "config.json", "ensemble")

    def write(self, folder: Path) -> None:
        """Write `config.json`."""
        write_text(folder / "config.json", json.dumps(asdict(self), indent=2) + "\n")
