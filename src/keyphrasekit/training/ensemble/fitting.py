"""From outputs to an ensemble: response logs, the diagnosis, and each strategy's tuned vote."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keyphrasekit.ensemble.diagnosis import STRATEGIES, Diagnosis
from keyphrasekit.ensemble.voting import Rule
from keyphrasekit.ensemble.weighing import Weigher, traits
from keyphrasekit.errors import InputError
from keyphrasekit.generation.matching import match_labels
from keyphrasekit.training.ensemble.diagnosers import DIAGNOSERS, Quality, fit_diagnoser
from keyphrasekit.training.ensemble.learner_outputs import LearnerOutputs
from keyphrasekit.training.ensemble.offsets import with_offsets
from keyphrasekit.training.ensemble.tuning import TEMPERATURES, Trial, Trials, best_rule, with_cut

_WARMER = 4  # times the best temperature, where the offsets start from
_BONUSES = (0, 0.7, 1.5, 3)
_PENALTIES = (1e-2, 3e-3, 1e-3)


@dataclass(frozen=True)
class Fit:
    """The weigher, each diagnoser's quality, and how many diagnosed documents each topic has."""

    weigher: Weigher
    qualities: dict[str, Quality]
    topic_sizes: list[int]


def fit(
    learners: Sequence[str],
    groups: Sequence[Sequence[LearnerOutputs]],
    tuning: Sequence[Sequence[LearnerOutputs]],
    min_hits: int = 2,
    neighbours: int = 10,
    seed: int = 1,
    diagnosers: Iterable[str] = tuple(DIAGNOSERS),
    as_published: bool = False,
) -> Fit:
    """Diagnose the learners on some groups of outputs, and tune the strategies on others. Groups weigh the same."""
    diagnosed = [output for group in groups for output in group]
    hits = np.array(list(map(_hits_in_top_five, diagnosed)))
    if not (hits >= min_hits).any():
        advice = "lower min_hits (--min-hits)" if hits.any() else "are the keyphrases in the texts?"
        raise InputError(f"no learner has {min_hits} gold phrases in its top five for any document: {advice}")
    topics = len(diagnosed[0].topics)
    topic = np.array([output.topics.argmax() for output in diagnosed])
    fitted = {name: fit_diagnoser(name, hits >= min_hits, topic, topics, seed, as_published) for name in diagnosers}
    model = fitted["NeuralCD"][0]
    sizes = np.bincount(topic, minlength=topics)
    abilities, difficulties, discriminations = (
        values.detach().sigmoid().numpy() for values in (model.ability, model.difficulty, model.discrimination)
    )
    abilities[:, sizes == 0] = (abilities @ sizes / sizes.sum())[:, None]  # no log speaks of such a topic
    vectors = np.array([output.vector for output in diagnosed], dtype=np.float16)
    precisions = np.average(hits / 5, axis=0, weights=[1 / len(group) for group in groups for _ in group])
    diagnosis = Diagnosis(abilities, precisions.astype(np.float32), difficulties, discriminations, vectors)

    rules: dict[str, Rule] = {}
    weigher = Weigher(list(learners), diagnosis, rules, neighbours)
    learning, choosing = (_Documents(weigher, own) for own in (groups, tuning))
    for name in (*STRATEGIES, *learners):
        trials = choosing.trials(name)
        is_tuned = name in ("adaptive", "weighted")
        rule = best_rule(trials, [Rule(temperature=value) for value in (TEMPERATURES if is_tuned else [1.0])])
        if is_tuned:
            warmer = Rule(temperature=_WARMER * rule.temperature)
            rule = best_rule(trials, [*(with_offsets(learning.trials(name), warmer, p) for p in _PENALTIES), rule])
        rules[name] = with_cut(trials, rule)
    return Fit(weigher, {name: quality for name, (_, quality) in fitted.items()}, sizes.tolist())


def retuned(weigher: Weigher, strategy: str, outputs: Sequence[LearnerOutputs], improved: Sequence[bool]) -> Rule:
    """A strategy's rule with a new cut, and with as much more weight for the `improved` learners as does best."""
    trials = _Documents(weigher, [outputs]).trials(strategy)
    rule = weigher.rules[strategy]
    offsets = np.array(rule.offsets or np.zeros((len(improved), trials.traits.shape[1])))
    bonus = np.outer(improved, np.arange(offsets.shape[1]) == 0)  # the first trait is 1 in every document
    rules = [replace(rule, offsets=(offsets + size * bonus).tolist()) for size in _BONUSES]
    return with_cut(trials, best_rule(trials, rules))


class _Documents:
    """Groups of outputs, each of the same weight, ready for the tuning of any strategy."""

    def __init__(self, weigher: Weigher, groups: Sequence[Sequence[LearnerOutputs]]) -> None:
        self._weigher = weigher
        self._trials = [
            Trial.of(own.document, own.ranks, 1 / len(group), own.language) for group in groups for own in group
        ]
        self._profiles = [weigher.profile(own.topics, own.vector, own.genre) for group in groups for own in group]

    def trials(self, strategy: str) -> Trials:
        merits = [self._weigher.merits(strategy, profile) for profile in self._profiles]
        return Trials(self._trials, np.array(merits), np.array([traits(strategy, own) for own in self._profiles]))


def _hits_in_top_five(output: LearnerOutputs) -> list[int]:
    return [sum(match_labels(ranking[:5], output.document, output.language)[0]) for ranking in output.ranks.rankings]
