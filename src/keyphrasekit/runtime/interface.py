"""What the sources ask of a runtime, whichever library is behind it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Floats = NDArray[np.float32]
Encode = Callable[[Sequence[Sequence[int]]], Floats]  # rows of token ids, all of one length, to each token's state


@dataclass(frozen=True)
class Search:
    """Beam search settings. Nothing is inherited from the base model's generation config."""

    num_beams: int = 20
    max_new_tokens: int = 40
    min_new_tokens: int = 0
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0


class Hypothesis(NamedTuple):
    """A beam's token ids, and its length-normalised log probability."""

    ids: list[int]
    score: float


class Decoder(Protocol):
    """Runs beam search, or fills One2Set's slots."""

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool, stop: int | None = None
    ) -> Iterator[list[Hypothesis]]:
        """Each source's beams, best first, in input order. It reads at most `batch_size` sources ahead.

        With `shortlist`, it may save time by leaving unlikely tokens out. A beam also ends at the token `stop`.
        """

    def fill(
        self, sources: Iterable[list[int]], slots: list[int], max_tokens: int, batch_size: int
    ) -> Iterator[list[Hypothesis]]:
        """For each source, what greedy decoding writes after each of the tokens `slots`, in their order."""
