"""The overview's page, its figures as files, and its counts as a table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from keyphrasekit.jobs.overview import charts, figures
from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.network import term_network
from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.jobs.overview.trends import Timeline, period_name
from keyphrasekit.pages.shown_ids import shown_id
from keyphrasekit.pages.templating import render

FIGURES = ("top-phrases.svg", "map.svg", "trends.svg")
_TRENDS = 12
_BARS = 20
_MAPPED = 50
_LISTED = 500  # documents under one phrase


class Overview:
    """A collection's `top` terms. The first of them are also shown by year and on a map."""

    def __init__(self, papers: Sequence[Paper], terms: Sequence[Term], top: int) -> None:
        self._papers = papers
        self._terms = terms
        self._shown = terms[:top]
        self._timeline = Timeline(papers)
        self._trending = self._shown[:_TRENDS] if self._timeline.is_long else []
        self._network = term_network(self._shown[:_MAPPED])

    def page(self, name: str, merged: int, suggestions: bool) -> str:
        """The page. `merged` counts the duplicates, and `suggestions` says whether absent phrases were counted."""
        timeline = self._timeline
        rising, fading = timeline.changes(self._shown)
        return render(
            "overview.html",
            title=f"Keyphrases of {name}",
            papers=self._papers,
            merged=merged,
            suggestions=suggestions,
            terms=self._shown,
            term_count=len(self._terms),
            span=period_name(range(timeline.periods[0].start, timeline.periods[-1].stop)) if timeline.periods else None,
            halves=list(map(period_name, timeline.halves)) if timeline.is_long else [],
            changes={"Rising": rising, "Fading": fading},
            trends=[figures.trend(timeline.counts(term), timeline) for term in self._trending],
            network_map=figures.network_map(self._network),
            clusters=figures.legend(self._network),
            newest=self._newest,
            listed=_LISTED,
            shown_id=shown_id,
        )

    def figures(self) -> dict[str, str]:
        """Each of `FIGURES` that the collection has, as an SVG file."""
        drawn = [charts.top_phrases(self._shown[:_BARS]), figures.network_map_file(self._network)]
        drawn += [charts.trends(self._trending, self._timeline)] if self._trending else []
        return dict(zip(FIGURES, drawn, strict=False))

    def count_rows(self) -> list[dict[str, Any]]:
        """Every term, with its documents in all, in each year, and by who gave it."""
        years = sorted({paper.year for paper in self._papers if paper.year})
        rows = []
        for term in self._terms:
            counts = Counter(self._papers[place].year for place in term.documents)
            row = {"keyphrase": term.label, "documents": len(term.documents), "variants": term.variants}
            row |= {str(year): counts[year] for year in years}
            authors = len(term.by_authors)
            rows.append(row | {"authors": authors, "keyphrasekit": len(term.documents) - authors})
        return rows

    def _newest(self, term: Term) -> list[tuple[Paper, bool]]:
        """Its documents, each with whether the authors gave the term."""
        places = sorted(term.documents, key=lambda place: -(self._papers[place].year or 0))[:_LISTED]
        return [(self._papers[place], place in term.by_authors) for place in places]
