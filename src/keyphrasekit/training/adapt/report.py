"""Compare the two models on the held-out documents, and fill the reports and the card."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.generation.matching import match_labels
from keyphrasekit.pages import cards
from keyphrasekit.pages.templating import render
from keyphrasekit.scoring.intervals import compare
from keyphrasekit.scoring.scores import signature
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.training.adapt.collection import Parts
from keyphrasekit.training.generator.tuning import as_cases
from keyphrasekit.training.ranker import fitting

_MAIN = "all_f1@5"
_MEASURES = {
    _MAIN: "F1@5, all keyphrases",
    "all_f1@M": "F1 at the default cut, all keyphrases",
    "present_f1@5": "F1@5, present",
    "absent_f1@5": "F1@5, absent",
}
_EXAMPLES = 8
_SHOWN = 6
_RELIABLE = 20  # documents; with fewer, a bootstrap's interval is too narrow


class Predictions(NamedTuple):
    """Each document's candidates, and those of them that reach the cut."""

    everything: fitting.Ranked
    default: fitting.Ranked


def results(
    parts: Parts, before: Predictions, after: Predictions, notes: Sequence[str], language: str
) -> dict[str, Any]:
    """What `adapt` returns."""
    scores: dict[str, dict[str, float]] = {}
    if parts.held_out and all(document.keyphrases for document in parts.held_out):
        at_5, at_m = (
            compare(as_cases(old, parts.held_out), as_cases(new, parts.held_out), [k], language=language)
            for k, old, new in zip((5, "M"), before, after, strict=True)
        )
        for name in _MEASURES:
            a, b, change, _ = (at_5 | at_m)[name]
            scores[name] = {"before": a.mean, "after": b.mean, "change": change.mean}
            scores[name] |= {"low": change.low, "high": change.high}
    verdict, summary = judge(scores.get(_MAIN), len(parts.held_out))
    sizes = {name: len(documents) for name, documents in parts._asdict().items()}
    kept = "first" if scores and scores[_MAIN]["change"] < 0 else "adapted"
    summary += " The folder holds " + ("the first model, unchanged." if kept == "first" else "the new, adapted model.")
    signed = signature("kpgen", "meng", language)
    found = {"verdict": verdict, "kept": kept, "summary": summary}
    return found | {"scores": scores, "documents": sizes, "notes": list(notes), "signature": signed}


def judge(score: Mapping[str, float] | None, documents: int) -> tuple[str, str]:
    """One of better, worse, unclear and unmeasured, and a sentence that says it."""
    if score is None:
        return "unmeasured", (
            "Nothing was measured, since no held-out document has keyphrases. The new model may be worse than the "
            "first: label 50 documents and pass them with --held-out to find out."
        )
    figures = (
        f"F1@5 went from {100 * score['before']:.1f} to {100 * score['after']:.1f} on {documents:,} held-out documents "
        f"(95% interval of the change: {_interval(score)})."
    )
    if documents >= _RELIABLE and score["low"] > 0:
        return "better", f"The new model is better. {figures}"
    if documents >= _RELIABLE and score["high"] < 0:
        return "worse", f"The new model is worse. {figures}"
    lean = "scores worse" if score["change"] < 0 else "scores better" if score["change"] > 0 else "scores the same"
    return "unclear", f"The new model {lean}, but so few documents cannot tell the two apart. {figures}"


def scores_page(results: Mapping[str, Any], plan: Sequence[Sequence[str]]) -> str:
    """The report for the model's folder. It holds nothing from any document."""
    return render("adapt_report.html", title="Before and after", **_values(results, plan))


def examples_page(documents: Sequence[Document], before: Predictions, after: Predictions) -> str:
    """Both models' phrases for a few documents. It stays with the checkpoints, which hold the texts anyway."""

    def marked(phrases: Sequence[Keyphrase], document: Document) -> list[tuple[Keyphrase, bool]]:
        hits, _ = match_labels([phrase["keyphrase"] for phrase in phrases], document, Analysis(document).language)
        return list(zip(phrases[:_SHOWN], hits, strict=False))

    shown = zip(documents[:_EXAMPLES], before.everything, after.everything, strict=False)
    examples = [(document, [marked(own, document) for own in lists]) for document, *lists in shown]
    return render("adapt_examples.html", title="Examples, before and after", examples=examples)


def adapted_card(
    task: str, first: Path, bases: Any, relation: str, results: Mapping[str, Any], plan: Sequence[Sequence[str]]
) -> str:
    """The README of the adapted model. `first` is the folder that it started from, and `bases` are that one's."""
    scores = results["scores"].items()
    index = [cards.Result("held-out", name, score["after"], results["signature"]) for name, score in scores]
    metadata = cards.model_metadata(task, bases, relation, None, index)
    return cards.card("adapt_card.md", metadata, task=task, first=first, **_values(results, plan))


def _values(results: Mapping[str, Any], plan: Sequence[Sequence[str]]) -> dict[str, Any]:
    rows = [
        (_MEASURES[name], *map(cards.percent, (s["before"], s["after"])), f"{100 * s['change']:+.1f}", _interval(s))
        for name, s in results["scores"].items()
    ]
    return {**results, "rows": rows, "plan": plan}


def _interval(score: Mapping[str, float]) -> str:
    return f"{100 * score['low']:+.1f} to {100 * score['high']:+.1f}"
