"""What a saved generator says of itself, beside BART's own keys in `config.json`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Search:
    """Beam search settings. Nothing is inherited from the base model's generation config."""

    num_beams: int = 20
    max_new_tokens: int = 40
    min_new_tokens: int = 0
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0


@dataclass(frozen=True)
class Evidence:
    """How beams turn into scores: see `beams.score_phrases`."""

    decay: float = 0.8
    absent_weight: float = 0.6


@dataclass(frozen=True)
class GeneratorConfig:
    """`base_models` maps a role to a `name` and `revision`. `separator` stands between title and body."""

    base_models: dict[str, dict[str, str | None]]
    text_form: str = "natural"
    separator: str = "[sep]"
    max_source_tokens: int = 512
    search: Search = field(default_factory=Search)
    evidence: Evidence = field(default_factory=Evidence)
    cut: float = 0.0
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> GeneratorConfig:
        """The config of a saved generator."""
        try:
            data = json.loads((folder / "config.json").read_text(encoding="utf-8"))
            if data.get("model_type") == "keyphrase-ensemble":
                raise InputError(f"{folder} is an ensemble: use the task keyphrase-extraction (--method extract)")
            if data["format_version"] <= FORMAT_VERSION:
                data |= {"search": Search(**data["search"]), "evidence": Evidence(**data["evidence"])}
                return cls(**{f.name: data[f.name] for f in fields(cls)})
        except InputError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{folder} is not a keyphrase generator: it needs the config.json that `keyphrasekit train` writes"
            ) from None
        raise InputError(f"{folder} has format version {data['format_version']}: upgrade keyphrasekit to use it")

    def write(self, folder: Path) -> None:
        """Add these keys to the folder's `config.json`."""
        path = folder / "config.json"
        data: dict[str, Any] = json.loads(path.read_text(encoding="utf-8")) | asdict(self)
        path.write_text(json.dumps(data, indent=2, sort_keys=True) + "\n", encoding="utf-8")
