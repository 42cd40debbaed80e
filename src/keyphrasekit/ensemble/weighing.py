"""Each learner's weight for one document, under a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.ensemble.diagnosis import Diagnosis, Profile
from keyphrasekit.ensemble.voting import Rule, weigh
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.text.genre import Genre


@dataclass(frozen=True)
class Weigher:
    """A learner's own name is the strategy that gives it all the weight."""

    learners: list[str]
    diagnosis: Diagnosis
    rules: Mapping[str, Rule]
    neighbours: int

    def profile(self, topics: Vector, vector: NDArray[np.float32], genre: Genre) -> Profile:
        """What the diagnosed documents say of a new one."""
        return self.diagnosis.profile(topics, vector, genre, self.neighbours)

    def merits(self, strategy: str, profile: Profile | None) -> Vector:
        """What the strategy's softmax is taken over. Only `adaptive` and `paper` need the profile."""
        if strategy in self.learners:
            return np.where(np.array(self.learners) == strategy, 0, -np.inf)
        if strategy == "average":
            return np.zeros(len(self.learners))
        if strategy == "weighted":  # in proportion to precision, at a temperature of 1
            return np.asarray(np.log(self.diagnosis.precisions.astype(float) + 1e-6))
        assert profile
        ability: Vector = self.diagnosis.abilities @ profile.topics
        return ability * profile.difficulty * profile.discrimination  # equation 3

    def weights(self, strategy: str, profile: Profile | None) -> Vector:
        """Weights that sum to 1."""
        return weigh(self.rules[strategy].logits(self.merits(strategy, profile), traits(strategy, profile)))


def traits(strategy: str, profile: Profile | None) -> Vector:
    """What a strategy's offsets are multiplied by: 1, and for `adaptive` also the document's topics and genre."""
    return np.array([1, *profile.topics, *profile.genre]) if strategy == "adaptive" and profile else np.ones(1)
