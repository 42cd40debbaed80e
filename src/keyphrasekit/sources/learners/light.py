"""The fast preset's extractor: a logistic regression on each n-gram's words, neighbours and counts. No encoder runs."""

import math
import zlib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.store.config import reading
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Scores

FILE = "light.safetensors"
SLOTS = 2**18  # features are hashed, so the file holds no word
_FEATURES = 22
_MENTIONS = 6  # of one n-gram, whose neighbours are looked at


class LightExtractor(NamedTuple):
    """A weight for each slot, the bias, and the lowest score that is shown by default."""

    weights: Floats
    bias: float
    cut: float

    @classmethod
    def load(cls, folder: Path) -> "LightExtractor":
        """What `save` wrote."""
        with reading(folder / FILE) as path:
            values = load_file(path)["weights"].astype(np.float32).reshape(SLOTS + 2)
        return cls(values[:SLOTS], float(values[SLOTS]), round(float(values[SLOTS + 1]), 2))

    def save(self, folder: Path) -> None:
        """Write it in half precision."""
        save_file({"weights": np.append(self.weights, [self.bias, self.cut]).astype(np.float16)}, folder / FILE)

    def __call__(self, analysis: Analysis) -> Scores:
        """Each n-gram's probability."""
        logits = self.weights[feature_slots(analysis)].sum(1) + self.bias
        return dict(zip(analysis.ngrams, (1 / (1 + np.exp(-logits))).tolist(), strict=True))


class _Roles(NamedTuple):
    """A word's slot in each part that it can play. A stored model depends on their order."""

    first: int
    first_ending: int
    last: int
    last_ending: int
    alone: int
    alone_ending: int
    inner: int
    first_shape: int
    last_shape: int
    before: int
    after: int
    before_ending: int
    after_ending: int


def feature_slots(analysis: Analysis) -> NDArray[np.int32]:
    """A row of the same number of features for each n-gram."""
    words = analysis.words
    title = analysis.title_length
    counts = Counter(word.stem for word in words)
    title_stems = {word.stem for word in words[:title]}
    roles = [*(_roles(word.text, word.content) for word in words), _roles("", False)]
    frequency = [min(counts[word.stem], 12) for word in words]
    in_title = [word.stem in title_stems for word in words]
    content = [word.content for word in words] + [False]
    size = int(math.log2(len(words) + 1))
    # How often a longer n-gram holds all of each one: then it is likely a fragment.
    longer: dict[tuple[int, int], int] = {}
    for found in analysis.ngrams.values():
        for start, end in found if len(found) > 1 else ():
            for part in ((start + 1, end), (start, end - 1)):
                longer[part] = max(longer.get(part, 0), len(found))

    slots: list[int] = []
    for key, found in analysis.ngrams.items():
        start, end = found[0]
        length = end - start
        count = min(len(found), 8)
        first = roles[start]
        last = roles[end - 1]
        place = (start - title + 8).bit_length() if start >= title else 0
        free_starts = _how_often([not content[start - 1] for start, _ in found[:_MENTIONS]])
        free_ends = _how_often([not content[end] for _, end in found[:_MENTIONS]])
        if length > 1:
            slots += first.first, first.first_ending, last.last, last.last_ending
        else:
            slots += first.alone, first.alone_ending, first.first, first.last
        slots += (
            zlib.crc32(" ".join(key).encode(errors="replace")) % SLOTS,
            roles[start + 1].inner if length > 2 else 0,
            roles[end - 2].inner if length > 3 else 0,
            first.first_shape,
            last.last_shape,
            roles[start - 1].before,
            roles[start - 1].before_ending,
            roles[end].after,
            roles[end].after_ending,
            _slot(1, length, count, size),
            _slot(2, length, place, bool(title)),
            _slot(3, length, free_starts, free_ends),
            _slot(4, min(length, 3), min(frequency[start:end]), min(count, 3)),
            _slot(5, length, sum(in_title[start:end]), bool(title)),
            _slot(6, min(length, 3), max(frequency[start:end]), size),
            _slot(7, min(count, 4), 4 * longer.get((start, end), 0) // len(found)),
            _slot(8, length, sum(content[start:end])),
            _slot(9, min(count, 3), 4 * found[-1].start // len(words), not place),
        )
    return np.array(slots, np.int32).reshape(-1, _FEATURES)


def _how_often(flags: list[bool]) -> int:
    """Never, sometimes, mostly or always, as 0 to 3."""
    return sum(flags) * 2 // len(flags) + any(flags)


@lru_cache(maxsize=20_000)
def _slot(*parts: object) -> int:
    return zlib.crc32(ascii(parts).encode()) % SLOTS


@lru_cache(maxsize=20_000)
def _roles(text: str, content: bool) -> _Roles:
    word = text.lower()
    ending = word[-3:] if content else word
    inner = word[-2:] if content else word
    shape = (text.istitle(), text.isupper(), text.islower(), "-" in text, text.isalpha(), min(len(text) // 3, 4))
    parts = (word, ending, word, ending, word, ending, inner, shape, shape, word, word, ending, ending)
    return _Roles(*(_slot.__wrapped__(role, part) for role, part in enumerate(parts)))
