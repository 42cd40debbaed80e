"""Join two phrase banks, since the documents of the earlier one are no longer at hand."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from keyphrasekit.sources.bank import Bank


def join_banks(earlier: Bank, later: Bank) -> Bank:
    """Both banks' documents and phrases, with the later one's spelling. They must share an embedder."""
    size, phrase_places = _places(earlier.stem_keys, later.stem_keys)
    width, term_places = _places(earlier.terms, later.terms)
    phrases, terms = np.empty(size, object), np.empty(width, object)
    counts, spread = np.zeros((size, 3), np.int32), np.zeros(width)
    embeddings = np.zeros((size, earlier.embeddings.shape[1]), np.float32)
    documents, labels = [], []
    for bank, rows, columns in zip((earlier, later), phrase_places, term_places, strict=True):
        phrases[rows], embeddings[rows], terms[columns] = bank.phrases, bank.embeddings, bank.terms
        np.add.at(counts, rows, bank.counts)
        spread[columns] += (bank.documents.shape[0] + 1) / np.exp(bank.idf)
        documents.append(_moved(bank.documents, columns, width))
        labels.append(_moved(bank.labels, rows, size))

    # The earlier mapping stays, and with it what its priors had learned beyond the counts.
    learned = earlier.priors - np.log(earlier.counts[:, 0])
    priors = np.full(size, learned.mean(), np.float32)
    priors[phrase_places[0]] = learned
    priors += np.log(counts[:, 0])
    idf = np.log((sum(matrix.shape[0] for matrix in documents) + 1) / spread).astype(np.float32)
    matrices = sparse.vstack(documents, "csr"), sparse.vstack(labels, "csr")
    return Bank(phrases.tolist(), counts, embeddings, earlier.mapping, priors, terms.tolist(), idf, *matrices)


def _places(*lists: Sequence[Hashable]) -> tuple[int, list[NDArray[np.int32]]]:
    """The size of the lists' union, and where each list's items lie in it."""
    union: dict[Hashable, int] = {}
    places = [np.array([union.setdefault(item, len(union)) for item in own], np.int32) for own in lists]
    return len(union), places


def _moved(matrix: Any, columns: NDArray[np.int32], width: int) -> Any:
    return sparse.csr_array((matrix.data, columns[matrix.indices], matrix.indptr), shape=(matrix.shape[0], width))
