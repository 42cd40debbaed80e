"""What the diagnosis found, and what it says of a new document (Jin et al., 2023)."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from keyphrasekit.runtime.embeddings import unit
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.store.config import reading
from keyphrasekit.text.genre import Genre

STRATEGIES = ("adaptive", "paper", "weighted", "average")
CLEANED = ("adaptive", "weighted", "average")  # the paper's strategy and single learners keep their own lists
_FILE = "diagnosis.safetensors"


class Profile(NamedTuple):
    """A new document: its share of each topic, the means of its nearest diagnosed documents, and its genre."""

    topics: Vector
    difficulty: float
    discrimination: float
    genre: Genre


@dataclass(frozen=True)
class Diagnosis:
    """By learner: `abilities` in each topic, and `precisions` at 5. The others are by diagnosed document."""

    abilities: NDArray[np.float32]
    precisions: NDArray[np.float32]
    difficulties: NDArray[np.float32]
    discriminations: NDArray[np.float32]
    vectors: NDArray[np.float16]

    @classmethod
    def load(cls, folder: Path) -> "Diagnosis":
        """What `save` wrote."""
        with reading(folder / _FILE) as path:
            return cls(**load_file(path))

    def save(self, folder: Path) -> None:
        """Write the arrays."""
        save_file({f.name: np.ascontiguousarray(getattr(self, f.name)) for f in fields(self)}, folder / _FILE)

    def profile(self, topics: Vector, vector: NDArray[np.float32], genre: Genre, neighbours: int) -> Profile:
        """Look up the document's nearest neighbours by cosine."""
        near = np.argsort(self._directions @ -vector, kind="stable")[:neighbours]
        return Profile(topics, float(self.difficulties[near].mean()), float(self.discriminations[near].mean()), genre)

    @cached_property
    def _directions(self) -> NDArray[np.float32]:
        return unit(self.vectors.astype(np.float32))
