"""Tune each strategy's vote in the same way, on validation documents, where each group weighs the same."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.ensemble.voting import RankMatrix, Rule, weigh
from keyphrasekit.generation.matching import match_labels
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.scoring.scores import Counts
from keyphrasekit.text.document import Document
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold, weighted_f1

_HALF_RANKS = (4.0, 2.0, 8.0, 1.0, 16.0, 32.0)
TEMPERATURES = tuple(float(f"{t:.2g}") for t in np.logspace(0.5, -3, 22))
_CUTS = [n / 50 for n in range(1, 50)]


class Trial(NamedTuple):
    """A document to tune on: which of its ranked phrases are gold, how many gold phrases it has, and its weight."""

    ranks: RankMatrix
    hits: NDArray[np.bool_]
    gold: int
    weight: float

    @classmethod
    def of(cls, document: Document, ranks: RankMatrix, weight: float, language: Language = ENGLISH) -> "Trial":
        """Of two phrases that match one gold phrase, only the first is a hit."""
        hits, gold = match_labels(ranks.phrases, document, language)
        return cls(ranks, np.array(hits, dtype=bool), gold, weight)


class Trials(NamedTuple):
    """Documents, each with a row of one strategy's merits and a row of its traits."""

    documents: Sequence[Trial]
    merits: Vector
    traits: Vector


def best_rule(trials: Trials, rules: Sequence[Rule]) -> Rule:
    """The first rule with the best mean F1@5, with its best half rank."""
    logits = np.stack([rule.logits(trials.merits, trials.traits) for rule in rules], 1)
    counts: defaultdict[tuple[float, int], list[Counts]] = defaultdict(list)
    for trial, weights in zip(trials.documents, weigh(logits), strict=True):
        for half_rank in _HALF_RANKS:
            tops = np.argsort(-weights @ trial.ranks.rank_scores(half_rank), axis=1, kind="stable")[:, :5]
            for place, hits in enumerate(trial.hits[tops].sum(1).tolist()):
                counts[half_rank, place].append(Counts(hits, tops.shape[1], trial.gold))
    shares = [trial.weight for trial in trials.documents]
    half_rank, place = max(counts, key=lambda pair: round(weighted_f1(counts[pair], shares, "mean-f1"), 9))
    return replace(rules[place], half_rank=half_rank)


def with_cut(trials: Trials, rule: Rule) -> Rule:
    """The rule with the cut that gives the best mean F1@M."""
    scored = [
        ScoredPhrases(trial.ranks.vote(weights, rule.half_rank)[1], trial.hits, trial.gold, trial.weight)
        for trial, weights in zip(trials.documents, weigh(rule.logits(trials.merits, trials.traits)), strict=True)
    ]
    return replace(rule, cut=tune_threshold(scored, _CUTS, "mean-f1")[0])
