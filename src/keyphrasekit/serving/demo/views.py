"""The demo's results as HTML. Everything passes through `element`, so a visitor's text stays text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.writers.terminal import marked_pieces
from keyphrasekit.generation.pseudo_labels import PseudoLabel
from keyphrasekit.pages.html import Markup, element, number, table
from keyphrasekit.sources.beams.forms import MASK
from keyphrasekit.text.document import FIELDS, Document, Keyphrase

STYLE = """
.gradio-container { max-width: 76rem !important; width: 100% !important; margin: auto; }
.result .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem; }
.result .panel { border: 1px solid var(--border-color-primary); border-radius: 8px; padding: .9rem 1.1rem;
  margin-bottom: 1rem; min-width: 0; }
.result .pair .panel { margin: 0; }
.html-container:has(.result), .result .html-container { padding: 0; }
.result h3 { margin: 0 0 .5rem; }
.result h4 { margin: .9rem 0 .3rem; }
.result .text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.7; max-height: 24rem; overflow-y: auto; }
.result .title { font-weight: 600; }
.result mark { background: #f5b83d66; color: inherit; border-radius: 3px; }
.result .chip { display: inline-block; margin: 0 .35rem .35rem 0; padding: .1rem .6rem; border-radius: 1rem;
  background: #f5b83d44; overflow-wrap: anywhere; }
.result .chip.absent { background: #4f8ef744; }
.result .chip.hit { background: #2eaf6255; }
.result .chip.miss { background: #8883; }
.result small, .result .hint { opacity: .75; }
.result .scroll { overflow-x: auto; margin-bottom: .5rem; }
.result table, .result tr { border: 0 !important; margin: 0; font-size: .8rem; }
.result th, .result td { border: 0 !important; border-bottom: 1px solid #8883 !important; }
.result th, .result td { padding: .2rem .5rem; text-align: left; }
.result th[scope=row] { font-weight: 400; }
.result .number { white-space: nowrap; font-variant-numeric: tabular-nums; }
.result .bar { display: inline-block; height: .6rem; margin-right: .4rem; border-radius: 2px; background: #4f8ef7; }
"""
_SHOWN_TOPICS = 3


def tagged(document: Document, results: Mapping[str, Sequence[Keyphrase]]) -> Markup:
    """Each method's phrases beside the other's."""
    panels = []
    for method, phrases in results.items():
        parts = [
            *_highlighted(document, phrases),
            element("h4", "In the text"),
            _scored(p for p in phrases if p["present"]),
        ]
        if absent := [phrase for phrase in phrases if not phrase["present"]]:
            parts += [element("h4", "Not in the text: suggestions"), _scored(absent, "absent")]
        panels.append(_panel(method, *parts))
    return element("div", *panels, class_="pair")


def reasons(found: Mapping[str, Any]) -> Markup:
    """The diagnosis, the weights that follow from it, and the votes."""
    topics = sorted(found["topics"], key=lambda topic: -topic["share"])[:_SHOWN_TOPICS]
    diagnosis = _panel(
        "1. The document's diagnosis",
        table(["Topic's words", "Share"], [(", ".join(t["words"][:6]), _bar(t["share"])) for t in topics]),
        element(
            "p",
            f"Difficulty {found['difficulty']:.2f} and discrimination {found['discrimination']:.2f}, from 0 to 1, are "
            "the means of the nearest diagnosed documents.",
            class_="hint",
        ),
    )
    adaptive, fixed = found["adaptive"], found["weighted"]
    names = sorted(adaptive["weights"], key=lambda name: -adaptive["weights"][name])
    rows = [
        (
            name,
            *(_bar(side["weights"][name]) for side in (adaptive, fixed)),
            *(_vote(phrase["votes"][name]) for phrase in adaptive["keyphrases"]),
            number(found["first_choices"].get(name, "")),
        )
        for name in names
    ]
    header = ["Learner", "Adaptive weight", "Fixed weight", *(phrase["keyphrase"] for phrase in adaptive["keyphrases"])]
    votes = _panel(
        "2. Each learner's weight and vote",
        element("p", "A vote is the adaptive weight, less for each place down the learner's list.", class_="hint"),
        table([*header, "Its own first choice"], rows),
    )
    results = (
        _panel("3. With adaptive weights", _scored(adaptive["keyphrases"])),
        _panel("With fixed weights", _scored(fixed["keyphrases"])),
    )
    return element("div", diagnosis, votes, element("div", *results, class_="pair"))


def pseudo_labels(label: PseudoLabel) -> Markup:
    """The masked body beside the four lists."""
    first, *rest = label.source.split(MASK)
    source = element("p", first, *(part for text in rest for part in (element("mark", MASK), text)), class_="text")
    lists = {
        "Title phrases that are in the body": _chips(label.title_present),
        "The body's best five": _chips(label.body_present),
        "Title phrases that are not in the body, and their parts": _chips(label.title_absent, "absent"),
        "The body's next five, which are masked": _chips(label.body_absent, "absent"),
    }
    targets = (part for heading, chips in lists.items() for part in (element("h4", heading), chips))
    return element("div", _panel("What BART reads", source), _panel("What it learns to write", *targets), class_="pair")


def scores(found: Mapping[str, Any]) -> Markup:
    """The matches beside the figures."""
    matches: list[Markup] = []
    for side in ("predictions", "gold"):
        chips = (_chip("hit" if hit else "miss", "✓ " if hit else "✗ ", phrase) for phrase, hit in found[side].items())
        matches += [element("h4", side.capitalize()), element("div", *chips)]
    values = found["scores"]
    rows = [
        (
            f"{kind} at {cut}",
            *(number(f"{100 * values[f'{kind}_{m}@{cut}']:.1f}") for m in ("precision", "recall", "f1")),
        )
        for kind, _, cut in (key.partition("_f1@") for key in values if "_f1@" in key)
    ]
    signature = element("p", values["signature"], class_="hint text")
    figures = _panel("Scores, in percent", table(["Phrases", "Precision", "Recall", "F1"], rows), signature)
    return element("div", _panel("Matches", *matches), figures, class_="pair")


def preview(rows: Sequence[tuple[str, str]], total: int) -> Markup:
    """The first tagged rows of a file."""
    return _panel(f"Rows tagged: {total:,}", table(["Document", "Keyphrases"], rows))


def _panel(heading: str, *parts: Markup) -> Markup:
    return element("section", element("h3", heading), *parts, class_="panel")


def _highlighted(document: Document, phrases: Sequence[Keyphrase]) -> list[Markup]:
    paragraphs = []
    for field in FIELDS:
        if pieces := marked_pieces(getattr(document, field), field, phrases):
            parts = (element("mark", text) if is_marked else text for is_marked, text in pieces)
            paragraphs.append(element("p", *parts, class_="text title" if field == "title" else "text"))
    return paragraphs


def _chip(kind: str, *parts: object) -> Markup:
    return element("span", *parts, class_=f"chip {kind}")


def _chips(phrases: Iterable[Any], kind: str = "") -> Markup:
    return element("div", *([_chip(kind, phrase) for phrase in phrases] or [element("small", "None")]))


def _scored(phrases: Iterable[Keyphrase], kind: str = "") -> Markup:
    return _chips((element("span", p["keyphrase"], " ", element("small", f"{p['score']:.2f}")) for p in phrases), kind)


def _bar(share: float) -> Markup:
    return element(
        "td", element("span", class_="bar", style=f"width:{3 * share:.2f}rem"), f"{share:.2f}", class_="number"
    )


def _vote(vote: float) -> Markup:
    return number(
        f"{vote:.2f}" if vote >= 0.005 else "·", style=f"background:rgb(245 184 61 / {min(0.6, 2 * vote):.2f})"
    )
