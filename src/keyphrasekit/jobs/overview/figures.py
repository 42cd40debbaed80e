"""The overview's drawings, as inline SVG."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from keyphrasekit.jobs.overview.network import Network
from keyphrasekit.pages.html import Markup, element

_WIDTH, _HEIGHT = 1_100, 700
_COLOURS = ("#2a6fdb", "#d9822b", "#2f9e6e", "#c4478f", "#8763d6", "#1a9fb5", "#b59a1a", "#d1493f")
_LINKS_EACH = 3
_LABEL = 32  # characters


def trend(counts: Mapping[int, int], totals: Mapping[int, int], periods: Sequence[range], most: float) -> Markup:
    """A bar for each period: the share of its documents that have the term."""
    bars = []
    for n, period in enumerate(periods):
        count, total = (sum(numbers.get(year, 0) for year in period) for numbers in (counts, totals))
        height = 48 * count / max(1, total) / most
        tip = element("title", f"{period_name(period)}: {count:,} of {total:,} documents")
        box = _numbers(x=n * 200 / len(periods), y=49 - height, width=170 / len(periods), height=height + 1)
        bars.append(element("rect", tip, fill="#2a6fdb" if count else "#8886", **box))
    ends = [
        element("text", periods[0][0], x="0", y="64"),
        element("text", f"up to {most:.0%}", x="100", y="64", **{"text-anchor": "middle"}),
        element("text", periods[-1][-1], x="200", y="64", **{"text-anchor": "end"}),
    ]
    return element("svg", *bars, *ends, viewBox="0 0 200 68", role="img")


def period_name(period: range) -> str:
    """A year, or a run of years."""
    return str(period[0]) if len(period) == 1 else f"{period[0]} to {period[-1]}"


def network_map(network: Network) -> Markup:
    """Terms as dots with labels that do not overlap. Only each term's strongest links are drawn."""
    sizes = np.array([len(term.documents) for term in network.terms])
    scale = np.sqrt(sizes / sizes.max())
    labels = [t.label if len(t.label) <= _LABEL else f"{t.label[: _LABEL - 1]}…" for t in network.terms]
    fonts, radii = 11 + 5 * scale, 3 + 9 * scale
    half = np.stack([np.array(list(map(len, labels))) * fonts * 0.29 + 3, fonts * 0.6 + radii + 1], 1)
    places = _spread(half + network.places * (np.array([_WIDTH, _HEIGHT]) - 2 * half), half)
    dots = places - np.stack([0 * fonts, fonts * 0.6], 1)

    strongest = {
        pair
        for n in range(len(labels))
        for pair in sorted(
            (p for p in network.links if n in p), key=lambda p: -(network.links[p] ** 2) / sizes[list(p)].prod()
        )[:_LINKS_EACH]
    }
    most = max(network.links.values(), default=1)
    lines = [
        element(
            "line",
            **_numbers(
                x1=dots[a, 0],
                y1=dots[a, 1],
                x2=dots[b, 0],
                y2=dots[b, 1],
                **{"stroke-width": 0.6 + 3 * network.links[a, b] / most},
            ),
        )
        for a, b in sorted(strongest)
    ]
    nodes = [
        element(
            "a",
            element("title", f"{term.label}: {len(term.documents):,} documents"),
            element("circle", fill=(*_COLOURS, "#888")[min(cluster, len(_COLOURS))], **_numbers(cx=x, cy=y, r=radius)),
            element("text", label, **_numbers(x=x, y=y + radius + font, **{"font-size": font})),
            href=f"#term-{n}",
        )
        for n, (term, cluster, label, (x, y), radius, font) in enumerate(
            zip(network.terms, network.clusters, labels, dots, radii, fonts, strict=True)
        )
    ]
    return element("svg", *lines, *nodes, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", class_="map")


def _spread(places: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Push boxes that overlap apart, along the side on which they overlap less."""
    for _ in range(300):
        moved = False
        for a, b in itertools.combinations(range(len(places)), 2):
            (ax, ay), (bx, by) = places[a].tolist(), places[b].tolist()
            overlap = half[a, 0] + half[b, 0] - abs(ax - bx), half[a, 1] + half[b, 1] - abs(ay - by)
            if min(overlap) > 0:
                axis, moved = int(overlap[1] < overlap[0]), True
                push = (overlap[axis] / 2 + 1) * (1 if places[a, axis] >= places[b, axis] else -1)
                places[a, axis] += push
                places[b, axis] -= push
        places = np.clip(places, half, np.array([_WIDTH, _HEIGHT]) - half)
        if not moved:
            break
    return places


def _numbers(**values: float) -> dict[str, str]:
    return {name: f"{value:.1f}" for name, value in values.items()}
