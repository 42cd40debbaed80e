"""The vote that all four strategies share: the weighted sum of each learner's rank score."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.runtime.interface import Vector

_NEGLIGIBLE = 0.05  # of the highest weight


@dataclass(frozen=True)
class Rule:
    """A strategy's tuned settings. A learner's first phrase scores 1, and the one `half_rank` places down 1/2.

    `offsets` has a row for each learner, or none. Its product with a document's traits is added to the learner's logit.
    """

    half_rank: float = 4.0
    temperature: float = 1.0
    cut: float = 0.0
    offsets: list[list[float]] = field(default_factory=list)

    def logits(self, merits: Vector, traits: Vector) -> Vector:
        """What the softmax is taken over, for one document or for rows of them."""
        return merits / self.temperature + (traits @ np.array(self.offsets).T if self.offsets else 0)


def weigh(logits: Vector) -> Vector:
    """A softmax of each row, where a weight that is next to nothing is nothing, so that its learner need not run."""
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    weights[weights < _NEGLIGIBLE] = 0
    return np.asarray(weights / weights.sum(-1, keepdims=True))


class RankMatrix:
    """Where each learner put each phrase. Phrases are listed by their best rank, which settles ties."""

    def __init__(self, rankings: Sequence[Sequence[str]]) -> None:
        self.rankings = rankings
        self.phrases = list(dict.fromkeys(p for row in itertools.zip_longest(*rankings) for p in row if p is not None))
        columns = {phrase: n for n, phrase in enumerate(self.phrases)}
        self._ranks = np.full((len(rankings), len(columns)), np.inf, dtype=np.float32)
        for row, ranking in zip(self._ranks, rankings, strict=True):
            row[[columns[phrase] for phrase in ranking]] = range(len(ranking))

    def rank_scores(self, half_rank: float) -> Vector:
        """By learner and phrase. A phrase that a learner did not rank scores 0."""
        return np.asarray(half_rank / (half_rank + self._ranks.astype(float)))

    def vote(self, weights: Vector, half_rank: float) -> tuple[NDArray[np.intp], Vector]:
        """The places of the phrases with any support, best first, and every phrase's score."""
        scores = (weights @ self.rank_scores(half_rank)).round(9).clip(max=1)
        return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)], scores
