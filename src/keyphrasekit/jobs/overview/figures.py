"""The overview's drawings, as inline SVG."""

import unicodedata
from typing import Any

import numpy as np
from matplotlib.patches import Circle

from keyphrasekit.jobs.overview.network import TermNetwork
from keyphrasekit.jobs.overview.trends import Timeline, period_name
from keyphrasekit.pages.svg import blank_axes, figure_style, inline_svg, svg_file

_SIZE = np.array([1_100, 700])  # of the map
COLOURS = ("#2a6fdb", "#d9822b", "#2f9e6e", "#c4478f", "#8763d6", "#1a9fb5", "#b59a1a", "#d1493f")
_LINKS_EACH = 3
_LABEL = 32  # characters


@figure_style()
def trend(counts: np.ndarray, timeline: Timeline) -> str:
    """A bar for each period: the share of its documents that have the term."""
    shares = counts / timeline.sizes
    most = shares.max() or 1
    axes = blank_axes(200, 68)
    step = 200 / len(shares)
    tips = {}
    for n, period in enumerate(timeline.periods):
        colour = COLOURS[0] if counts[n] else "#88888866"
        axes.bar(
            n * step, 1 + 48 * shares[n] / most, 0.85 * step, bottom=18, align="edge", color=colour, gid=f"bar-{n}"
        )
        tips[f"bar-{n}"] = f"{period_name(period)}: {counts[n]:,} of {timeline.sizes[n]:,} documents"
    axes.text(0, 4, timeline.periods[0][0])
    axes.text(100, 4, f"up to {shares.max():.0%}", ha="center")
    axes.text(200, 4, timeline.periods[-1][-1], ha="right")
    return inline_svg(axes.figure, tips, links={})


@figure_style()
def network_map(network: TermNetwork) -> str:
    """The map within a page. Each term links to its list of documents."""
    axes = blank_axes(*_SIZE)
    _draw_map(axes, network)
    parts = {f"{part}-{n}": n for n in range(len(network.terms)) for part in ("dot", "label")}
    tips = {gid: f"{network.terms[n].label}: {len(network.terms[n].documents):,} documents" for gid, n in parts.items()}
    return inline_svg(axes.figure, tips, {gid: f"#term-{n}" for gid, n in parts.items()})


@figure_style()
def network_map_file(network: TermNetwork) -> str:
    """The map as a file, with its clusters' names below it."""
    named = legend(network)
    below = 22 * len(named) + 10
    axes = blank_axes(_SIZE[0], _SIZE[1] + below)
    axes.set_ylim(-below, _SIZE[1])
    _draw_map(axes, network)
    for n, (colour, name) in enumerate(named, 1):
        axes.add_patch(Circle((16, -22 * n + 5), 6, facecolor=colour))
        axes.text(30, -22 * n, name[: 4 * _LABEL], fontsize=14)
    return svg_file(axes.figure)


def legend(network: TermNetwork) -> list[tuple[str, str]]:
    """The colour and name of each cluster that has a colour of its own."""
    named = zip(COLOURS, network.cluster_names, strict=False)
    return [pair for number, pair in enumerate(named) if network.clusters.count(number) > 1]


def shortened(label: str) -> str:
    """A label that fits a figure."""
    return label if len(label) <= _LABEL else f"{label[: _LABEL - 1]}…"


def _draw_map(axes: Any, network: TermNetwork) -> None:
    """Terms as dots with labels that do not overlap. Those in no named cluster are grey."""
    sizes = np.array([len(term.documents) for term in network.terms])
    scale = np.sqrt(sizes / sizes.max())
    labels = [shortened(term.label) for term in network.terms]
    fonts = 11 + 5 * scale
    radii = 3 + 9 * scale
    half_boxes = np.stack([np.array(list(map(_width, labels))) * fonts * 0.29 + 3, fonts * 0.6 + radii + 1], 1)
    dots = _spread(half_boxes + network.places * (_SIZE - 2 * half_boxes), half_boxes)
    dots[:, 1] += fonts * 0.6
    for pair in _strongest_links(network, sizes):
        width = 0.6 + 3 * network.links[pair] / max(network.links.values())
        axes.plot(*dots[list(pair)].T, color="#88888855", linewidth=width, zorder=0)
    named = len(legend(network))
    for n, (x, y) in enumerate(dots):
        colour = COLOURS[network.clusters[n]] if network.clusters[n] < named else "#888888"
        axes.add_patch(Circle((x, y), radii[n], facecolor=colour, gid=f"dot-{n}"))
        axes.text(x, y - radii[n] - fonts[n], labels[n], fontsize=fonts[n], ha="center", gid=f"label-{n}")


def _width(label: str) -> int:
    """In letters. A Chinese or Japanese character is as wide as two."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in label)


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
