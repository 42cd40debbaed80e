"""Compare the two models on the held-out documents, and write the report and the card."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.pages import cards
from keyphrasekit.pages.html import Markup, element, number, page, table
from keyphrasekit.ranking.model import Ranker, ranked
from keyphrasekit.scoring.intervals import compare
from keyphrasekit.scoring.scores import signature
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.training.adapt.collection import Parts
from keyphrasekit.training.generator.tuning import as_cases
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.journal import Journal

logger = logging.getLogger(__name__)
_TASK = "keyphrase-generation"
_MAIN = "all_f1@5"
_MEASURES = {
    _MAIN: "F1@5, all keyphrases",
    "all_f1@M": "F1 at the default cut, all keyphrases",
    "present_f1@5": "F1@5, present",
    "absent_f1@5": "F1@5, absent",
}
_HEADER = ("", "Before", "After", "Change", "95% interval of the change")
_EXAMPLES = 8
_SHOWN = 6
_RELIABLE = 20  # documents; with fewer, a bootstrap's interval is too narrow


class Tagged(NamedTuple):
    """Each document's candidates, and those of them that reach the cut."""

    everything: fitting.Ranked
    default: fitting.Ranked


def tag(ranker: Ranker, journal: Journal, documents: Sequence[Document], name: str) -> Tagged:
    """One model's phrases."""
    logger.info("Tagging the held-out documents: %s", name)
    dossiers = fitting.examine_all(ranker, journal, documents, name.title())
    lists = [ranked(dossier, ranker.network, ranker.settings.least_familiarity) for dossier in dossiers]
    return Tagged(lists, fitting.above_cuts(lists, ranker.settings))


def results(parts: Parts, before: Tagged, after: Tagged, notes: Sequence[str]) -> dict[str, Any]:
    """What `adapt` returns."""
    scores: dict[str, dict[str, float]] = {}
    if parts.held_out and all(document.keyphrases for document in parts.held_out):
        at_5, at_m = (
            compare(as_cases(old, parts.held_out), as_cases(new, parts.held_out), [k])
            for k, old, new in zip((5, "M"), before, after, strict=True)
        )
        for name in _MEASURES:
            a, b, change, _ = (at_5 | at_m)[name]
            scores[name] = {
                "before": a.mean,
                "after": b.mean,
                "change": change.mean,
                "low": change.low,
                "high": change.high,
            }
    verdict, summary = judge(scores.get(_MAIN), len(parts.held_out))
    sizes = {name: len(documents) for name, documents in parts._asdict().items()}
    return {"verdict": verdict, "summary": summary, "scores": scores, "documents": sizes, "notes": list(notes)}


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
        return "worse", f"The new model is worse: keep the first one. {figures}"
    lean = "scores worse" if score["change"] < 0 else "scores better" if score["change"] > 0 else "scores the same"
    return "unclear", f"The new model {lean}, but so few documents cannot tell the two apart. {figures}"


def write(
    folder: Path,
    first: KeyphraseGenerator,
    results: Mapping[str, Any],
    documents: Sequence[Document],
    before: Tagged,
    after: Tagged,
    plan: Sequence[Sequence[str]],
) -> None:
    """Write `report.html` and `README.md`."""
    rows = [
        (
            _MEASURES[name],
            f"{100 * s['before']:.1f}",
            f"{100 * s['after']:.1f}",
            f"{100 * s['change']:+.1f}",
            _interval(s),
        )
        for name, s in results["scores"].items()
    ]
    method = f"The held-out documents took no part in any stage. Signature: {signature('kpgen', 'meng')}"
    examples = [
        (element("td", d.title or f"{d.text[:120]}…"), "; ".join(d.labels), _phrases(old, d), _phrases(new, d))
        for d, old, new in zip(documents[:_EXAMPLES], before.everything, after.everything, strict=False)
    ]
    scored = [table(_HEADER, ([name, *map(number, cells)] for name, *cells in rows)), element("p", method)]
    body = [
        element("p", element("strong", results["summary"]), class_="" if results["verdict"] == "better" else "note"),
        *(element("p", note, class_="note") for note in results["notes"]),
        *([element("h2", "Scores"), *scored] if rows else []),
        element("h2", "Examples"),
        element("p", "The first held-out documents. Bold phrases match your keyphrases, and italic ones are absent."),
        table(["", "Document", "Your keyphrases", "Before", "After"], ([n, *row] for n, row in enumerate(examples, 1))),
        element("h2", "What was run"),
        table(["Stage", "Work", "Planned minutes"], ([name, work, number(minutes)] for name, work, minutes in plan)),
    ]
    (folder / "report.html").write_text(page("Before and after", body), encoding="utf-8", errors="replace")

    base, sizes = first.settings.base_models["generator"], results["documents"]
    index = [cards.Result("held-out", k, s["after"], signature("kpgen", "meng")) for k, s in results["scores"].items()]
    sections = [
        "# Adapted keyphrase generator",
        "A generator, span model, phrase bank and ranker, fitted to one collection by `keyphrasekit adapt`.",
        cards.usage(_TASK),
        "## Scores",
        cards.escape(results["summary"]),
        *([cards.table(_HEADER, rows), cards.escape(method)] if rows else []),
        "## Data",
        f"{sizes['labelled'] + sizes['ranker']:,} labelled and {sizes['unlabelled']:,} unlabelled documents of that "
        "collection. TPG's pseudo labels are model-labelled. The model that it started from says of its own data:",
        cards.section(first.folder, "Data"),
        "## Terms",
        "The collection's terms apply, and those of the first model:",
        cards.section(first.folder, "Terms"),
        "## Training",
        *map(cards.escape, results["notes"]),
        cards.table(["Stage", "Work", "Planned minutes"], plan),
        "## Limits",
        "The folder holds the collection's keyphrases, its words, and up to 48 stems or pairs of stems from each "
        "document. `report.html` shows a few documents' titles or first words. Look before you publish.",
    ]
    metadata = cards.model_metadata(_TASK, [str(base["name"])] if base["revision"] else [], None, index)
    (folder / "README.md").write_text(cards.card(metadata, sections), encoding="utf-8")


def _interval(score: Mapping[str, float]) -> str:
    return f"{100 * score['low']:+.1f} to {100 * score['high']:+.1f}"


def _phrases(phrases: Sequence[Keyphrase], document: Document) -> Markup:
    shown: list[object] = []
    for phrase, hit in zip(
        phrases[:_SHOWN], fitting.is_gold([p["keyphrase"] for p in phrases], document), strict=False
    ):
        text = phrase["keyphrase"] if phrase["present"] else element("i", phrase["keyphrase"])
        shown += ["; ", element("b", text) if hit else text]
    return element("td", *shown[1:])
