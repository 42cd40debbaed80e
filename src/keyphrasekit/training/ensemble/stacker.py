"""Fit the stacker, on documents that the heads and the lexical learner have not seen."""

from collections.abc import Iterable, Sequence

import numpy as np
from tqdm.auto import tqdm

from keyphrasekit.ensemble.stacker import NEW_LANGUAGE, Stacker, features
from keyphrasekit.ranking.features import Row
from keyphrasekit.ranking.network import Network, as_matrix
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.gold import gold_ngrams
from keyphrasekit.training.ranker.network import fit_matrix

_NOISE = 0.5  # in standard deviations of a feature


def fit_stacker(
    documents: Iterable[Document], name: str, encoder: SpanModel, lexical: LightExtractor, seed: int
) -> Stacker:
    """A stacker on that encoder's heads and that lexical learner."""
    rows: list[Row] = []
    gold: list[bool] = []
    for analysis in map(Analysis, tqdm(documents, "Stacker", unit="doc", disable=None)):
        own = features(LearnerInput(analysis, {name: encoder}, None), name, lexical)
        is_gold = dict(zip(analysis.ngrams, gold_ngrams(analysis), strict=True))
        rows += own.values()
        gold += map(is_gold.__getitem__, own)
    return Stacker(name, lexical, _fit(rows, gold, seed))


def _fit(rows: Sequence[Row], gold: Sequence[bool], seed: int) -> Network:
    """A copy of each row stands for a new language: there the trained learners are less sure, so it gets noise."""
    names = sorted({name for row in rows for name in row})
    matrix = as_matrix(rows, names)
    random = np.random.default_rng(seed)
    # Learners fail together, so half of the noise is common to them.
    noise = (random.normal(size=matrix.shape) + random.normal(size=(len(matrix), 1))) / 2**0.5
    is_learned = np.array([name.startswith("learned.") for name in names])
    blurred = matrix + _NOISE * matrix.std(0) * is_learned * noise.astype(np.float32)
    blurred[:, names.index(NEW_LANGUAGE)] = 1
    return fit_matrix(names, np.concatenate([matrix, blurred]).astype(np.float32), [*gold, *gold], seed)
