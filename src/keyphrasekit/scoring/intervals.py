"""Bootstrap intervals for a mean over documents, where each group of documents weighs the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_SAMPLES = 2_000
_AT_ONCE = 50


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(groups: Sequence[ArrayLike], seed: int = 0) -> Estimate:
    """The mean of the groups' means, resampling within each group. Give differences for a paired interval."""
    random, arrays = np.random.default_rng(seed), [np.asarray(group, dtype=float) for group in groups]
    means = [
        np.concatenate([random.choice(values, (_AT_ONCE, len(values))).mean(1) for _ in range(_SAMPLES // _AT_ONCE)])
        for values in arrays
    ]
    low, high = np.quantile(np.mean(means, axis=0), [0.025, 0.975])
    return Estimate(float(np.mean([values.mean() for values in arrays])), float(low), float(high))
