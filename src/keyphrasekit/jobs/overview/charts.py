"""Charts with axes and captions of their own, to stand in a paper."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.figures import COLOURS, shortened
from keyphrasekit.jobs.overview.trends import Timeline, period_name
from keyphrasekit.pages.svg import figure_style, svg_file

_COLUMNS = 3


@figure_style()
def top_phrases(terms: Sequence[Term]) -> str:
    """A bar for each term, split by who gave it."""
    figure = Figure(figsize=(7, 1.1 + 0.26 * len(terms)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(terms))
    authors = [len(term.by_authors) for term in terms]
    ours = [len(term.documents) - len(term.by_authors) for term in terms]
    if any(authors):
        axes.barh(rows, authors, color=COLOURS[0], label="Authors' keyword")
    if any(ours):
        axes.barh(rows, ours, left=authors, color=COLOURS[1], label="Found by keyphrasekit")
    axes.set_yticks(rows, [shortened(term.label) for term in terms])
    axes.set(xlabel="Documents", ylim=(len(terms) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return svg_file(figure)


@figure_style()
def trends(terms: Sequence[Term], timeline: Timeline) -> str:
    """A panel for each term: its share of each period's documents."""
    rows = -(-len(terms) // _COLUMNS)
    figure = Figure(figsize=(9, 0.3 + 1.7 * rows), layout="constrained")
    names = [period_name(period).replace(" to ", "–") for period in timeline.periods]
    ticks = sorted({0, len(names) // 2, len(names) - 1})
    for place, term in enumerate(terms, 1):
        axes = figure.add_subplot(rows, _COLUMNS, place)
        axes.bar(range(len(names)), timeline.counts(term) / timeline.sizes, color=COLOURS[0])
        axes.set_title(shortened(term.label), loc="left", size=10)
        axes.set_xticks(ticks, [names[tick] for tick in ticks])
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supylabel("Share of documents", size=10)
    return svg_file(figure)
