"""What the diagnosis found, and what it says of a new document (Jin et al., 2023)."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

STRATEGIES = ("adaptive", "paper", "weighted", "average")
Vector = NDArray[np.float64]
_FILE = "diagnosis.safetensors"


class Profile(NamedTuple):
    """A new document: its share of each topic, and the means of its nearest diagnosed documents."""

    topics: Vector
    difficulty: float
    discrimination: float


@dataclass(frozen=True)
class Diagnosis:
    """By learner: `abilities` in each topic, and `precisions` at 5. The others are by diagnosed document."""

    abilities: NDArray[np.float32]
    precisions: NDArray[np.float32]
    difficulties: NDArray[np.float32]
    discriminations: NDArray[np.float32]
    vectors: NDArray[np.float16]

    @classmethod
    def load(cls, folder: Path) -> Diagnosis:
        """What `save` wrote."""
        return cls(**load_file(folder / _FILE))

    def save(self, folder: Path) -> None:
        """Write the arrays."""
        save_file({f.name: np.ascontiguousarray(getattr(self, f.name)) for f in fields(self)}, folder / _FILE)

    def profile(self, topics: Vector, vector: NDArray[np.float32], neighbours: int) -> Profile:
        """Look up the document's nearest neighbours by cosine."""
        from sentence_transformers.util import dot_score, semantic_search

        hits = semantic_search(torch.tensor(vector), self._directions, top_k=neighbours, score_function=dot_score)
        near = [hit["corpus_id"] for hit in hits[0]]
        return Profile(topics, float(self.difficulties[near].mean()), float(self.discriminations[near].mean()))

    @cached_property
    def _directions(self) -> torch.Tensor:
        return torch.nn.functional.normalize(torch.tensor(self.vectors, dtype=torch.float32))
