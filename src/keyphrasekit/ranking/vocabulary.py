"""Hold a model's ranking to a vocabulary that it was not trained on."""

import itertools
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from keyphrasekit.ranking.entries import EntryEvidence
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.sources.bank import largest
from keyphrasekit.sources.vocabulary.matches import as_result, find_entries, phrase_scores
from keyphrasekit.sources.vocabulary.meaning import label_embeddings
from keyphrasekit.store.config import read_json
from keyphrasekit.store.files import bundled
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.vocabulary import Vocabulary

_READ = 30  # of the model's phrases
_EMBEDDED = 8  # of those
_LIKE_EACH = 3  # entries that each of those proposes
_LEAST_LIKENESS = 0.5
_NESTED = 0.2  # for "Pressure", if it is only ever part of "Blood Pressure". Indexers take the most specific heading
_CLASS = 0.1  # for "V.05 Money", whose label starts with its notation. Such entries only group the descriptors
_UPWARDS = 0.25  # the share of an entry's score that goes to those above it


def listed_entries(
    vocabulary: Vocabulary, analysis: Analysis, phrases: Iterable[Keyphrase], cut: float
) -> list[Keyphrase]:
    """Of a plain list: the entries that the phrases stand for, and those in the text, which always reach the cut."""
    matches = find_entries(vocabulary, analysis)
    scores = phrase_scores(vocabulary, analysis, ((phrase["keyphrase"], phrase["score"]) for phrase in phrases))
    results: dict[object, Keyphrase] = {}
    for place in sorted({*matches, *scores}):
        entry = vocabulary.entries[place]
        spans = matches.get(place, [])
        floor = cut + (1 - cut) * 0.25 * len(spans) / (len(spans) + 2) if spans else 0
        result = as_result(entry, max(floor, scores.get(place, 0)), spans, analysis)
        results.setdefault(analysis.product.key(entry.label), result)
    return sorted(results.values(), key=lambda result: -result["score"])


def thesaurus_evidence(
    vocabulary: Vocabulary, analysis: Analysis, phrases: Iterable[Keyphrase], embedder: MeanEmbedder | None
) -> EntryEvidence:
    """What the text, a model's phrases and, with an embedder, the meaning say. Phrases count by their rank."""
    evidence = EntryEvidence(vocabulary, analysis)
    ranked = [(phrase["keyphrase"], 1 / (1 + rank / 3)) for rank, phrase in enumerate(itertools.islice(phrases, _READ))]
    evidence.add({"phrase": phrase_scores(vocabulary, analysis, ranked)})
    if embedder and any(word.letters for word in analysis.words):
        texts = [analysis.document.opening, *(phrase for phrase, _ in ranked[:_EMBEDDED])]
        whole, *each = np.ascontiguousarray((label_embeddings(vocabulary, embedder) @ embedder(texts).T).T)
        evidence.add_meaning(whole)
        like: dict[int, float] = {}
        for cosines, (_, weight) in zip(each, ranked, strict=False):
            for place in largest(cosines - _LEAST_LIKENESS, _LIKE_EACH).tolist():
                likeness = (float(cosines[place]) - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS)
                like[place] = max(weight * likeness, like.get(place, 0))
        evidence.add({"like_phrase": like})
    return evidence


def thesaurus_entries(
    vocabulary: Vocabulary,
    analysis: Analysis,
    phrases: Iterable[Keyphrase],
    embedder: MeanEmbedder | None,
    explain: bool,
) -> tuple[list[Keyphrase], float]:
    """Of a vocabulary with ids: the entries by a logistic regression on that evidence, and its cut."""
    evidence = thesaurus_evidence(vocabulary, analysis, phrases, embedder)
    model = _models()["with_meaning" if embedder else "without_meaning"]
    logits = evidence.matrix(list(model["weights"])) @ np.array(list(model["weights"].values())) + model["bias"]
    scores = dict(zip(evidence.places, np.exp(-np.logaddexp(0, -logits)).tolist(), strict=True))
    for place, free in evidence.feature("free").items():
        scores[place] *= 1 if free else _NESTED
    evidence.add_broader({place: score for place, score in scores.items() if score >= model["cut"]})
    for place, below in evidence.feature("narrower").items():
        scores[place] = 1 - (1 - scores.get(place, 0)) * (1 - _UPWARDS * below)
    classes = [place for place in scores if vocabulary.entries[place].heading != vocabulary.entries[place].label]
    for place in classes if len(classes) < len(scores) else ():
        scores[place] *= _CLASS
    return evidence.results(scores, explain), model["cut"]


@cache
def _models() -> Any:
    return read_json(bundled("models/thesaurus") / "weights.json")
