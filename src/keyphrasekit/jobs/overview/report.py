"""The overview's page, and its counts as a table."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from keyphrasekit.jobs.overview import figures
from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.network import term_network
from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.pages.shown_ids import shown_id
from keyphrasekit.pages.templating import render

_TRENDS = 12
_MAPPED = 50
_PERIODS = 25
_LISTED = 500  # documents under one phrase


def overview_page(name: str, papers: Sequence[Paper], terms: Sequence[Term], top: int) -> str:
    """The `top` terms with their documents, and the first of them also by year and on a map."""
    shown = terms[:top]
    totals = Counter(paper.year for paper in papers if paper.year)
    years = range(min(totals), max(totals) + 1) if totals else range(0)
    step = math.ceil(len(years) / _PERIODS) or 1
    periods = [years[start : start + step] for start in range(0, len(years), step)]
    trending = shown[:_TRENDS] if len(years) > 1 else []

    def newest(term: Term) -> list[Paper]:
        return sorted((papers[n] for n in term.documents), key=lambda paper: -(paper.year or 0))[:_LISTED]

    return render(
        "overview.html",
        title=f"Keyphrases of {name}",
        papers=papers,
        terms=shown,
        term_count=len(terms),
        span=figures.period_name(years) if years else None,
        period=step,
        trends=[figures.trend(_by_year(term, papers), totals, periods) for term in trending],
        network_map=figures.network_map(term_network(shown[:_MAPPED])),
        newest=newest,
        listed=_LISTED,
        shown_id=shown_id,
    )


def count_rows(papers: Sequence[Paper], terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Every term, with its documents in all and in each year."""
    years = sorted({paper.year for paper in papers if paper.year})
    rows = []
    for term in terms:
        counts = _by_year(term, papers)
        row = {"keyphrase": term.label, "documents": len(term.documents), "variants": term.variants}
        rows.append(row | {str(year): counts[year] for year in years})
    return rows


def _by_year(term: Term, papers: Sequence[Paper]) -> Counter[int]:
    return Counter(year for n in term.documents if (year := papers[n].year))
