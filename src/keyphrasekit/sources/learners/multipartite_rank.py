"""MultipartiteRank."""

import math

from keyphrasekit.sources.learners.graphs import Graph, pagerank
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def multipartite_rank(doc: TextInput, alpha: float = 1.1) -> Scores:
    """PageRank over phrases, with edges only between clusters and a boost for each cluster's first (Boudin, 2018)."""
    phrases, topics, nearness = doc.clusters
    weights = nearness.copy()
    for leader in doc.clusters.leaders:
        followers = nearness[:, topics == topics[leader]][:, 1:].sum(1)
        weights[:, leader] += alpha * math.exp(1 / (1 + doc.analysis.nouns[phrases[leader]][0].start)) * followers
    return dict(zip(phrases, pagerank(Graph.of(weights)).tolist(), strict=True))
