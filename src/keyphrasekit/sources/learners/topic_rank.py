"""TopicRank."""

import numpy as np

from keyphrasekit.sources.learners.graphs import Graph, pagerank
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def topic_rank(doc: TextInput) -> Scores:
    """PageRank over clusters of phrases. Each offers only its first, so none repeats (Bougouin et al., 2013)."""
    phrases, topics, nearness = doc.clusters
    leaders = np.sort(doc.clusters.leaders)
    members = (topics[leaders, None] == topics).astype(float)
    ranks = pagerank(Graph.of(members @ nearness @ members.T))
    return {phrases[leader]: rank for leader, rank in zip(leaders, ranks.tolist(), strict=True)}
