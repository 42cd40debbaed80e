"""From outputs to an ensemble: response logs, the diagnosis, and each strategy's tuned vote."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from keyphrasekit.ensemble.diagnosis import STRATEGIES, Diagnosis, Profile
from keyphrasekit.ensemble.voting import Rule
from keyphrasekit.ensemble.weighing import Weigher
from keyphrasekit.errors import InputError
from keyphrasekit.generation.matching import match_labels
from keyphrasekit.training.ensemble.diagnosers import DIAGNOSERS, Quality, fit_diagnoser
from keyphrasekit.training.ensemble.learner_outputs import LearnerOutputs
from keyphrasekit.training.ensemble.tuning import TEMPERATURES, Trial, tune_rule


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
) -> Fit:
    """Diagnose the learners on some groups of outputs, and tune the strategies on others. Groups weigh the same."""
    diagnosed = [output for group in groups for output in group]
    hits = np.array(list(map(_hits_in_top_five, diagnosed)))
    if not (hits >= min_hits).any():
        advice = "lower min_hits (--min-hits)" if hits.any() else "are the keyphrases in the texts?"
        raise InputError(f"no learner has {min_hits} gold phrases in its top five for any document: {advice}")
    topics = len(diagnosed[0].topics)
    topic = np.array([output.topics.argmax() for output in diagnosed])
    fitted = {name: fit_diagnoser(name, hits >= min_hits, topic, topics, seed) for name in diagnosers}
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
    trials = [Trial.of(output.document, output.ranks, 1 / len(group)) for group in tuning for output in group]
    profiles: list[Profile] = [weigher.profile(output.topics, output.vector) for group in tuning for output in group]
    for name in (*STRATEGIES, *learners):
        temperatures = TEMPERATURES if name in ("adaptive", "weighted") else [1.0]
        rules[name] = tune_rule(trials, [weigher.merits(name, profile) for profile in profiles], temperatures)
    return Fit(weigher, {name: quality for name, (_, quality) in fitted.items()}, sizes.tolist())


def _hits_in_top_five(output: LearnerOutputs) -> list[int]:
    return [sum(match_labels(ranking[:5], output.document)[0]) for ranking in output.ranks.rankings]
