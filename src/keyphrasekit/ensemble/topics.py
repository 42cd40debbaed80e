"""LDA topics: fitted by gensim, stored as a matrix, and inferred from a fixed start so that a result never varies."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.special import digamma

from keyphrasekit.errors import InputError
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.protocol import protocol_key

_MAX_TERMS = 10_000
_WORD = re.compile(r"(?!DIGIT$)[^\W\d_][\w+#-]{2,}")  # not "n't", nor what tokenised corpora write for a number
_SHOWN_WORDS = 10
_MAX_WORDS = 200  # of one document in a fit, or a few long ones would take most topics


class TopicModel:
    """`matrix` holds each topic's counts of `terms`, which are Porter stems. `words` describes each topic."""

    def __init__(self, matrix: NDArray[np.float32], terms: list[str], words: list[list[str]]) -> None:
        self.matrix, self.terms, self.words = matrix, terms, words
        self._columns = {term: column for column, term in enumerate(terms)}
        totals = matrix.sum(1, keepdims=True, dtype=np.float64)
        self._shares = matrix / totals
        self._expected = np.exp(digamma(matrix.astype(np.float64)) - digamma(totals))

    @classmethod
    def fit(cls, documents: Iterable[Analysis], topics: int, seed: int) -> TopicModel:
        """Learn that many topics."""
        from gensim.corpora import Dictionary
        from gensim.models import LdaModel

        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        texts = []
        for analysis in documents:
            pairs = _terms(analysis)[:_MAX_WORDS]
            texts.append([term for term, _ in pairs])
            for term, word in pairs:
                spellings[term][word] += 1
        dictionary = Dictionary(texts)
        dictionary.filter_extremes(no_below=3, no_above=0.5, keep_n=_MAX_TERMS)
        if not dictionary:
            raise InputError("no topics can be found: no word is in three or more documents and in at most half")
        corpus = [dictionary.doc2bow(text) for text in texts]
        # One update for each whole pass. Updates by chunk leave most documents of a small corpus in a few topics.
        schedule = {"update_every": 0, "passes": 25, "iterations": 25, "eval_every": None}
        lda = LdaModel(corpus, topics, dictionary, eta=0.1, random_state=seed, **schedule)
        matrix, terms = lda.state.get_lambda().astype(np.float32), [dictionary[n] for n in range(len(dictionary))]
        shares = matrix / matrix.sum(1, keepdims=True)
        telling = np.argsort(-shares * np.log(shares / shares.mean(0)), axis=1)[:, :_SHOWN_WORDS]
        return cls(matrix, terms, [[spellings[terms[n]].most_common(1)[0][0] for n in row] for row in telling])

    @classmethod
    def load(cls, folder: Path) -> TopicModel:
        """What `save` wrote."""
        names = json.loads((folder / "topics.json").read_text(encoding="utf-8"))
        return cls(load_file(folder / "topics.safetensors")["matrix"], names["terms"], names["words"])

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
        found = Counter(self._columns[term] for term, _ in _terms(analysis) if term in self._columns)
        counts, expected = np.array(list(found.values())), self._expected[:, list(found)]
        topics = len(self.matrix)
        gamma = np.full(topics, (1 + counts.sum()) / topics)
        for _ in range(100):
            weights = np.exp(digamma(gamma))
            gamma, before = 1 / topics + weights * (expected @ (counts / (weights @ expected + 1e-100))), gamma
            if np.abs(gamma - before).sum() < 0.01 * topics:
                break
        shares: NDArray[np.float64] = gamma / gamma.sum()
        return shares

    def likeness(self, stems: Sequence[tuple[str, ...]], topics: NDArray[np.float64]) -> NDArray[np.float64]:
        """The cosine of each word's topics and the given ones. An unknown word gets the mean of the others."""
        columns = np.array([self._columns.get(" ".join(stem), -1) for stem in stems], dtype=int)
        vectors, known = self._shares[:, columns], columns >= 0
        cosines = topics @ vectors / (np.linalg.norm(vectors, axis=0) * np.linalg.norm(topics))
        return np.where(known, cosines, cosines[known].mean() if known.any() else 1.0)


def _terms(analysis: Analysis) -> list[tuple[str, str]]:
    """Each content word's stem and spelling."""
    words = (word for word in analysis.words if _WORD.fullmatch(word) and not is_function_word(word))
    return [(" ".join(protocol_key(word)), word) for word in words]
