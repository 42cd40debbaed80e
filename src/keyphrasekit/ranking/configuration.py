"""What a saved ranker says of itself in `ranker.json`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.sources.beams.configuration import Search

FOLDER = "ranker"  # within a generator's
FORMAT_VERSION = 1
_FILE = "ranker.json"


@dataclass(frozen=True)
class RankerConfig:
    """An `embedder` without a revision lies in the folder. The bank is silent for texts under `least_familiarity`."""

    embedder: dict[str, str | None]
    features: list[str]
    num_beams: int = 8
    max_new_tokens: int | None = None
    cut: float = 0.2
    absent_cut: float = 0.2
    least_familiarity: float = 0.0
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, folder: Path) -> RankerConfig:
        """The config of a saved ranker."""
        try:
            data = json.loads((folder / _FILE).read_text(encoding="utf-8"))
            if data["format_version"] <= FORMAT_VERSION:
                return cls(**data)
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{folder} is incomplete: {_FILE} is missing or damaged") from None
        raise InputError(f"{folder} has format version {data['format_version']}: upgrade keyphrasekit to use it")

    def search(self, whole: Search, num_beams: int | None = None) -> Search:
        """That many of the generator's beams, or by default a few short ones, which are enough beside the others."""
        if num_beams:
            return replace(whole, num_beams=num_beams)
        length = min(whole.max_new_tokens, max(whole.min_new_tokens, self.max_new_tokens or whole.max_new_tokens))
        return replace(whole, num_beams=self.num_beams, max_new_tokens=length)

    def write(self, folder: Path) -> None:
        """Write the config."""
        (folder / _FILE).write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")
