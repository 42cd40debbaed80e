"""Which terms occur together, where they lie on a map, and the same for VOSviewer."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import networkx
import numpy as np
from numpy.typing import NDArray

from keyphrasekit.errors import InputError
from keyphrasekit.jobs.overview.counting import Term
from keyphrasekit.jobs.overview.papers import Paper

_NAMING = 3  # terms, which name their cluster
_LEAST_ITEMS = 3  # that VOSviewer Online opens


class TermNetwork(NamedTuple):
    """`links` counts the documents that two terms share. `places` lie between 0 and 1. Cluster 0 is the largest."""

    terms: Sequence[Term]
    links: dict[tuple[int, int], int]
    clusters: list[int]
    places: NDArray[np.float64]

    @property
    def cluster_names(self) -> list[str]:
        """For each cluster, its commonest terms."""
        labels: list[list[str]] = [[] for _ in set(self.clusters)]
        for term, cluster in zip(self.terms, self.clusters, strict=True):
            labels[cluster].append(term.label)
        return [", ".join(own[:_NAMING]) for own in labels]


def term_network(terms: Sequence[Term]) -> TermNetwork:
    """Louvain clusters and a spring layout, both on links weighted by their cosine, and both seeded."""
    by_document = defaultdict(list)
    for n, term in enumerate(terms):
        for document in term.documents:
            by_document[document].append(n)
    shared = Counter(pair for own in by_document.values() for pair in itertools.combinations(own, 2))
    links = dict(sorted(shared.items()))
    cosines = [(a, b, n / (len(terms[a].documents) * len(terms[b].documents)) ** 0.5) for (a, b), n in links.items()]
    graph: Any = networkx.empty_graph(len(terms))
    graph.add_weighted_edges_from(cosines)
    groups = networkx.community.louvain_communities(graph, seed=0) if links else [{n} for n in graph]
    cluster = {n: number for number, group in enumerate(sorted(groups, key=lambda g: (-len(g), min(g)))) for n in group}
    return TermNetwork(terms, links, [cluster[n] for n in range(len(terms))], _layout(len(terms), cosines))


def for_vosviewer(network: TermNetwork, papers: Sequence[Paper]) -> dict[str, Any]:
    """VOSviewer's JSON format."""
    if len(network.terms) < _LEAST_ITEMS:
        raise InputError(f"VOSviewer needs {_LEAST_ITEMS} phrases or more, not {len(network.terms)}: drop --network")
    nodes = []
    for n, (term, (x, y)) in enumerate(zip(network.terms, network.places.round(4).tolist(), strict=True)):
        node = {"id": n + 1, "label": term.label, "x": x, "y": y, "cluster": network.clusters[n] + 1}
        years = [year for place in term.documents if (year := papers[place].year)]
        scores = {"scores": {"Avg. pub. year": round(fmean(years), 2)}} if years else {}
        nodes.append(node | {"weights": {"Occurrences": len(term.documents)}} | scores)
    links = [{"source_id": a + 1, "target_id": b + 1, "strength": n} for (a, b), n in network.links.items()]
    clusters = [{"cluster": n, "label": name} for n, name in enumerate(network.cluster_names, 1)]
    return {"network": {"items": nodes, "links": links, "clusters": clusters}}


def _layout(size: int, links: Sequence[tuple[int, int, float]]) -> NDArray[np.float64]:
    """Fruchterman and Reingold's forces. NetworkX's layout needs SciPy for 500 terms, and then takes a minute."""
    first, second = np.array([link[:2] for link in links], np.intp).reshape(-1, 2).T
    weights = np.array([link[2] for link in links])
    pull = 0.1 * weights.sum() / size or 1  # to the centre, or terms without links would drift far out
    places = np.random.default_rng(0).random((size, 2), np.float32) - 0.5
    for step in np.linspace(0.1, 0.001, 200 if size < 500 else 80):
        squares = (places**2).sum(1)
        pushes = places @ (-2 * places.T) + squares + squares[:, None]
        pushes = 1 / size / pushes.clip(min=1e-4, out=pushes)
        forces = pushes.sum(1)[:, None] * places - pushes @ places - pull * (size * squares[:, None]) ** 0.5 * places
        gaps = places[first] - places[second]
        springs = gaps * (weights * np.linalg.norm(gaps, axis=1) * size**0.5)[:, None]
        np.subtract.at(forces, first, springs)
        np.add.at(forces, second, springs)
        places += step * forces / np.linalg.norm(forces, axis=1, keepdims=True).clip(min=0.01)
    return np.asarray((places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-9), np.float64)
