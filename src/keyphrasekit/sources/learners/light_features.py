"""The hashed features of the fast preset's extractor: each n-gram's words, neighbours and counts."""

import itertools
import math
import zlib
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import MAX_NGRAM

Integers = NDArray[np.intp]
SLOTS = 2**18  # features are hashed, so the file holds no word
_FEATURES = 22
_MENTIONS = 6  # of one n-gram, whose neighbours are looked at


class _Roles(NamedTuple):
    """A word's slot in each part that it can play, or an array of many words'. A stored model depends on the order."""

    first: Any
    first_ending: Any
    last: Any
    last_ending: Any
    alone: Any
    alone_ending: Any
    inner: Any
    first_shape: Any
    last_shape: Any
    before: Any
    after: Any
    before_ending: Any
    after_ending: Any


def feature_slots(analysis: Analysis) -> NDArray[np.int32]:
    """A row of the same number of features for each n-gram."""
    if not analysis.ngrams:
        return np.zeros((0, _FEATURES), np.int32)
    mentions = _Mentions(analysis)
    columns = [*_word_slots(analysis, mentions.start, mentions.end), *_count_slots(analysis, mentions)]
    return np.array(columns, np.int32).T


class _Mentions:
    """The n-grams' mentions in one row. `start` and `end` are those of each n-gram's first."""

    def __init__(self, analysis: Analysis) -> None:
        found = analysis.ngrams.values()
        self.counts = np.fromiter(map(len, found), np.intp)
        self.firsts = self.counts.cumsum() - self.counts
        offsets = itertools.chain.from_iterable(itertools.chain.from_iterable(found))
        self.starts, self.ends = np.fromiter(offsets, np.intp).reshape(-1, 2).T
        self.start = self.starts[self.firsts]
        self.end = self.ends[self.firsts]

    def how_often(self, flags: NDArray[np.bool_]) -> Integers:
        """Whether each n-gram's first few mentions never, sometimes, mostly or always have the flag, as 0 to 3."""
        early = np.arange(len(flags)) - self.firsts.repeat(self.counts) < _MENTIONS
        flagged = np.add.reduceat((flags & early).astype(np.intp), self.firsts)
        return np.asarray(flagged * 2 // np.minimum(self.counts, _MENTIONS) + (flagged > 0))

    def in_longer(self) -> Integers:
        """How often a repeated n-gram of one word more holds each one: then it is likely a fragment."""
        repeats = np.where(self.counts > 1, self.counts, 0).repeat(self.counts)
        table = np.zeros((self.ends.max() + 1, MAX_NGRAM + 1), np.intp)  # by start and length
        for starts in (self.starts, self.starts + 1):
            np.maximum.at(table, (starts, self.ends - self.starts - 1), repeats)
        return np.asarray(table[self.start, self.end - self.start])


def _word_slots(analysis: Analysis, start: Integers, end: Integers) -> list[Any]:
    roles = _Roles(*np.array([*(_roles(word.text, word.content) for word in analysis.words), _roles("", False)]).T)
    last = end - 1
    is_alone = start == last
    return [
        np.where(is_alone, roles.alone[start], roles.first[start]),
        np.where(is_alone, roles.alone_ending[start], roles.first_ending[start]),
        np.where(is_alone, roles.first[start], roles.last[last]),
        np.where(is_alone, roles.last[last], roles.last_ending[last]),
        [zlib.crc32(" ".join(key).encode(errors="replace")) % SLOTS for key in analysis.ngrams],
        np.where(end - start > 2, roles.inner[start + 1], 0),
        np.where(end - start > 3, roles.inner[last - 1], 0),
        roles.first_shape[start],
        roles.last_shape[last],
        roles.before[start - 1],
        roles.before_ending[start - 1],
        roles.after[end],
        roles.after_ending[end],
    ]


def _count_slots(analysis: Analysis, mentions: _Mentions) -> list[Integers]:
    words = analysis.words
    title = analysis.title_length
    stem_counts = Counter(word.stem for word in words)
    title_stems = {word.stem for word in words[:title]}
    content = np.array([word.content for word in words] + [False])
    size = int(math.log2(len(words) + 1))

    start = mentions.start
    length = mentions.end - start
    count = mentions.counts
    inside = np.arange(MAX_NGRAM) < length[:, None]
    places = start[:, None] + np.arange(MAX_NGRAM) * inside  # a shorter n-gram repeats its first word
    frequency = np.array([min(stem_counts[word.stem], 12) for word in words])[places]
    in_title = np.array([word.stem in title_stems for word in words])[places] & inside
    place = np.where(start >= title, np.frexp(start - title + 8)[1], 0)  # the bits of its distance into the body
    last_quarter = 4 * mentions.starts[mentions.firsts + count - 1] // len(words)
    free_starts = mentions.how_often(~content[mentions.starts - 1])
    free_ends = mentions.how_often(~content[mentions.ends])
    return [
        _slots(1, length, count.clip(max=8), size),
        _slots(2, length, place, bool(title)),
        _slots(3, length, free_starts, free_ends),
        _slots(4, length.clip(max=3), frequency.min(1), count.clip(max=3)),
        _slots(5, length, in_title.sum(1), bool(title)),
        _slots(6, length.clip(max=3), frequency.max(1), size),
        _slots(7, count.clip(max=4), 4 * mentions.in_longer() // count),
        _slots(8, length, (content[places] & inside).sum(1)),
        _slots(9, count.clip(max=3), last_quarter, place == 0),
    ]


def _slots(feature: int, *parts: Any) -> Integers:
    """The slot of each combination of a feature's parts, which are arrays or single values."""
    columns = (part.tolist() if isinstance(part, np.ndarray) else itertools.repeat(part) for part in parts)
    return np.fromiter(map(_slot, itertools.repeat(feature), *columns), np.intp)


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
