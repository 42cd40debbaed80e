"""Known keyphrases, and a pruned TF-IDF vector of each document that had them. It holds no document's text."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.spans.heads import log_softmax
from keyphrasekit.sources.sparse_rows import SparseRows
from keyphrasekit.store.config import read_json, reading
from keyphrasekit.text.keys import Key, product_key, stem_key

_NEIGHBOURS = 50
_CLOSEST = 10
_COMMONEST = 10_000
_DENSE = ("embeddings", "basis", "mapping", "priors", "idf")


class Lookup(NamedTuple):
    """What the bank's documents say of a new one. `cosines` is by document, and the other arrays by phrase."""

    closeness: float  # the mean cosine of the nearest documents
    cosines: Floats
    votes: Floats  # the share of the neighbours that have the phrase, where near ones count more
    nearest: Floats  # the cosine of the nearest document that has it
    covered: Floats  # the share of its words that the document holds


@dataclass(frozen=True)
class Bank:
    """Phrases, and the documents that they were labels of.

    Attributes:
        phrases: As they are shown.
        stem_keys: Each phrase's key.
        counts: For each phrase, its uses as a label, its absent uses, and the texts that hold it.
        embeddings: For each phrase, along the columns of `basis`, which may be fewer than the embedder's dimensions.
        mapping: Turns a document's vector towards the embeddings of its keyphrases.
        priors: Each phrase's log odds before that.
        terms: Stems and pairs of stems, each with its `idf`.
        postings: For each term, its weight in each document.
        labels: For each document, its phrases.
    """

    phrases: list[str]
    stem_keys: list[Key]
    counts: NDArray[np.int32]
    embeddings: Floats
    basis: Floats
    mapping: Floats
    priors: Floats
    terms: list[str]
    idf: Floats
    postings: SparseRows
    labels: SparseRows

    @classmethod
    def load(cls, folder: Path) -> "Bank":
        """What `save` wrote. The keys and the basis are worked out if the files lack them."""
        with reading(folder / "bank.json") as path:
            names = read_json(path)
            phrases = names["phrases"]
            terms = names["terms"]
            keys = [tuple(key.split("|")) for key in names.get("keys", ())]
        with reading(folder / "bank.safetensors") as path:
            arrays = load_file(path)
            arrays.setdefault("basis", np.eye(len(arrays["mapping"])))
            return cls(
                phrases=phrases,
                stem_keys=keys or [stem_key(product_key(phrase)) for phrase in phrases],
                counts=arrays["counts"].reshape(len(phrases), 3),
                terms=terms,
                postings=_matrix(arrays, "documents", len(terms)).transposed(),
                labels=_matrix(arrays, "labels", len(phrases)),
                **{name: arrays[name].astype(np.float32, order="F") for name in _DENSE},  # twice as quick to search
            )

    def save(self, folder: Path) -> None:
        """Write the bank in half precision."""
        arrays: dict[str, Any] = {"counts": self.counts}
        arrays |= {name: np.ascontiguousarray(getattr(self, name), np.float16) for name in _DENSE}
        for name, matrix in (("documents", self.postings.transposed()), ("labels", self.labels)):
            arrays[f"{name}.values"] = matrix.values.astype(np.float16)
            arrays[f"{name}.columns"] = matrix.columns.astype(np.min_scalar_type(matrix.width))
            arrays[f"{name}.rows"] = matrix.starts.astype(np.int32)
        save_file(arrays, folder / "bank.safetensors")
        names = {"phrases": self.phrases, "keys": ["|".join(key) for key in self.stem_keys], "terms": self.terms}
        (folder / "bank.json").write_text(json.dumps(names, separators=(",", ":")) + "\n", encoding="utf-8")

    @cached_property
    def places(self) -> dict[Key, int]:
        """Each key's phrase."""
        return {key: place for place, key in enumerate(self.stem_keys)}

    @cached_property
    def commonest(self) -> list[str]:
        """The most used phrases, in the bank's order."""
        return [self.phrases[place] for place in sorted(largest(self.counts[:, 0].astype(float), _COMMONEST))]

    @cached_property
    def log_counts(self) -> Floats:
        """A row for each phrase's uses and one for its absent uses, as log(1 + n)."""
        return np.ascontiguousarray(np.log1p(self.counts[:, :2].T, dtype=np.float32))

    def rarity(self, term: str) -> float:
        """A term's inverse document frequency, from 0 to 1, so that banks of any size are alike. It is 1 if unknown."""
        column = self._columns.get(term)
        return 1.0 if column is None else float(self.idf[column]) / math.log(self.labels.height + 1)

    def familiarity(self, terms: Counter[str]) -> float:
        """How common a text's words are in the bank's documents. It tells subjects apart better than cosines do."""
        words = {term: count for term, count in terms.items() if " " not in term}
        return sum((1 - self.rarity(word)) * count for word, count in words.items()) / max(1, sum(words.values()))

    def weighted(self, terms: Counter[str]) -> tuple[list[int], Floats]:
        """The columns and TF-IDF weights of a document's known terms."""
        return weigh(terms, self._columns, self.idf, self.labels.height)

    def look_up(self, terms: Counter[str]) -> Lookup:
        """Compare a document's terms with those of the bank's documents."""
        cosines = self.postings.sum_of(*self.weighted(terms))
        near = largest(cosines, _NEIGHBOURS)
        labels = self.labels.take(near)
        influence = cosines[near] ** 2
        nearest = np.zeros(len(self.phrases), np.float32)
        np.maximum.at(nearest, labels.columns, cosines[near][labels.rows])
        covered = np.zeros(len(self.phrases), np.float32)
        for term in terms.keys() & self._by_word.keys():
            covered[self._by_word[term]] += 1
        return Lookup(
            closeness=float(cosines[near[:_CLOSEST]].sum() / min(_CLOSEST, len(cosines))),
            cosines=cosines,
            votes=self.labels.sum_of(near, influence / max(influence.sum(), 1e-6)),
            nearest=nearest,
            covered=covered / self._word_counts,
        )

    def typical(self, entries: list[int], lookup: Lookup) -> Floats:
        """For each of those phrases, the mean cosine of the documents that have it."""
        rows, documents, _ = self._by_phrase.take(entries)
        return np.asarray(np.bincount(rows, lookup.cosines[documents], len(entries)) / (self.counts[entries, 0] + 1))

    def cosines(self, vector: Floats) -> Floats:
        """How like each phrase's embedding is to a document's vector."""
        return self.embeddings @ (vector @ self.basis)

    def log_odds(self, vector: Floats) -> Floats:
        """Each phrase's log probability of being a keyphrase of the document with that vector."""
        return log_softmax(self.embeddings @ (vector @ self.mapping) + self.priors)

    def cooccurrence(self, weights: Mapping[int, float]) -> Floats:
        """How often each phrase was a label beside the weighted ones."""
        places = list(weights)
        shares = (np.array(list(weights.values())) / (self.counts[places, 0] + 3)).astype(np.float32)
        rows, documents, _ = self._by_phrase.take(places)
        return self.labels.sum_of(documents, shares[rows])

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _by_phrase(self) -> SparseRows:
        return self.labels.transposed()

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, key in enumerate(self.stem_keys):
            for word in key:
                places.setdefault(word, []).append(place)
        return places

    @cached_property
    def _word_counts(self) -> Floats:
        return np.array([len(set(key)) for key in self.stem_keys], np.float32)


def largest(values: NDArray[np.floating[Any]], count: int) -> NDArray[np.intp]:
    """The places of the largest values above zero, largest first. Of two that tie, the earlier one wins."""
    (places,) = np.nonzero(values > 0)
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]


def weigh(terms: Counter[str], columns: Mapping[str, int], idf: Floats, documents: int) -> tuple[list[int], Floats]:
    """The known terms' columns and weights. Unknown words count towards the length, so a foreign text is far."""
    known = [term for term in terms if term in columns]
    places = [columns[term] for term in known]
    weights = (1 + np.log(np.array([terms[term] for term in known], np.float32))) * idf[places]
    unknown = sum((1 + math.log(n)) ** 2 for term, n in terms.items() if term not in columns and " " not in term)
    length = math.sqrt(float(weights @ weights) + unknown * math.log(documents + 1) ** 2)
    return places, weights / np.float32(length or 1)


def _matrix(arrays: Mapping[str, Any], name: str, width: int) -> SparseRows:
    matrix = SparseRows(arrays[f"{name}.values"], arrays[f"{name}.columns"], arrays[f"{name}.rows"], width)
    matrix.check()
    return matrix
