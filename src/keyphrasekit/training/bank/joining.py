"""Join two phrase banks, since the documents of the earlier one are no longer at hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.sources.bank import Bank
from keyphrasekit.sources.sparse_rows import Entries, SparseRows

Name = TypeVar("Name")


def join_banks(earlier: Bank, later: Bank) -> Bank:
    """Both banks' documents and phrases, with the later one's spelling. They must share an embedder and a basis."""
    keys, phrase_places = _union(earlier.stem_keys, later.stem_keys)
    terms, term_places = _union(earlier.terms, later.terms)
    phrases = np.empty(len(keys), object)
    counts = np.zeros((len(keys), 3), np.int32)
    embeddings = np.zeros((len(keys), earlier.embeddings.shape[1]), np.float32)
    spread = np.zeros(len(terms))
    postings = []
    labels = []
    size = 0  # documents so far
    for bank, rows, columns in zip((earlier, later), phrase_places, term_places, strict=True):
        phrases[rows] = bank.phrases
        embeddings[rows] = bank.embeddings
        np.add.at(counts, rows, bank.counts)
        spread[columns] += (bank.labels.height + 1) / np.exp(bank.idf)
        own = bank.postings.entries()
        postings.append(Entries(columns[own.rows], own.columns + size, own.values))
        own = bank.labels.entries()
        labels.append(Entries(own.rows + size, rows[own.columns], own.values))
        size += bank.labels.height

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
        idf=np.log((size + 1) / spread).astype(np.float32),
        postings=SparseRows.of(_joined(postings), len(terms), size),
        labels=SparseRows.of(_joined(labels), size, len(keys)),
    )


def _union(*lists: Sequence[Name]) -> tuple[list[Name], list[NDArray[np.int32]]]:
    """The lists' union, and where each list's items lie in it."""
    union: dict[Name, int] = {}
    places = [np.array([union.setdefault(item, len(union)) for item in own], np.int32) for own in lists]
    return list(union), places


def _joined(parts: Sequence[Entries]) -> Entries:
    return Entries(*map(np.concatenate, zip(*parts, strict=True)))
