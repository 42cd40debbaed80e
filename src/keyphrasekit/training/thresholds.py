"""The one tuner of a threshold on scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.generation.matching import label_index, match_labels
from keyphrasekit.scoring.scores import Counts, average
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document, Keyphrase


class ScoredPhrases(NamedTuple):
    """One document's scores, which of them belong to keyphrases, how many keyphrases it has, and its weight."""

    scores: NDArray[Any]
    hits: NDArray[np.bool_]
    gold: int
    weight: float = 1

    @classmethod
    def of(cls, phrases: Sequence[Keyphrase], document: Document, present: bool) -> Self:
        """The present phrases against the present keyphrases, or the absent ones against the absent."""
        index = label_index(Analysis(document))
        labels = tuple(variants for variants in document.keyphrases if any(map(index.find, variants)) == present)
        own = [phrase for phrase in phrases if phrase["present"] == present]
        hits, gold = match_labels([phrase["keyphrase"] for phrase in own], replace(document, keyphrases=labels))
        return cls(np.array([phrase["score"] for phrase in own]), np.array(hits, dtype=bool), gold)


def weighted_f1(counts: Iterable[Counts], weights: Iterable[float], method: str) -> float:
    """F1 by one of the scorer's methods, taken over the documents of each weight and then averaged."""
    groups: defaultdict[float, list[Counts]] = defaultdict(list)
    for own, weight in zip(counts, weights, strict=True):
        groups[weight].append(own)
    values = [average(group, method)[2] for group in groups.values()]
    return float(np.average(values, weights=[weight * len(group) for weight, group in groups.items()]))


def tune_threshold(
    documents: Sequence[ScoredPhrases], thresholds: Iterable[float], method: str = "f1-of-means", nearly: float = 1
) -> tuple[float, float]:
    """Give the lowest of the best thresholds, and the best F1.

    Args:
        documents: The scored phrases to tune on.
        thresholds: The values to try. A phrase is kept if its score reaches the threshold.
        method: How documents are averaged: "f1-of-means", "mean-f1" or "pooled".
        nearly: A threshold counts as one of the best if it reaches this share of the best F1.
    """

    def counts(document: ScoredPhrases, threshold: float) -> Counts:
        kept = document.hits[document.scores >= threshold]
        return Counts(int(kept.sum()), len(kept), document.gold)

    weights = [document.weight for document in documents]
    f1 = {value: weighted_f1((counts(own, value) for own in documents), weights, method) for value in thresholds}
    best = max(f1.values())
    return min(value for value in f1 if f1[value] >= nearly * best), best
