"""Tune each strategy's vote in the same way, on validation documents, where each group weighs the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.ensemble.diagnosis import Vector
from keyphrasekit.ensemble.voting import Rule, Tally, weigh
from keyphrasekit.text.document import Document
from keyphrasekit.text.protocol import protocol_key

_HALF_RANKS = (4.0, 2.0, 8.0, 1.0, 16.0, 32.0)
TEMPERATURES = tuple(float(f"{t:.2g}") for t in np.logspace(0.5, -3, 22))
_CUTS = np.arange(1, 50) / 50


class Trial(NamedTuple):
    """A document to tune on: which of its tally's phrases are gold, how many gold phrases it has, and its weight."""

    tally: Tally
    hits: NDArray[np.bool_]
    gold: int
    weight: float

    @classmethod
    def of(cls, document: Document, tally: Tally, weight: float) -> Trial:
        """Of two phrases that match one gold phrase, only the first is a hit."""
        gold = {protocol_key(v): protocol_key(variants[0]) for variants in document.keyphrases for v in variants}
        firsts = {gold.get(protocol_key(phrase)): n for n, phrase in reversed(list(enumerate(tally.phrases)))}
        hits = np.zeros(len(tally.phrases), dtype=bool)
        hits[[n for key, n in firsts.items() if key is not None]] = True
        return cls(tally, hits, len(set(gold.values())), weight)


def tune_rule(trials: Sequence[Trial], merits: Sequence[Vector], temperatures: Sequence[float]) -> Rule:
    """The half rank and temperature with the best mean F1@5, and then the cut with the best mean F1@M."""
    f1 = np.zeros((len(_HALF_RANKS), len(temperatures)))
    for trial, values in zip(trials, merits, strict=True):
        weights = weigh(values / np.array(temperatures)[:, None])
        for row, half_rank in zip(f1, _HALF_RANKS, strict=True):
            top = np.argsort(-weights @ trial.tally.rank_scores(half_rank), axis=1, kind="stable")[:, :5]
            row += trial.weight * 2 * trial.hits[top].sum(1) / (top.shape[1] + trial.gold)
    best, warmest = divmod(int(f1.round(9).argmax()), len(temperatures))
    rule = Rule(_HALF_RANKS[best], temperatures[warmest])

    by_cut = np.zeros(len(_CUTS))
    for trial, values in zip(trials, merits, strict=True):
        kept = trial.tally.vote(rule.weights(values), rule.half_rank)[1] >= _CUTS[:, None]
        by_cut += trial.weight * 2 * (kept & trial.hits).sum(1) / (kept.sum(1) + trial.gold)
    return replace(rule, cut=float(_CUTS[by_cut.argmax()]))
