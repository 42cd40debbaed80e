"""Learn a library's habits from its indexed records."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from tqdm.auto import tqdm

from keyphrasekit.runtime.embeddings import unit
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import Bank, largest
from keyphrasekit.sources.sparse_rows import SparseRows
from keyphrasekit.sources.vocabulary.habits import Habits
from keyphrasekit.text.keys import product_key, stem_key
from keyphrasekit.text.vocabulary import Vocabulary, wordings
from keyphrasekit.training.bank.building import SHARPNESS, tf_idf

_NEAR = 150  # records that a subject's classifier learns to refuse, and this many more for each that has the subject:
_NEAR_EACH = 8
_RANDOM = 100
_TERMS_KEPT = 100  # of a classifier, and this many more for each record that has the subject:
_TERMS_EACH = 10
_MOST_TERMS = 10_000
_VECTOR_WEIGHT = 0.7  # beside the terms, which have length 1


class Record(NamedTuple):
    """An indexed document, as far as the learners read it. Entries are places in the vocabulary."""

    terms: Counter[str]
    vector: Floats
    subjects: frozenset[int]
    matched: frozenset[int]


def learn_habits(records: Sequence[Record], vocabulary: Vocabulary, seed: int) -> Habits:
    """The records as a bank, and a linear classifier for each subject that two of them have."""
    places = sorted(set().union(*(record.subjects for record in records)))
    vectors = np.array([record.vector for record in records])
    bank = _bank(records, vectors, places, vocabulary)
    inputs = scipy.sparse.hstack([_term_matrix(records, bank), _VECTOR_WEIGHT * vectors], "csr", np.float64)
    by_subject = bank.labels.transposed()
    random = np.random.default_rng(seed)
    term_weights: list[dict[int, float]] = []
    vector_weights = np.zeros((len(places), vectors.shape[1] + 1), np.float32)
    for subject in tqdm(range(len(places)), "Learning the subjects", unit="subject", disable=None):
        positive = by_subject.take([subject]).columns
        if not 1 < len(positive) < len(records):
            vector_weights[subject, -1] = 1 if len(positive) == len(records) else -1
            term_weights.append({})
            continue
        # A subject is only ever proposed for documents like its own, so most other records would teach nothing.
        near = largest(vectors @ bank.embeddings[subject] + 1, _NEAR + (1 + _NEAR_EACH) * len(positive))
        rows = np.unique(np.concatenate([positive, near, random.integers(len(records), size=_RANDOM)]))
        weights, bias = _classifier(inputs[rows], np.isin(rows, positive), seed)
        by_term = weights[: len(bank.terms)]
        kept = largest(np.abs(by_term), min(_MOST_TERMS, _TERMS_KEPT + _TERMS_EACH * len(positive)))
        term_weights.append(dict(zip(kept.tolist(), by_term[kept].tolist(), strict=True)))
        vector_weights[subject] = np.append(_VECTOR_WEIGHT * weights[len(bank.terms) :], bias)
    return Habits(bank, np.array(places), vectors, SparseRows.of_dicts(term_weights, len(bank.terms)), vector_weights)


def _bank(records: Sequence[Record], vectors: Floats, places: list[int], vocabulary: Vocabulary) -> Bank:
    subjects = {place: subject for subject, place in enumerate(places)}
    counts = np.zeros((len(places), 3), np.int32)
    sums = np.zeros((len(places), vectors.shape[1]), np.float32)
    for record in records:
        for column, own in enumerate((record.subjects, record.subjects - record.matched, record.matched)):
            counts[[subjects[place] for place in own if place in subjects], column] += 1
        sums[[subjects[place] for place in record.subjects]] += record.vector
    entries = [vocabulary.entries[place] for place in places]
    terms, idf, documents = tf_idf([record.terms for record in records])
    basis = np.eye(vectors.shape[1], dtype=np.float32)
    return Bank(
        phrases=[entry.uri or entry.label for entry in entries],
        stem_keys=[stem_key(product_key(wordings(entry.heading)[-1])) or ("",) for entry in entries],
        counts=counts,
        embeddings=unit(sums),
        basis=basis,
        mapping=SHARPNESS * basis,
        priors=np.log(counts[:, 0], dtype=np.float32),
        terms=terms,
        idf=idf,
        postings=documents.transposed(),
        labels=SparseRows.of_dicts([{subjects[p]: 1.0 for p in sorted(r.subjects)} for r in records], len(places)),
    )


def _term_matrix(records: Sequence[Record], bank: Bank) -> Any:
    """Every known term of each record. The bank keeps only the strongest."""
    columns, values = zip(*(bank.weighted(record.terms) for record in records), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    flat = np.array([column for own in columns for column in own], np.int32)
    return scipy.sparse.csr_matrix((np.concatenate(values), flat, starts), (len(records), len(bank.terms)))


def _classifier(inputs: Any, targets: Any, seed: int) -> tuple[Floats, float]:
    if targets.all():
        return np.zeros(inputs.shape[1], np.float32), 1
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a rough fit ranks as well
        model = LinearSVC(dual=True, tol=0.1, max_iter=20, random_state=seed).fit(inputs, targets)
    return model.coef_[0], float(model.intercept_[0])
