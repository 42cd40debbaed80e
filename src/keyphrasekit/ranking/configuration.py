"""What a saved ranker says of itself in `ranker.json`."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from keyphrasekit.runtime.interface import Search
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_config
from keyphrasekit.store.migrations import VERSIONS

FOLDER = "ranker"  # within a generator's
_FILE = "ranker.json"
_PHRASE_TOKENS = 8  # with the tokens that start and end it


@dataclass(frozen=True)
class RankerConfig:
    """A ranker's parts and cuts.

    Attributes:
        embedder: The `name` and `revision` of what embeds the bank's phrases. Without a revision it lies in the folder.
        document_vector: Where the vector that searches the bank is from: the span model's pass, or the embedder's own.
        features: The network's inputs.
        num_beams: How many beams of whole lists BART writes by default, each of at most `max_new_tokens`.
        absent_beams: How many absent phrases it is asked for, one in each beam.
        noun_phrases: How many candidates the graph learners propose.
        least_familiarity: For a text whose words are less familiar than this, the bank suggests no absent phrases.
            It is 0 for a network that has learned to weigh that itself.
    """

    embedder: dict[str, str | None]
    document_vector: Literal["spans", "embedder"]
    features: list[str]
    num_beams: int = 4
    max_new_tokens: int | None = None
    absent_beams: int = 0
    noun_phrases: int = 10
    cut: float = 0.2
    absent_cut: float = 0.2
    least_familiarity: float = 0.0
    format_version: int = VERSIONS["ranker"]

    @classmethod
    def read(cls, folder: Path) -> "RankerConfig":
        """The config of a saved ranker."""
        return read_config(cls, folder / _FILE, "ranker")

    def search(self, whole: Search, num_beams: int | None = None) -> Search | None:
        """That many of the generator's beams, or by default a few short ones, if any."""
        if num_beams:
            return replace(whole, num_beams=num_beams)
        length = min(whole.max_new_tokens, max(whole.min_new_tokens, self.max_new_tokens or whole.max_new_tokens))
        return replace(whole, num_beams=self.num_beams, max_new_tokens=length) if self.num_beams else None

    @property
    def absent_search(self) -> Search | None:
        """The search for absent phrases. Without a length penalty, a beam's score is its phrase's log probability."""
        return Search(self.absent_beams, _PHRASE_TOKENS, length_penalty=0) if self.absent_beams else None

    def write(self, folder: Path) -> None:
        """Write the config."""
        write_text(folder / _FILE, json.dumps(asdict(self), indent=1) + "\n")
