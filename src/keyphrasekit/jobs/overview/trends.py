"""How a term's share of the documents changes over the years."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.papers import Paper

_PERIODS = 25
_LEAST_PERIOD = (5, 30)  # documents: a twentieth of the collection, within these bounds
_LEAST_DOCUMENTS = 5  # of a term that rises or fades
_SURE = 2.33  # standard errors, which chance gives to one term in fifty
_NAMED = 8


class Change(NamedTuple):
    """A term by its place in the list, and its share of the earlier and of the later documents."""

    place: int
    earlier: float
    later: float


class Timeline:
    """Runs of years, each with enough documents for a share to mean something. `sizes` counts their documents."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self._papers = papers
        totals = Counter(paper.year for paper in papers if paper.year)
        self.periods = _periods(totals)
        self.sizes = np.array([sum(totals[year] for year in period) for period in self.periods])
        # The later half starts at the border that comes nearest to the middle document.
        self._middle = 1 + int(abs(2 * self.sizes.cumsum()[:-1] - totals.total()).argmin()) if self.is_long else 0

    @property
    def is_long(self) -> bool:
        """Whether there are periods to compare."""
        return len(self.periods) > 1

    @property
    def halves(self) -> tuple[range, range]:
        """The earlier and the later years."""
        border = self.periods[self._middle].start
        return range(self.periods[0].start, border), range(border, self.periods[-1].stop)

    def counts(self, term: Term) -> np.ndarray:
        """The term's documents in each period."""
        years = Counter(self._papers[place].year for place in term.documents)
        return np.array([sum(count for year, count in years.items() if year in period) for period in self.periods])

    def changes(self, terms: Sequence[Term]) -> tuple[list[Change], list[Change]]:
        """The terms that most clearly rise, and those that fade, by Cochran and Armitage's test for a trend."""
        found = []
        for place, term in enumerate(terms if self.is_long else ()):
            counts = self.counts(term)
            halves = zip(np.split(counts, [self._middle]), np.split(self.sizes, [self._middle]), strict=True)
            change = Change(place, *(own.sum() / sizes.sum() for own, sizes in halves))
            score = self._trend(counts)
            if counts.sum() >= _LEAST_DOCUMENTS and abs(score) >= _SURE and score * (change.later - change.earlier) > 0:
                found.append((score, change))
        rising = [change for score, change in sorted(found, reverse=True) if score > 0]
        fading = [change for score, change in sorted(found) if score < 0]
        return rising[:_NAMED], fading[:_NAMED]

    def _trend(self, counts: np.ndarray) -> float:
        """A period stands at its documents' mean rank in time, so that a few very old ones have no great lever."""
        ranks = self.sizes.cumsum() - (self.sizes + self.sizes.sum()) / 2
        share = counts.sum() / self.sizes.sum()
        return float(counts @ ranks) / (math.sqrt(share * (1 - share) * (self.sizes @ ranks**2)) or 1)


def period_name(period: range) -> str:
    """A year, or a run of years."""
    return str(period[0]) if len(period) == 1 else f"{period[0]} to {period[-1]}"


def _periods(totals: Counter[int]) -> list[range]:
    total = totals.total()
    low, high = _LEAST_PERIOD
    least = min(max(total // 20, low), high) if total >= 2 * low else 1
    if len(totals) > _PERIODS:
        least = max(least, total // _PERIODS)
    periods: list[range] = []
    size = least
    for year in sorted(totals):
        if size >= least:
            periods.append(range(periods[-1].stop if periods else year, year))
            size = 0
        periods[-1] = range(periods[-1].start, year + 1)
        size += totals[year]
    if size < least and len(periods) > 1:
        periods[-2:] = [range(periods[-2].start, periods[-1].stop)]
    return periods
