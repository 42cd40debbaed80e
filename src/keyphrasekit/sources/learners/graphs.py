"""PageRank, and the graph of co-occurring words that four learners run it on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.runtime.interface import Vector
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.keys import Key

_DAMPING = 0.85


class Graph(NamedTuple):
    """Directed edges as three parallel arrays, so that time is linear in a document's length. Repeats add up."""

    size: int
    sources: NDArray[np.intp]
    targets: NDArray[np.intp]
    weights: Vector

    @classmethod
    def of(cls, matrix: Vector) -> "Graph":
        """The graph with an edge from i to j of weight `matrix[i, j]`."""
        sources, targets = matrix.nonzero()
        return cls(len(matrix), sources, targets, matrix[sources, targets])


class WordGraph(NamedTuple):
    """A node for each stem of a noun or adjective. `nodes` gives the node at each of the document's topical places."""

    graph: Graph
    stems: dict[Key, int]
    nodes: NDArray[np.intp]


def pagerank(graph: Graph, restart: Vector | None = None) -> Vector:
    """Each node's rank. The walk restarts in proportion to `restart`, and always does so from a dead end."""
    restart = np.ones(graph.size) if restart is None else restart
    restart = restart / (restart.sum() or 1)
    steps = _DAMPING * graph.weights / np.bincount(graph.sources, graph.weights, graph.size)[graph.sources]
    ranks = restart
    for _ in range(100):
        walked = np.bincount(graph.targets, ranks[graph.sources] * steps, graph.size)
        before = ranks
        ranks = walked + (1 - walked.sum()) * restart
        if np.abs(ranks - before).sum() < 1e-4:
            break
    return ranks


def cooccurrence(doc: TextInput, window: int, weighted: bool = True) -> WordGraph:
    """Join the nouns and adjectives that stand fewer than `window` tokens apart."""
    stems: dict[Key, int] = {}
    nodes = np.array(
        [stems.setdefault(doc.analysis.words[n].stem, len(stems)) for n in doc.analysis.topical], dtype=np.intp
    )
    row = np.full(len(doc.analysis.words) + window, -1)
    row[doc.analysis.topical] = nodes
    right = row[np.add.outer(np.array(doc.analysis.topical, dtype=np.intp), np.arange(1, window))].ravel()
    left = nodes.repeat(window - 1)
    joined = (right >= 0) & (left != right)
    size = max(1, len(stems))
    both_ways = np.concatenate([(left * size + right)[joined], (right * size + left)[joined]])
    pairs, counts = np.unique(both_ways, return_counts=True)
    weights = counts.astype(float) if weighted else np.ones(len(pairs))
    return WordGraph(Graph(len(stems), pairs // size, pairs % size, weights), stems, nodes)


def sum_over_words(doc: TextInput, words: WordGraph, ranks: Vector, max_words: int | None = None) -> Scores:
    """Score each noun phrase by the sum of its words' ranks."""
    values = ranks.tolist()
    return {
        key: sum(values[words.stems[word.stem]] for word in doc.analysis.words[first.start : first.end])
        for key, (first, *_) in doc.analysis.nouns.items()
        if max_words is None or first.end - first.start <= max_words
    }
