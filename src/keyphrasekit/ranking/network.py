"""The small network that turns a candidate's features into the probability that it is a keyphrase."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keyphrasekit.ranking.features import Row
from keyphrasekit.runtime.interface import Floats

_LIMIT = 5  # standard deviations, so that text unlike any seen cannot get an extreme score


@dataclass(frozen=True)
class Network:
    """`features` names the inputs. `weights` holds their `mean`, `scale` and `preference`, and the members' layers."""

    features: list[str]
    weights: dict[str, Floats]

    def __call__(self, rows: Sequence[Row]) -> Floats:
        """Each row's probability: the mean of the members', which is steadier than any one."""
        weights = self.weights
        matrix = as_matrix(rows, self.features)
        hidden = np.maximum(self.standardised(matrix) @ weights["hidden"] + weights["hidden_bias"], 0)
        logits = (hidden @ weights["output"] + weights["output_bias"])[..., 0] + matrix @ weights["preference"]
        return np.asarray(np.exp(-np.logaddexp(0, -logits)).mean(0))

    def standardised(self, matrix: Floats) -> Floats:
        """The features as the first layer reads them."""
        return np.clip((matrix - self.weights["mean"]) / self.weights["scale"], -_LIMIT, _LIMIT)


def as_matrix(rows: Sequence[Row], names: Sequence[str]) -> Floats:
    """The rows' values for those names."""
    return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32).reshape(len(rows), len(names))
