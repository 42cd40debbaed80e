"""The fast preset's extractor: a logistic regression on each n-gram's words, neighbours and counts. No encoder runs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.learners.light_features import SLOTS, feature_slots
from keyphrasekit.store.config import reading
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Scores

FILE = "light.safetensors"


class LightExtractor(NamedTuple):
    """A weight for each slot, the bias, and the lowest score that is shown by default."""

    weights: Floats
    bias: float
    cut: float

    @classmethod
    def load(cls, folder: Path) -> "LightExtractor":
        """What `save` wrote."""
        with reading(folder / FILE) as path:
            values = load_file(path)["weights"].astype(np.float32).reshape(SLOTS + 2)
        return cls(values[:SLOTS], float(values[SLOTS]), round(float(values[SLOTS + 1]), 2))

    def save(self, folder: Path) -> None:
        """Write it in half precision."""
        save_file({"weights": np.append(self.weights, [self.bias, self.cut]).astype(np.float16)}, folder / FILE)

    def __call__(self, analysis: Analysis) -> Scores:
        """Each n-gram's probability."""
        logits = self.weights[feature_slots(analysis)].sum(1) + self.bias
        return dict(zip(analysis.ngrams, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
