"""Which terms occur together, where they lie on a map, and the same for VOSviewer."""

import itertools
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import networkx
import numpy as np
from numpy.typing import NDArray

from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.papers import Paper


class TermNetwork(NamedTuple):
    """`links` counts the documents that two terms share. `places` lie between 0 and 1."""

    terms: Sequence[Term]
    links: dict[tuple[int, int], int]
    clusters: list[int]
    places: NDArray[np.float64]


def term_network(terms: Sequence[Term]) -> TermNetwork:
    """Louvain clusters and a spring layout, both on links weighted by their cosine, and both seeded."""
    documents = [set(term.documents) for term in terms]
    pairs = itertools.combinations(range(len(terms)), 2)
    links = {(a, b): shared for a, b in pairs if (shared := len(documents[a] & documents[b]))}
    graph: Any = networkx.empty_graph(len(terms))
    graph.add_weighted_edges_from(
        (a, b, n / (len(documents[a]) * len(documents[b])) ** 0.5) for (a, b), n in links.items()
    )
    groups = networkx.community.louvain_communities(graph, seed=0) if links else [{n} for n in graph]
    cluster = {n: number for number, group in enumerate(sorted(groups, key=lambda g: (-len(g), min(g)))) for n in group}
    # A weak pull to a hidden centre keeps terms without links from drifting far out.
    pull = 0.1 * graph.size("weight") / len(terms) or 1
    graph.add_weighted_edges_from((n, len(terms), pull) for n in range(len(terms)))
    found = networkx.spring_layout(graph, k=1 / len(graph) ** 0.5, iterations=200, seed=0)
    places = np.array([found[n] for n in range(len(terms))])
    places = (places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return TermNetwork(terms, links, [cluster[n] for n in range(len(terms))], places)


def for_vosviewer(network: TermNetwork, papers: Sequence[Paper]) -> dict[str, Any]:
    """VOSviewer's JSON format."""
    nodes = []
    for n, (term, (x, y)) in enumerate(zip(network.terms, network.places.round(4).tolist(), strict=True)):
        node = {"id": n + 1, "label": term.label, "x": x, "y": y, "cluster": network.clusters[n] + 1}
        years = [year for place in term.documents if (year := papers[place].year)]
        scores = {"scores": {"Avg. pub. year": round(fmean(years), 2)}} if years else {}
        nodes.append(node | {"weights": {"Occurrences": len(term.documents)}} | scores)
    links = [{"source_id": a + 1, "target_id": b + 1, "strength": n} for (a, b), n in network.links.items()]
    return {"network": {"items": nodes, "links": links}}
