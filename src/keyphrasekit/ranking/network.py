"""The small network that turns a candidate's features into the probability that it is a keyphrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from keyphrasekit.ranking.features import Row
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.store.config import reading

NETWORK_FILE = "network.safetensors"
_LIMIT = 5  # standard deviations, so that text unlike any seen cannot get an extreme score


@dataclass(frozen=True)
class Network:
    """`features` names the inputs. `weights` holds their `mean`, `scale` and `preference`, and the members' layers."""

    features: list[str]
    weights: dict[str, Floats]

    @classmethod
    def load(cls, file: Path, features: list[str]) -> "Network":
        """What `save` wrote."""
        with reading(file) as path:
            network = cls(features, {name: weight.astype(np.float32) for name, weight in load_file(path).items()})
            network([])  # fails if the weights are for other features
        return network

    def save(self, file: Path) -> None:
        """Write the weights in half precision."""
        with atomic_write(file) as draft:
            save_file({name: weight.astype(np.float16) for name, weight in self.weights.items()}, draft)

    def __call__(self, rows: Sequence[Row]) -> Floats:
        """Each row's probability: the mean of the members', which is steadier than any one."""
        return self.of_matrix(as_matrix(rows, self.features))

    def of_matrix(self, matrix: Floats) -> Floats:
        """The same, for a matrix with a column for each feature."""
        weights = self.weights
        hidden = np.maximum(self.standardised(matrix) @ weights["hidden"] + weights["hidden_bias"], 0)
        logits = (hidden @ weights["output"] + weights["output_bias"])[..., 0] + matrix @ weights["preference"]
        return np.asarray(np.exp(-np.logaddexp(0, -logits)).mean(0))

    def standardised(self, matrix: Floats) -> Floats:
        """The features as the first layer reads them."""
        return np.clip((matrix - self.weights["mean"]) / self.weights["scale"], -_LIMIT, _LIMIT)


def as_matrix(rows: Sequence[Row], names: Sequence[str]) -> Floats:
    """The rows' values for those names."""
    return np.array([[row.get(name, 0) for name in names] for row in rows], np.float32).reshape(len(rows), len(names))
