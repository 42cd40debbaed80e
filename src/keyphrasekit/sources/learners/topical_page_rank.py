"""TopicalPageRank."""

from keyphrasekit.sources.learners.graphs import cooccurrence, pagerank, sum_over_words
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.text.candidates import Scores


def topical_page_rank(doc: LearnerInput, window: int = 10) -> Scores:
    """SingleRank that restarts at words whose LDA topics are like the document's (Sterckx et al., 2015)."""
    words = cooccurrence(doc, window)
    assert doc.topic_model
    return sum_over_words(doc, words, pagerank(words.graph, doc.topic_model.likeness(list(words.stems), doc.topics)))
