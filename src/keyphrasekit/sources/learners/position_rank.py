"""PositionRank."""

import numpy as np

from keyphrasekit.sources.learners.graphs import cooccurrence, pagerank, sum_over_words
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def position_rank(doc: TextInput, window: int = 10) -> Scores:
    """SingleRank that restarts more often at early and frequent words (Florescu and Caragea, 2017)."""
    words = cooccurrence(doc, window)
    restart = np.bincount(words.nodes, 1 / (np.array(doc.analysis.topical) + 1)).astype(float)
    return sum_over_words(doc, words, pagerank(words.graph, restart), max_words=3)
