"""Join two phrase banks, since the documents of the earlier one are no longer at hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from keyphrasekit.sources.bank import Bank

Name = TypeVar("Name")


def join_banks(earlier: Bank, later: Bank) -> Bank:
    """Both banks' documents and phrases, with the later one's spelling. They must share an embedder and a basis."""
    keys, phrase_places = _union(earlier.stem_keys, later.stem_keys)
    terms, term_places = _union(earlier.terms, later.terms)
    phrases = np.empty(len(keys), object)
    counts = np.zeros((len(keys), 3), np.int32)
    embeddings = np.zeros((len(keys), earlier.embeddings.shape[1]), np.float32)
    spread = np.zeros(len(terms))
    documents = []
    labels = []
    for bank, rows, columns in zip((earlier, later), phrase_places, term_places, strict=True):
        phrases[rows] = bank.phrases
        embeddings[rows] = bank.embeddings
        np.add.at(counts, rows, bank.counts)
        spread[columns] += (bank.documents.shape[0] + 1) / np.exp(bank.idf)
        documents.append(_moved(bank.documents.tocsr(), columns, len(terms)))
        labels.append(_moved(bank.labels, rows, len(keys)))

    # The earlier mapping stays, and with it what its priors had learned beyond the counts.
    learned = earlier.priors - np.log(earlier.counts[:, 0])
    priors = np.full(len(keys), learned.mean(), np.float32)
    priors[phrase_places[0]] = learned
    return replace(
        earlier,
        phrases=phrases.tolist(),
        stem_keys=keys,
        counts=counts,
        embeddings=embeddings,
        priors=priors + np.log(counts[:, 0], dtype=np.float32),
        terms=terms,
        idf=np.log((sum(matrix.shape[0] for matrix in documents) + 1) / spread).astype(np.float32),
        documents=sparse.vstack(documents, "csc"),
        labels=sparse.vstack(labels, "csr"),
    )


def _union(*lists: Sequence[Name]) -> tuple[list[Name], list[NDArray[np.int32]]]:
    """The lists' union, and where each list's items lie in it."""
    union: dict[Name, int] = {}
    places = [np.array([union.setdefault(item, len(union)) for item in own], np.int32) for own in lists]
    return list(union), places


def _moved(matrix: Any, columns: NDArray[np.int32], width: int) -> Any:
    return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), shape=(matrix.shape[0], width))
