"""The fast preset's extractor: a logistic regression on each n-gram's words, neighbours and counts. No encoder runs."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Candidates, Scores, ngram_candidates
from keyphrasekit.text.document import Document
from keyphrasekit.text.protocol import protocol_key
from keyphrasekit.text.words import Word, read_words

FILE = "light.safetensors"
_SLOTS = 2**18  # features are hashed, so the file holds no word
_MENTIONS = 6  # of one n-gram, whose neighbours are looked at
_CUTS = [n / 50 for n in range(2, 20)]


class LightExtractor:
    """`weights` has one for each slot, and then the bias and the cut."""

    def __init__(self, weights: NDArray[np.float32]) -> None:
        self._weights, self.cut = weights, round(float(weights[-1]), 2)

    @classmethod
    def load(cls, folder: Path) -> LightExtractor:
        """What `save` wrote."""
        try:
            return cls(load_file(folder / FILE)["weights"].astype(np.float32).reshape(_SLOTS + 2))
        except (OSError, KeyError, ValueError, SafetensorError) as error:
            raise InputError(f"{folder / FILE} is missing or damaged: {first_line(error)}") from error

    @classmethod
    def fit(cls, documents: Iterable[Document]) -> LightExtractor:
        """Half of the F1 is the best cut; the training F1 flatters, so it is a quarter."""
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        tables, gold = [], []
        for document in documents:
            analysis, labels = (
                Analysis(document),
                {protocol_key(v) for variants in document.keyphrases for v in variants},
            )
            words = read_words(analysis)
            ngrams = ngram_candidates(words)
            tables.append(_slots(analysis, words, ngrams))
            gold += [
                tuple(s for word in words[slice(*found[0])] for s in word.stem) in labels for found in ngrams.values()
            ]
        slots, hits = np.concatenate(tables), np.array(gold)
        starts = np.arange(0, slots.size + 1, slots.shape[1])
        matrix = sparse.csr_array(
            (np.ones(slots.size, np.float32), slots.ravel(), starts.astype(np.int32)), (len(slots), _SLOTS)
        )
        model = LogisticRegression(C=0.1, solver="liblinear", random_state=0, tol=1e-3).fit(matrix, hits)
        chances = model.predict_proba(matrix)[:, 1]
        best = max(2 * hits[chances >= cut].sum() / (hits.sum() + (chances >= cut).sum()) for cut in _CUTS)
        return cls(np.array([*model.coef_[0], model.intercept_[0], best / 4], np.float16).astype(np.float32))

    def save(self, folder: Path) -> None:
        """Write the weights in half precision."""
        save_file({"weights": self._weights.astype(np.float16)}, folder / FILE)

    def __call__(self, analysis: Analysis, words: Sequence[Word], ngrams: Candidates) -> Scores:
        """Each n-gram's probability."""
        logits = self._weights[_slots(analysis, words, ngrams)].sum(1) + self._weights[-2]
        return dict(zip(ngrams, (1 / (1 + np.exp(-logits))).tolist(), strict=True))


def _slots(analysis: Analysis, words: Sequence[Word], ngrams: Candidates) -> NDArray[np.int32]:
    """A row of the same number of features for each n-gram."""
    title = sum(len(sentence.tokens) for sentence in analysis.sentences if sentence.field == "title")
    counts, in_title = Counter(word.stem for word in words), {word.stem for word in words[:title]}
    own = [*(_word_slots(word.text, word.content) for word in words), _word_slots("", False)]
    often = [min(counts[word.stem], 12) for word in words]
    titled = [word.stem in in_title for word in words]
    bound = [word.content for word in words] + [False]
    size = int(math.log2(len(words) + 1))
    # How often a longer n-gram holds all of each one: then it is likely a fragment.
    longer: Counter[tuple[int, int]] = Counter()
    for found in ngrams.values():
        for start, end in found if len(found) > 1 else ():
            for part in ((start + 1, end), (start, end - 1)):
                longer[part] = max(longer[part], len(found))

    rows = []
    for key, found in ngrams.items():
        start, end = found[0]
        length, count, some = end - start, min(len(found), 8), found[:_MENTIONS]
        first, last, before, after = own[start], own[end - 1], own[start - 1], own[end]
        opens = sum(not bound[s - 1] for s, _ in some) * 2 // len(some) + any(not bound[s - 1] for s, _ in some)
        closes = sum(not bound[e] for _, e in some) * 2 // len(some) + any(not bound[e] for _, e in some)
        place = (start - title + 8).bit_length() if start >= title else 0
        rows.append(
            (
                zlib.crc32(" ".join(key).encode(errors="replace")) % _SLOTS,
                *((first[0], first[1], last[2], last[3]) if length > 1 else first[4:6] + first[:1] + first[2:3]),
                own[start + 1][6] if length > 2 else 0,
                own[end - 2][6] if length > 3 else 0,
                first[7],
                last[8],
                before[9],
                after[10],
                before[11],
                after[12],
                _slot(1, length, count, size),
                _slot(2, length, place, bool(title)),
                _slot(3, length, opens, closes),
                _slot(4, min(length, 3), min(often[start:end]), min(count, 3)),
                _slot(5, length, sum(titled[start:end]), bool(title)),
                _slot(6, min(length, 3), max(often[start:end]), size),
                _slot(7, min(count, 4), 4 * longer[start, end] // len(found)),
                _slot(8, length, sum(bound[start:end])),
                _slot(9, min(count, 3), 4 * found[-1].start // len(words), not place),
            )
        )
    return np.array(rows, np.int32).reshape(len(rows), 22)


@lru_cache(maxsize=20_000)
def _slot(*parts: object) -> int:
    return zlib.crc32(ascii(parts).encode()) % _SLOTS


@lru_cache(maxsize=20_000)
def _word_slots(text: str, content: bool) -> tuple[int, ...]:
    """A word's slot in each part that it can play, by itself, by its ending, or by its shape."""
    word, ending = text.lower(), text.lower()[-3:] if content else text.lower()
    shape = (text.istitle(), text.isupper(), text.islower(), "-" in text, text.isalpha(), min(len(text) // 3, 4))
    parts = (
        word,
        ending,
        word,
        ending,
        word,
        ending,
        ending if not content else word[-2:],
        shape,
        shape,
        word,
        word,
        ending,
        ending,
    )
    return tuple(_slot.__wrapped__(role, part) for role, part in enumerate(parts))
