"""TopicalPageRank."""

from __future__ import annotations

from keyphrasekit.extraction.candidates import Scores
from keyphrasekit.extraction.context import Context
from keyphrasekit.extraction.graphs import cooccurrence, pagerank, sum_over_words


def topical_page_rank(doc: Context, window: int = 10) -> Scores:
    """SingleRank that restarts at words whose LDA topics are like the document's (Sterckx et al., 2015)."""
    words = cooccurrence(doc, window)
    return sum_over_words(doc, words, pagerank(words.graph, doc.topic_model.likeness(list(words.stems), doc.topics)))
