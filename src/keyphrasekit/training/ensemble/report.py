"""The report on a fitted ensemble."""

from typing import NamedTuple

from keyphrasekit.ensemble.configuration import EnsembleConfig
from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.pages.cards import percent
from keyphrasekit.pages.templating import render
from keyphrasekit.training.ensemble.evaluation import SIGNATURE, Evaluation
from keyphrasekit.training.ensemble.fitting import Fit


class Findings(NamedTuple):
    """What a fit found."""

    config: EnsembleConfig
    topic_words: list[list[str]]
    fit: Fit
    evaluation: Evaluation
    sizes: dict[str, int]
    notes: list[str]


def verdicts(evaluation: Evaluation) -> list[str]:
    """Whether adaptive weights beat the best learner and fixed weights, in plain words."""
    best = evaluation.best_learner
    sentences = []
    for other, label in ((best, f"the best learner, {best}"), ("weighted", "fixed weights")):
        mean, low, high = (100 * value for value in evaluation.lead("adaptive", other))
        verdict = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
        interval = f"95% interval {low:+.1f} to {high:+.1f}"
        sentences.append(f"Against {label}, adaptive is {verdict}: {mean:+.1f} points of F1@5 ({interval}).")
    return sentences


def ensemble_report(findings: Findings) -> str:
    """The page."""
    estimates = {name: findings.evaluation.f1(name) for name in findings.evaluation.values}
    return render(
        "ensemble_report.html",
        title="Keyphrase ensemble report",
        verdicts=verdicts(findings.evaluation),
        estimates=sorted(estimates.items(), key=lambda pair: -pair[1].mean),
        topic_names=[f"{n} {words[0]}" for n, words in enumerate(findings.topic_words, 1)],
        strategies=STRATEGIES,
        signature=SIGNATURE,
        percent=percent,
        **findings._asdict(),
    )
