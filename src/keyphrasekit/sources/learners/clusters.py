"""Noun phrases grouped into topics by the stems that they share, and how near each stands to each other."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.text.candidates import Candidates
from keyphrasekit.text.keys import Key
from keyphrasekit.text.words import Word

_CUT = 0.74  # the Jaccard distance at which clusters stop merging
# Both steps look at all pairs, so a long document keeps its commonest phrases, and an even sample of their mentions.
_MAX_PHRASES = 400
_MAX_MENTIONS = 2_000


class Clusters(NamedTuple):
    """Phrases in the order of their first mentions. `nearness` sums 1 / gap over mentions, and is 0 within a topic."""

    phrases: list[Key]
    topics: NDArray[np.intp]
    nearness: NDArray[np.float64]

    @property
    def leaders(self) -> NDArray[np.intp]:
        """Each topic's first phrase."""
        return np.unique(self.topics, return_index=True)[1]


def cluster(words: Sequence[Word], nouns: Candidates) -> Clusters:
    """Average-linkage clusters, as in TopicRank."""
    common = set(heapq.nlargest(_MAX_PHRASES, nouns, lambda key: len(nouns[key])))
    phrases = [key for key in nouns if key in common]
    if len(phrases) < 2:
        return Clusters(phrases, np.zeros(len(phrases), dtype=np.intp), np.zeros((len(phrases),) * 2))

    columns: dict[Key, int] = {}
    cells = [
        (row, columns.setdefault(word.stem, len(columns)))
        for row, key in enumerate(phrases)
        for word in words[slice(*nouns[key][0])]
    ]
    holds = np.zeros((len(phrases), len(columns)), dtype=np.float32)
    holds[tuple(np.array(cells).T)] = 1
    shared = (holds @ holds.T).astype(float)
    sizes = holds.sum(1)
    topics = average_linkage(1 - shared / (sizes[:, None] + sizes - shared), _CUT)

    stride = -(-sum(len(nouns[key]) for key in phrases) // _MAX_MENTIONS)
    mentions = [nouns[key][::stride] for key in phrases]
    starts, ends = np.array([mention for group in mentions for mention in group]).T
    after = starts[:, None] - ends + 1  # 1 when a mention follows another directly
    inverse_gaps = 1 / np.maximum(np.maximum(after, after.T), 1)
    firsts = np.cumsum([0, *map(len, mentions[:-1])])
    nearness = np.add.reduceat(np.add.reduceat(inverse_gaps, firsts, axis=0), firsts, axis=1)
    return Clusters(phrases, topics, np.where(topics[:, None] == topics, 0, nearness))


def average_linkage(distances: NDArray[np.float64], cut: float) -> NDArray[np.intp]:
    """Each item's cluster, numbered from zero. Two clusters are one if their mean distance is within the cut.

    It follows a chain of nearest neighbours until two are each other's, and so settles ties as SciPy and pke do.
    """
    distances = distances + np.diag(np.full(len(distances), np.inf))
    labels = np.arange(len(distances))
    sizes = np.ones(len(distances))
    chain: list[int] = []
    for _ in range(len(distances) - 1):
        chain = chain or [int(sizes.nonzero()[0][0])]
        while len(chain) < 2 or distances[chain[-1]].min() < distances[chain[-1], chain[-2]]:
            chain.append(int(distances[chain[-1]].argmin()))
        merged, kept = sorted([chain.pop(), chain.pop()])
        if distances[merged, kept] <= cut:
            labels[labels == merged] = kept
        total = sizes[merged] * distances[merged] + sizes[kept] * distances[kept]
        sizes[kept] += sizes[merged]
        sizes[merged] = 0
        distances[kept] = distances[:, kept] = total / sizes[kept]
        distances[merged] = distances[:, merged] = np.inf
    return np.unique(labels, return_inverse=True)[1]
