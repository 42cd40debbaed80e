"""What a saved generator says of itself, beside BART's own keys in `config.json`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.interface import Search
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_config, read_json
from keyphrasekit.store.migrations import VERSIONS


@dataclass(frozen=True)
class Evidence:
    """How beams turn into scores: see `votes.score_phrases`."""

    decay: float = 0.8
    absent_weight: float = 0.6


@dataclass(frozen=True)
class GeneratorConfig:
    """`base_models` maps a role to a `name` and `revision`. `separator` stands between title and body.

    A model that `writes_absent` has learned to give absent phrases alone when its input asks for them. A One2Set
    model has `slots`: the token that starts each, first those for present phrases and then as many for absent ones.
    `long_texts` are read in windows, or cut at `max_source_tokens`.
    """

    base_models: dict[str, dict[str, str | None]]
    text_form: str = "natural"
    separator: str = "[sep]"
    max_source_tokens: int = 512
    search: Search = field(default_factory=Search)
    evidence: Evidence = field(default_factory=Evidence)
    cut: float = 0.0
    writes_absent: bool = False
    slots: list[int] = field(default_factory=list)
    long_texts: Literal["windows", "cut"] = "windows"
    format_version: int = VERSIONS["generator"]

    @classmethod
    def read(cls, folder: Path) -> "GeneratorConfig":
        """The config of a saved generator."""
        data = read_json(folder / "config.json")
        if isinstance(data, dict) and data.get("model_type") == "keyphrase-ensemble":
            raise InputError(f"{folder} is an ensemble: use the task keyphrase-extraction (--method extract)")
        if isinstance(data, dict) and data.get("model_type") == "keyphrase-indexer":
            raise InputError(f"{folder} is an indexer, not a generator: to learn more, run adapt --vocabulary again")
        if isinstance(data, dict) and data.get("model_type") == "exhird":
            raise InputError(f"{folder} is ExHiRD-h, which only keyphrasekit.training.baselines.predict runs")
        if isinstance(data, dict) and "format_version" not in data:
            raise InputError(f"{folder} is not a keyphrase generator: its config.json is not from `keyphrasekit train`")
        return read_config(cls, folder / "config.json", "generator")

    def write(self, folder: Path) -> None:
        """Add these keys to the folder's `config.json`."""
        data = read_json(folder / "config.json") | asdict(self)
        write_text(folder / "config.json", json.dumps(data, indent=2, sort_keys=True) + "\n")
