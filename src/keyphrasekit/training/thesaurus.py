"""Fit the logistic regressions that rank a thesaurus without any training on it.

No thesaurus is used. The commonest keyphrases stand in for one, and their authors for its indexers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm.auto import tqdm

from keyphrasekit.ranking.vocabulary import thesaurus_evidence
from keyphrasekit.runtime.embeddings import opening_embedder
from keyphrasekit.tagger import Tagger
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import product_key
from keyphrasekit.text.vocabulary import of_dict
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

_LEXICAL = ["matched", "free", "in_title", "early", "matched_words", "covered", "rarest_word", "phrase"]
_MEANING = ["cosine", "cosine_gap", "by_meaning", "like_phrase"]
_CUTS = tuple(n / 50 for n in range(1, 26))


def fit_thesaurus(documents: Sequence[Document]) -> dict[str, Any]:
    """The weights, bias and cut of each regression, from labelled documents that the shipped generator has not seen."""
    tagger = Tagger(preset="fast", min_score=0)
    labels = {product_key(phrase): phrase for phrase in tagger.model.ranker.bank.commonest}
    vocabulary = of_dict({str(number): label for number, label in enumerate(labels.values())})
    places = {key: place for place, key in enumerate(labels)}
    gold = [{places[key] for key in map(product_key, document.labels) if key in places} for document in documents]
    phrases = list(tqdm(tagger(iter(documents)), "Tagging", len(documents), disable=None))
    models = {}
    for name, embedder in (("with_meaning", opening_embedder()), ("without_meaning", None)):
        features = _LEXICAL + _MEANING if embedder else _LEXICAL
        evidence = [
            thesaurus_evidence(vocabulary, Analysis(d), own, embedder)
            for d, own in zip(documents, phrases, strict=True)
        ]
        matrices = [own.matrix(features) for own in evidence]
        hits = [np.isin(own.places, list(right)) for own, right in zip(evidence, gold, strict=True)]
        model = LogisticRegression(max_iter=1000).fit(np.concatenate(matrices), np.concatenate(hits))
        cases = zip(matrices, hits, map(len, gold), strict=True)
        scored = [ScoredPhrases(model.predict_proba(m)[:, 1], own, size) for m, own, size in cases if len(m)]
        models[name] = {
            "weights": dict(zip(features, model.coef_[0].astype(float).round(3).tolist(), strict=True)),
            "bias": round(float(model.intercept_[0]), 3),
            "cut": tune_threshold(scored, _CUTS)[0] / 2,  # indexers give more subjects than authors do
        }
    return models
