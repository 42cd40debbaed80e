"""Known keyphrases, and a pruned TF-IDF vector of each document that had them. It holds no document's text."""

from __future__ import annotations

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
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import log_softmax

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.text.keys import product_key, stem_key
from keyphrasekit.text.presence import Key

Floats = NDArray[np.float32]
_NEIGHBOURS = 50
_CLOSEST = 10
_DENSE = ("embeddings", "mapping", "priors", "idf")


class Lookup(NamedTuple):
    """What the bank says of one document. Each array has a value for every phrase."""

    closeness: float  # the mean cosine of the nearest documents
    votes: Floats  # the share of the neighbours that have the phrase, where near ones count more
    nearest: Floats  # the cosine of the nearest document that has it
    typical: Floats  # the mean cosine of all that have it
    covered: Floats  # the share of its words that the document holds


@dataclass(frozen=True)
class Bank:
    """`counts` has a row for each phrase: its uses as a label, its absent uses, and the texts that hold it."""

    phrases: list[str]
    counts: NDArray[np.int32]
    embeddings: Floats
    mapping: Floats  # turns a document's embedding towards those of its keyphrases
    priors: Floats  # each phrase's log odds before that
    terms: list[str]
    idf: Floats
    documents: Any  # sparse: documents by terms
    labels: Any  # sparse: documents by phrases

    @classmethod
    def load(cls, folder: Path) -> Bank:
        """What `save` wrote."""
        try:
            names = json.loads((folder / "bank.json").read_text(encoding="utf-8"))
            arrays, phrases, terms = load_file(folder / "bank.safetensors"), names["phrases"], names["terms"]
            embeddings, mapping, priors, idf = (arrays[name].astype(np.float32) for name in _DENSE)
            matrices = _matrix(arrays, "documents", len(terms)), _matrix(arrays, "labels", len(phrases))
            return cls(phrases, arrays["counts"], embeddings, mapping, priors, terms, idf, *matrices)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise InputError(f"the phrase bank in {folder} is missing or damaged: {first_line(error)}") from error

    def save(self, folder: Path) -> None:
        """Write the bank in half precision."""
        arrays: dict[str, Any] = {"counts": self.counts}
        arrays |= {name: getattr(self, name).astype(np.float16) for name in _DENSE}
        for name, matrix in (("documents", self.documents), ("labels", self.labels)):
            arrays[f"{name}.values"] = matrix.data.astype(np.float16)
            arrays |= {
                f"{name}.columns": matrix.indices.astype(np.int32),
                f"{name}.rows": matrix.indptr.astype(np.int32),
            }
        save_file(arrays, folder / "bank.safetensors")
        names = json.dumps({"phrases": self.phrases, "terms": self.terms}, separators=(",", ":"))
        (folder / "bank.json").write_text(names + "\n", encoding="utf-8")

    @cached_property
    def stem_keys(self) -> list[Key]:
        """Each phrase's key."""
        return [stem_key(product_key(phrase)) for phrase in self.phrases]

    @cached_property
    def places(self) -> dict[Key, int]:
        """Each key's phrase."""
        return {key: n for n, key in enumerate(self.stem_keys)}

    def rarity(self, term: str) -> float:
        """A term's inverse document frequency, from 0 to 1, so that banks of any size are alike. It is 1 if unknown."""
        n = self._columns.get(term)
        return 1.0 if n is None else float(self.idf[n]) / math.log(self.documents.shape[0] + 1)

    def familiarity(self, terms: Counter[str]) -> float:
        """How common a text's words are in the bank's documents. It tells subjects apart better than cosines do."""
        words = {term: count for term, count in terms.items() if " " not in term}
        return sum((1 - self.rarity(word)) * count for word, count in words.items()) / max(1, sum(words.values()))

    def look_up(self, terms: Counter[str]) -> Lookup:
        """Compare a document's terms with those of the bank's documents."""
        columns, weights = weigh(terms, self._columns, self.idf, self.documents.shape[0])
        cosines = np.asarray(self._by_term[columns].T @ weights, np.float32)
        near = np.argsort(-cosines, kind="stable")[:_NEIGHBOURS]
        rows, say = self.labels[near].tocoo(), cosines[near] ** 2
        nearest = np.zeros(len(self.phrases), np.float32)
        np.maximum.at(nearest, rows.col, cosines[near][rows.row])
        words, matrix = self._words
        held = np.zeros(len(words), np.float32)
        held[[words[term] for term in terms if term in words]] = 1
        return Lookup(
            closeness=float(cosines[near[:_CLOSEST]].sum() / max(1, len(near[:_CLOSEST]))),
            votes=rows.T @ say / max(say.sum(), 1e-6),
            nearest=nearest,
            typical=self._by_phrase @ cosines / (self.counts[:, 0] + 1).astype(np.float32),
            covered=matrix @ held,
        )

    def log_odds(self, vector: Floats) -> Floats:
        """Each phrase's log probability of being a keyphrase of the document with that embedding."""
        scores: Floats = log_softmax(self.embeddings @ (vector @ self.mapping) + self.priors)
        return scores

    def companions(self, weights: Floats) -> Floats:
        """How often each phrase was a label beside the weighted ones."""
        together: Floats = self._by_phrase @ (self.labels @ (weights / (self.counts[:, 0] + 3)))
        return together

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: n for n, term in enumerate(self.terms)}

    @cached_property
    def _by_term(self) -> Any:
        return self.documents.T.tocsr()

    @cached_property
    def _by_phrase(self) -> Any:
        return self.labels.T.tocsr()

    @cached_property
    def _words(self) -> tuple[dict[str, int], Any]:
        """The phrases' words, and each phrase's equal shares of them."""
        words: dict[str, int] = {}
        rows = [{words.setdefault(word, len(words)): 1 / len(set(key)) for word in key} for key in self.stem_keys]
        return words, sparse_rows(rows, len(words))


def weigh(terms: Counter[str], columns: Mapping[str, int], idf: Floats, documents: int) -> tuple[list[int], Floats]:
    """The known terms' columns and weights. Unknown words count towards the length, so a foreign text is far."""
    known = [term for term in terms if term in columns]
    places = [columns[term] for term in known]
    weights = (1 + np.log(np.array([terms[term] for term in known], np.float32))) * idf[places]
    unknown = sum((1 + math.log(n)) ** 2 for term, n in terms.items() if term not in columns and " " not in term)
    length = math.sqrt(float(weights @ weights) + unknown * math.log(documents + 1) ** 2)
    return places, weights / np.float32(length or 1)


def sparse_rows(rows: list[dict[int, float]], width: int) -> Any:
    """A matrix from each row's values by column."""
    values = np.array([value for row in rows for value in row.values()], np.float32)
    columns = np.array([column for row in rows for column in row], np.int32)
    return sparse.csr_array((values, columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), width))


def _matrix(arrays: Mapping[str, Any], name: str, width: int) -> Any:
    values, columns, rows = (arrays[f"{name}.{part}"] for part in ("values", "columns", "rows"))
    matrix = sparse.csr_array((values.astype(np.float32), columns, rows), shape=(len(rows) - 1, width))
    matrix.check_format()  # or a damaged file would be read out of bounds
    return matrix
