"""The report on a fitted ensemble."""

from __future__ import annotations

from typing import NamedTuple

from keyphrasekit.ensemble.configuration import EnsembleConfig
from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.pages.html import Markup, element, number, page, table
from keyphrasekit.scoring.intervals import Estimate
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
    best, sentences = evaluation.best_learner, []
    for other, label in ((best, f"the best learner, {best}"), ("weighted", "fixed weights")):
        mean, low, high = (100 * value for value in evaluation.lead("adaptive", other))
        verdict = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
        interval = f"95% interval {low:+.1f} to {high:+.1f}"
        sentences.append(f"Against {label}, adaptive is {verdict}: {mean:+.1f} points of F1@5 ({interval}).")
    return sentences


def ensemble_report(findings: Findings) -> str:
    """The page."""
    config, fit, sizes = findings.config, findings.fit, findings.sizes
    topics = zip(findings.topic_words, fit.topic_sizes, strict=True)
    qualities = [
        (name, *(number("n/a" if value is None else f"{value:.3f}") for value in quality))
        for name, quality in fit.qualities.items()
    ]
    parts = [
        element(
            "p",
            f"{len(config.members)} learners were diagnosed on {sizes['diagnosis']:,} documents. The vote was tuned on "
            f"{sizes['tuning']:,} others, and {sizes['held_out']:,} were held out.",
        ),
        *(element("p", note, class_="note") for note in findings.notes),
        element("ul", *(element("li", sentence) for sentence in verdicts(findings.evaluation))),
        element("h2", "Scores on held-out documents"),
        element(
            "p",
            "F1@5 in percent against all gold phrases, with a 95% bootstrap interval. Each file weighs the same. ",
            element("code", SIGNATURE),
        ),
        _scores(findings.evaluation),
        element("h2", "Topics"),
        table(
            ["Topic", "Documents", "Words"],
            [(n, number(f"{size:,}"), ", ".join(words)) for n, (words, size) in enumerate(topics, 1)],
        ),
        element("h2", "Ability by learner and topic"),
        element(
            "p", "NeuralCD's abilities, from 0 to 1. Compare learners within a topic: the deeper blue gets more weight."
        ),
        _heat_map(findings),
        element("h2", "Diagnosers"),
        element(
            "p",
            f"How well each predicts whether a learner's top five hold {config.min_hits} or more gold phrases, on the "
            "fifth of those outcomes that it did not see. The ensemble uses NeuralCD.",
        ),
        table(["Diagnoser", "AUC", "Accuracy", "RMSE"], qualities),
    ]
    return page("Keyphrase ensemble report", parts)


def _scores(evaluation: Evaluation) -> Markup:
    estimates = {name: evaluation.f1(name) for name in evaluation.values}
    top = max(estimate.high for estimate in estimates.values()) or 1
    groups = list(evaluation.sizes) if len(evaluation.sizes) > 1 else []
    rows = [
        (
            name,
            "strategy" if name in STRATEGIES else "learner",
            number(f"{100 * estimate.mean:.1f}"),
            number(f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"),
            _range(estimate, top),
            *(number(f"{100 * evaluation.means(name, group)[2]:.1f}") for group in groups),
        )
        for name, estimate in sorted(estimates.items(), key=lambda pair: -pair[1].mean)
    ]
    return table(["Name", "Kind", "F1@5", "Interval", "", *groups], rows)


def _range(estimate: Estimate, top: float) -> Markup:
    mean, low, high = (98 * value / top for value in estimate)
    bar = element("i", style=f"left:{low:.1f}%;width:{high - low:.1f}%")
    return element("td", element("div", bar, element("b", style=f"left:{mean:.1f}%"), class_="range"))


def _heat_map(findings: Findings) -> Markup:
    weigher = findings.fit.weigher
    abilities = weigher.diagnosis.abilities
    shades = (abilities - abilities.min()) / (abilities.max() - abilities.min() or 1)
    rows = [
        (
            name,
            *(
                number(f"{a:.2f}", style=f"background:rgb(42 111 219 / {0.7 * s:.2f})")
                for a, s in zip(*pair, strict=True)
            ),
        )
        for name, *pair in zip(weigher.learners, abilities, shades, strict=True)
    ]
    return table(["Learner", *(f"{n} {words[0]}" for n, words in enumerate(findings.topic_words, 1))], rows)
