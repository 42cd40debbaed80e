"""SingleRank."""

from keyphrasekit.sources.learners.graphs import cooccurrence, pagerank, sum_over_words
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def single_rank(doc: TextInput, window: int = 10) -> Scores:
    """TextRank with a wider window, where an edge counts as often as its words meet (Wan and Xiao, 2008)."""
    words = cooccurrence(doc, window)
    return sum_over_words(doc, words, pagerank(words.graph))
