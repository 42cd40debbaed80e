"""The overview's page, and its counts as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from keyphrasekit.jobs.overview import figures
from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.items import Item
from keyphrasekit.jobs.overview.network import connect
from keyphrasekit.pages.html import Markup, element, page

_TRENDS = 12
_MAPPED = 50
_PERIODS = 25
_LISTED = 500  # documents under one phrase
_STYLE = """
nav a { margin-right: 1.2rem; }
a { color: var(--accent); }
.trends { display: grid; grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)); gap: 1rem 2rem; }
figure { margin: 0; }
figcaption { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
svg text { fill: CanvasText; }
.trends text { font-size: 10px; opacity: .7; }
.map { min-width: 45rem; border: 1px solid var(--line); border-radius: .4rem; }
.map line { stroke: #8885; }
.map text { text-anchor: middle; paint-order: stroke; stroke: Canvas; stroke-width: 3px; }
.map a { text-decoration: none; }
details { border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }
summary { cursor: pointer; padding: .2rem .4rem; }
summary b { float: right; font-weight: normal; font-variant-numeric: tabular-nums; }
details ol { scroll-margin-top: 4rem; }
"""


def overview_page(name: str, items: Sequence[Item], terms: Sequence[Term], top: int) -> str:
    """The `top` terms with their documents, and the first of them also by year and on a map."""
    shown, years = terms[:top], Counter(item.year for item in items if item.year)
    dated = f", from {figures.period_name(range(min(years), max(years) + 1))}" if years else ""
    sections = {
        "Trends": _trends(items, shown[:_TRENDS], years) if len(years) > 1 else [],
        "Map": [
            element(
                "p",
                "Phrases lie close when they share documents, and colours mark groups of them. "
                "Select one to see its documents.",
            ),
            element("div", figures.network_map(connect(shown[:_MAPPED])), class_="scroll"),
        ],
        "Top phrases": [
            element("p", "By number of documents, with variants and acronyms merged. Open one to see its documents."),
            *(_details(n, term, items, len(shown[0].documents)) for n, term in enumerate(shown)),
        ],
    }
    parts = [
        element("style", Markup(_STYLE)),
        element(
            "p",
            f"{len(items):,} documents{dated}. {sum(bool(item.phrases) for item in items):,} have keyphrases, "
            f"{len(terms):,} different ones in all.",
        ),
        element("nav", *(element("a", title, href=f"#{title[:3]}") for title in sections if sections[title])),
    ]
    for title, body in sections.items():
        parts += [element("h2", title, id=title[:3]), *body] if body else []
    return page(f"Keyphrases of {name}", parts)


def count_rows(items: Sequence[Item], terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Every term, with its documents in all and in each year."""
    years = sorted({item.year for item in items if item.year})
    return [
        {"keyphrase": term.label, "documents": len(term.documents), "variants": term.variants}
        | {str(year): own[year] for year in years}
        for term in terms
        for own in [_by_year(term, items)]
    ]


def _by_year(term: Term, items: Sequence[Item]) -> Counter[int]:
    return Counter(year for n in term.documents if (year := items[n].year))


def _trends(items: Sequence[Item], terms: Sequence[Term], years: Counter[int]) -> list[Markup]:
    step = -(-(max(years) - min(years) + 1) // _PERIODS)
    periods = [range(start, min(start + step, max(years) + 1)) for start in range(min(years), max(years) + 1, step)]
    drawn = []
    for n, term in enumerate(terms):
        own = _by_year(term, items)
        most = max(
            sum(own[year] for year in period) / max(1, sum(years[year] for year in period)) for period in periods
        )
        caption = element("figcaption", element("a", term.label, href=f"#term-{n}"))
        drawn.append(element("figure", caption, figures.trend(own, years, periods, most or 1)))
    undated = len(items) - years.total()
    unit = "year" if step == 1 else f"{step}-year period"
    text = f"The share of each {unit}'s documents that have the phrase. Each phrase has its own scale."
    return [
        element("p", text, f" {undated:,} documents have no year." * bool(undated)),
        element("div", *drawn, class_="trends"),
    ]


def _details(number: int, term: Term, items: Sequence[Item], most: int) -> Markup:
    """The link's target is inside, so that a browser opens it on the way there."""
    newest = sorted((items[n] for n in term.documents), key=lambda item: -(item.year or 0))
    lines = [
        element("li", item.title, " ", element("small", " · ".join(map(str, filter(None, (item.year, item.id))))))
        for item in newest[:_LISTED]
    ]
    more = [element("p", f"And {len(newest) - _LISTED:,} older ones.")] if len(newest) > _LISTED else []
    share = f"{100 * len(newest) / most:.0f}%"
    heading = element(
        "summary",
        term.label,
        " ",
        element("small", ", ".join(term.variants[:5])),
        element("b", f"{len(newest):,}"),
        style=f"background: linear-gradient(to right, #2a6fdb26 {share}, transparent {share})",
    )
    return element("details", heading, element("ol", *lines, id=f"term-{number}"), *more)
