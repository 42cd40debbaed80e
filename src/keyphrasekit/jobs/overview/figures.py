"""The overview's drawings, as inline SVG."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.patches import Circle

from keyphrasekit.jobs.overview.network import TermNetwork
from keyphrasekit.pages.svg import blank_axes, figure_style, inline_svg

_SIZE = np.array([1_100, 700])  # of the map
_COLOURS = ("#2a6fdb", "#d9822b", "#2f9e6e", "#c4478f", "#8763d6", "#1a9fb5", "#b59a1a", "#d1493f", "#888888")
_LINKS_EACH = 3
_LABEL = 32  # characters


@figure_style()
def trend(counts: Counter[int], totals: Counter[int], periods: Sequence[range]) -> str:
    """A bar for each period: the share of its documents that have the term."""
    sums = [(sum(counts[year] for year in period), sum(totals[year] for year in period)) for period in periods]
    most = max(count / max(1, total) for count, total in sums) or 1
    axes = blank_axes(200, 68)
    step = 200 / len(periods)
    tips = {}
    for n, (count, total) in enumerate(sums):
        height = 1 + 48 * count / max(1, total) / most
        colour = _COLOURS[0] if count else "#88888866"
        axes.bar(n * step, height, 0.85 * step, bottom=18, align="edge", color=colour, gid=f"bar-{n}")
        tips[f"bar-{n}"] = f"{period_name(periods[n])}: {count:,} of {total:,} documents"
    axes.text(0, 4, periods[0][0])
    axes.text(100, 4, f"up to {most:.0%}", ha="center")
    axes.text(200, 4, periods[-1][-1], ha="right")
    return inline_svg(axes.figure, tips, links={})


def period_name(period: range) -> str:
    """A year, or a run of years."""
    return str(period[0]) if len(period) == 1 else f"{period[0]} to {period[-1]}"


@figure_style()
def network_map(network: TermNetwork) -> str:
    """Terms as dots with labels that do not overlap. Each links to its list of documents."""
    sizes = np.array([len(term.documents) for term in network.terms])
    scale = np.sqrt(sizes / sizes.max())
    labels = [term.label if len(term.label) <= _LABEL else f"{term.label[: _LABEL - 1]}…" for term in network.terms]
    fonts = 11 + 5 * scale
    radii = 3 + 9 * scale
    half_boxes = np.stack([np.array(list(map(len, labels))) * fonts * 0.29 + 3, fonts * 0.6 + radii + 1], 1)
    dots = _spread(half_boxes + network.places * (_SIZE - 2 * half_boxes), half_boxes)
    dots[:, 1] += fonts * 0.6
    axes = blank_axes(*_SIZE)
    for pair in _strongest_links(network, sizes):
        width = 0.6 + 3 * network.links[pair] / max(network.links.values())
        axes.plot(*dots[list(pair)].T, color="#88888855", linewidth=width, zorder=0)
    tips = {}
    links = {}
    for n, (x, y) in enumerate(dots):
        colour = _COLOURS[min(network.clusters[n], len(_COLOURS) - 1)]
        axes.add_patch(Circle((x, y), radii[n], facecolor=colour, gid=f"dot-{n}"))
        axes.text(x, y - radii[n] - fonts[n], labels[n], fontsize=fonts[n], ha="center", gid=f"label-{n}")
        for name in (f"dot-{n}", f"label-{n}"):
            tips[name] = f"{network.terms[n].label}: {sizes[n]:,} documents"
            links[name] = f"#term-{n}"
    return inline_svg(axes.figure, tips, links)


def _strongest_links(network: TermNetwork, sizes: np.ndarray) -> list[tuple[int, int]]:
    """Each term's few links with the highest cosine."""
    ranked = sorted(network.links, key=lambda pair: -(network.links[pair] ** 2) / sizes[list(pair)].prod())
    return sorted({pair for n in range(len(sizes)) for pair in [pair for pair in ranked if n in pair][:_LINKS_EACH]})


def _spread(places: np.ndarray, half_boxes: np.ndarray) -> np.ndarray:
    """Push boxes that overlap apart, along the side on which they overlap less."""
    for _ in range(300):
        overlaps = half_boxes[:, None] + half_boxes - abs(places[:, None] - places)
        pairs = np.argwhere(np.triu(overlaps.min(2) > 0, 1))
        if not len(pairs):
            break
        for a, b in pairs:
            overlap = half_boxes[a] + half_boxes[b] - abs(places[a] - places[b])
            axis = overlap.argmin()
            push = np.copysign(max(0, overlap[axis] / 2 + 1), places[a, axis] - places[b, axis])
            places[a, axis] += push
            places[b, axis] -= push
        places = np.clip(places, half_boxes, _SIZE - half_boxes)
    return places
