"""LDA topics in use. They are inferred from a fixed start, so that a result never varies."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from keyphrasekit.store.config import read_json, reading
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.protocol import protocol_key

_WORD = re.compile(r"(?!DIGIT$)[^\W\d_][\w+#-]{2,}")  # not "n't", nor what tokenised corpora write for a number


class TopicModel:
    """`matrix` holds each topic's counts of `terms`, which are Porter stems. `words` describes each topic."""

    def __init__(self, matrix: NDArray[np.float32], terms: list[str], words: list[list[str]]) -> None:
        self.matrix = matrix
        self.terms = terms
        self.words = words
        self._columns = {term: column for column, term in enumerate(terms)}
        totals = matrix.sum(1, keepdims=True, dtype=np.float64)
        self._shares = matrix / totals
        self._expected = np.exp(digamma(matrix.astype(np.float64)) - digamma(totals))

    @classmethod
    def load(cls, folder: Path) -> "TopicModel":
        """What `save` wrote."""
        with reading(folder / "topics.safetensors") as path:
            matrix = load_file(path)["matrix"]
        with reading(folder / "topics.json") as path:
            return cls(matrix, **read_json(path))

    def save(self, folder: Path) -> None:
        """Write the matrix and its terms."""
        save_file({"matrix": np.ascontiguousarray(self.matrix)}, folder / "topics.safetensors")
        (folder / "topics.json").write_text(json.dumps({"words": self.words, "terms": self.terms}) + "\n")

    @property
    def digest(self) -> str:
        """Changes whenever an inference could."""
        return hashlib.sha256(self.matrix.tobytes() + ascii(self.terms).encode()).hexdigest()

    def infer(self, analysis: Analysis) -> NDArray[np.float64]:
        """The document's share of each topic, by variational inference. It is even if no word is known."""
        found = Counter(self._columns[term] for term, _ in topic_terms(analysis) if term in self._columns)
        counts = np.array(list(found.values()))
        expected = self._expected[:, list(found)]
        topics = len(self.matrix)
        gamma = np.full(topics, (1 + counts.sum()) / topics)
        for _ in range(100):
            weights = np.exp(digamma(gamma))
            before = gamma
            gamma = 1 / topics + weights * (expected @ (counts / (weights @ expected + 1e-100)))
            if np.abs(gamma - before).sum() < 0.01 * topics:
                break
        shares: NDArray[np.float64] = gamma / gamma.sum()
        return shares

    def likeness(self, stems: Sequence[tuple[str, ...]], topics: NDArray[np.float64]) -> NDArray[np.float64]:
        """The cosine of each word's topics and the given ones. An unknown word gets the mean of the others."""
        columns = np.array([self._columns.get(" ".join(stem), -1) for stem in stems], dtype=int)
        vectors = self._shares[:, columns]
        known = columns >= 0
        cosines = topics @ vectors / (np.linalg.norm(vectors, axis=0) * np.linalg.norm(topics))
        return np.where(known, cosines, cosines[known].mean() if known.any() else 1.0)


def digamma(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The derivative of log gamma for positive values, by six steps of its recurrence and then its series."""
    shifted = values + 6
    series = np.log(shifted) - 1 / (2 * shifted) - 1 / (12 * shifted**2) + 1 / (120 * shifted**4)
    return np.asarray(series - (1 / np.add.outer(values, np.arange(6))).sum(-1))


def topic_terms(analysis: Analysis) -> list[tuple[str, str]]:
    """Each content word's stem and spelling."""
    if not analysis.english:
        return [
            ("".join(word.stem), word.text)
            for word in analysis.words
            if word.content and word.letters and word.text[1:]
        ]
    words = (word for word in analysis.plain_words if _WORD.fullmatch(word) and not is_function_word(word))
    return [(" ".join(protocol_key(word)), word) for word in words]
