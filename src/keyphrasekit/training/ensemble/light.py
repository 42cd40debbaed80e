"""Fit the fast preset's extractor."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.sources.learners.light_features import SLOTS, feature_slots
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.gold import gold_ngrams

_CUTS = [n / 50 for n in range(2, 20)]


def fit_light(documents: Iterable[Document]) -> LightExtractor:
    """A logistic regression on every n-gram of the documents."""
    tables = []
    gold = []
    for document in documents:
        analysis = Analysis(document)
        tables.append(feature_slots(analysis))
        gold += gold_ngrams(analysis)
    slots = np.concatenate(tables)
    hits = np.array(gold)
    starts = np.arange(0, slots.size + 1, slots.shape[1], dtype=np.int32)
    matrix = sparse.csr_array((np.ones(slots.size, np.float32), slots.ravel(), starts), (len(slots), SLOTS))
    model = LogisticRegression(C=0.1, solver="liblinear", random_state=0, tol=1e-3).fit(matrix, hits)
    chances = model.predict_proba(matrix)[:, 1]
    best = max(2 * hits[chances >= cut].sum() / (hits.sum() + (chances >= cut).sum()) for cut in _CUTS)
    # The best cut is half of the best F1. The F1 on training data flatters, so a quarter of that is taken.
    return LightExtractor(model.coef_[0].astype(np.float32), float(model.intercept_[0]), best / 4)
