"""Fit the model of the style "descriptive" to documents that readers or indexers labelled."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from keyphrasekit.generation.matching import match_labels
from keyphrasekit.ranking.descriptive import DescriptiveModel, candidates
from keyphrasekit.ranking.features import Row
from keyphrasekit.ranking.network import as_matrix
from keyphrasekit.ranking.options import ExtractionOptions, GenerationOptions
from keyphrasekit.store.atomic import write_text
from keyphrasekit.tagger import Tagger
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

Example = tuple[list[Row], list[bool], int]  # a document's candidates, which are gold, and how many keyphrases it has
_CUTS = [n / 100 for n in range(5, 50)]
_NEARLY = 0.97  # of the best F1. The lowest such cut is taken, since gold lists leave good phrases out


def examples(documents: Sequence[Document]) -> list[Example]:
    """Each document under the keywords of three shipped models, so that the fit leans on none of them."""
    models = [
        (Tagger("generate", preset="fast").model, GenerationOptions(preset="fast")),
        (Tagger("extract").model, ExtractionOptions()),
        (Tagger("extract").model, ExtractionOptions(preset="fast")),
    ]
    found = []
    for document in documents:
        analysis = Analysis(document)
        for model, options in models:
            [ranking] = model.rank([analysis], options, 1)
            own = list(candidates(analysis, list(ranking.phrases)))
            found.append(([row for _, row in own], *match_labels([phrase.text for phrase, _ in own], document)))
    return found


def fit_descriptive(found: Sequence[Example]) -> DescriptiveModel:
    """The features of a phrase's length stand in for a bias, since one of them is always set."""
    rows = [row for own, _, _ in found for row in own]
    names = sorted({name for row in rows for name in row})
    regression = LogisticRegression(C=0.3, fit_intercept=False, max_iter=1_000)
    regression.fit(as_matrix(rows, names), [hit for _, hits, _ in found for hit in hits])
    weights = dict(zip(names, regression.coef_[0].astype(float).round(3).tolist(), strict=True))
    model = DescriptiveModel(weights, cut=0)
    scored = [ScoredPhrases(np.array(list(map(model, own))), np.array(hits, bool), gold) for own, hits, gold in found]
    return DescriptiveModel(model.weights, tune_threshold(scored, _CUTS, "mean-f1", _NEARLY)[0])


def save(model: DescriptiveModel, path: Path) -> None:
    """Write the model as JSON."""
    write_text(path, json.dumps(asdict(model), indent=1) + "\n")
