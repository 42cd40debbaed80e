"""Bootstrap intervals over documents: for any mean, for the protocols' F1, and for the difference of two systems."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keyphrasekit.scoring.inputs import Case, read_cuts
from keyphrasekit.scoring.scores import CUTS, PROTOCOLS, count

Vector = NDArray[np.float64]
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


class Comparison(NamedTuple):
    """Two systems' F1 on the same documents. `p` is the two-sided chance of such a difference if they are equal."""

    a: Estimate
    b: Estimate
    difference: Estimate  # b less a
    p: float


def f1_intervals(
    cases: Sequence[Case], k: Any = CUTS, protocol: str = "kpgen", tokenize: str = "meng"
) -> dict[str, Estimate]:
    """Each F1 that `score` gives, with its interval."""
    return {
        name: interval(values) for name, values in resampled(cases, k, protocol, tokenize).items() if "_f1@" in name
    }


def compare(
    a: Sequence[Case], b: Sequence[Case], k: Any = CUTS, protocol: str = "kpgen", tokenize: str = "meng"
) -> dict[str, Comparison]:
    """The paired bootstrap: both systems are scored on the same resamples."""
    first, second = (resampled(cases, k, protocol, tokenize) for cases in (a, b))
    results = {}
    for name in (name for name in first if "_f1@" in name):
        differences = second[name] - first[name]
        against = min(np.sum(differences[1:] <= 0), np.sum(differences[1:] >= 0))
        p = min(1.0, 2 * (int(against) + 1) / (_SAMPLES + 1))
        results[name] = Comparison(interval(first[name]), interval(second[name]), interval(differences), p)
    return results


def interval(values: Vector) -> Estimate:
    """The estimate from what `resampled` gives."""
    return Estimate(float(values[0]), *map(float, np.quantile(values[1:], [0.025, 0.975])))


def resampled(cases: Sequence[Case], k: Any, protocol: str = "kpgen", tokenize: str = "meng") -> dict[str, Vector]:
    """Each F1 and recall on the documents as they are, and then on resamples that depend only on their number."""
    rules, random = PROTOCOLS[protocol], np.random.default_rng(0)
    counts = [count(case, read_cuts(k), rules, tokenize) for case in cases]
    table = np.array([list(document.values()) for document in counts], dtype=float)
    hits, predicted, gold = table.transpose(2, 0, 1)
    precision, recall = _ratio(hits, predicted), _ratio(hits, gold)

    def average(shares: Vector) -> Vector:
        if rules.average == "pooled":
            p, r = _ratio(shares @ hits, shares @ predicted), _ratio(shares @ hits, shares @ gold)
        else:
            p, r = shares @ precision, shares @ recall
        return np.hstack([shares @ _f1(precision, recall) if rules.average == "mean-f1" else _f1(p, r), r])

    even = np.full(len(cases), 1 / len(cases))
    draws = (random.multinomial(len(cases), even, _AT_ONCE) / len(cases) for _ in range(_SAMPLES // _AT_ONCE))
    values = np.concatenate([average(even[None]), *map(average, draws)])
    names = [f"{kind}_{measure}@{cut}" for measure in ("f1", "recall") for kind, cut in counts[0]]
    return dict(zip(names, values.T, strict=True))


def _f1(precision: Vector, recall: Vector) -> Vector:
    return _ratio(2 * precision * recall, precision + recall)


def _ratio(above: Vector, below: Vector) -> Vector:
    return above / np.where(below > 0, below, 1)
