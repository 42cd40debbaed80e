"""The report on a fitted ensemble."""

from typing import NamedTuple

from keyphrasekit.ensemble.configuration import EnsembleConfig
from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.pages.cards import percent
from keyphrasekit.pages.templating import render
from keyphrasekit.scoring.intervals import Estimate
from keyphrasekit.training.ensemble.evaluation import Evaluation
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
    """Whether adaptive weights help, and how they stand to the best learner, in plain words."""
    _, low, high = lead = evaluation.lead("adaptive", "weighted")
    verdict = "help" if low > 0 else "hurt" if high < 0 else "make no clear difference"
    default = "adaptive" if evaluation.better_strategy == "adaptive" else "weighted, with fixed weights"
    best = evaluation.best_learner
    return [
        f"Adaptive weights {verdict} on these documents: {_points(lead)} against fixed ones. The default is {default}.",
        f"Against the best learner, {best}, they give {_points(evaluation.lead('adaptive', best))}.",
    ]


def _points(lead: Estimate) -> str:
    return f"{100 * lead.mean:+.1f} points of F1@5 (95% interval {100 * lead.low:+.1f} to {100 * lead.high:+.1f})"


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
        signature=findings.evaluation.signature,
        percent=percent,
        **findings._asdict(),
    )
