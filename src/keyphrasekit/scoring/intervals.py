"""Bootstrap intervals over documents: for any mean, for the protocols' F1, and for the difference of two systems."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keyphrasekit.scoring.inputs import Case
from keyphrasekit.scoring.scores import CUTS, PROTOCOLS, CountTable, average, count_cases, score_counts

Vector = NDArray[np.float64]
_SAMPLES = 2_000
_AT_ONCE = 50
_WEIGHTS_AT_ONCE = 4_000_000  # resamples times documents


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(groups: Sequence[ArrayLike], seed: int = 0) -> Estimate:
    """The mean of the groups' means, resampling within each group. Give differences for a paired interval."""
    random = np.random.default_rng(seed)
    arrays = [np.asarray(group, dtype=float) for group in groups]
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


def score_with_intervals(
    cases: Sequence[Case], k: Any = CUTS, protocol: str = "kpgen", tokenize: str = "meng", language: str = "en"
) -> dict[str, Any]:
    """What `score` gives, and the ends of each F1's interval under keys such as `all_low@5` and `all_high@5`."""
    table = count_cases(cases, k, protocol, tokenize, language)
    scores = score_counts(table, protocol, tokenize, language)
    resamples = _resample(table, protocol)
    for kind, cut in table:
        _, low, high = interval(resamples[f"{kind}_f1@{cut}"])
        scores |= {f"{kind}_low@{cut}": low, f"{kind}_high@{cut}": high}
    return scores


def compare(
    a: Sequence[Case],
    b: Sequence[Case],
    k: Any = CUTS,
    protocol: str = "kpgen",
    tokenize: str = "meng",
    language: str = "en",
) -> dict[str, Comparison]:
    """The paired bootstrap: both systems are scored on the same resamples."""
    first = resampled(a, k, protocol, tokenize, language)
    second = resampled(b, k, protocol, tokenize, language)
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


def resampled(
    cases: Sequence[Case], k: Any, protocol: str = "kpgen", tokenize: str = "meng", language: str = "en"
) -> dict[str, Vector]:
    """Each F1 and recall on the documents as they are, and then on resamples that depend only on their number."""
    return _resample(count_cases(cases, k, protocol, tokenize, language), protocol)


def _resample(table: CountTable, protocol: str) -> dict[str, Vector]:
    size = len(next(iter(table.values())))
    random = np.random.default_rng(0)
    step = max(1, _WEIGHTS_AT_ONCE // size)
    method = PROTOCOLS[protocol].average
    parts = {name: [average(counts, method)] for name, counts in table.items()}
    for done in range(0, _SAMPLES, step):
        weights = random.multinomial(size, np.full(size, 1 / size), min(step, _SAMPLES - done)).astype(float)
        for name, counts in table.items():
            parts[name].append(average(counts, method, total=partial(np.dot, weights)))
    values: dict[str, Vector] = {}
    for (kind, cut), averages in parts.items():
        _, recalls, f1s = zip(*averages, strict=True)
        values |= {f"{kind}_f1@{cut}": np.hstack(f1s), f"{kind}_recall@{cut}": np.hstack(recalls)}
    return values
