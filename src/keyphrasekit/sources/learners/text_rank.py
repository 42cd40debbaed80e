"""TextRank."""

from keyphrasekit.sources.learners.graphs import cooccurrence, pagerank, sum_over_words
from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores


def text_rank(doc: TextInput, window: int = 2) -> Scores:
    """PageRank over adjacent words: one with many different neighbours is central (Mihalcea and Tarau, 2004)."""
    words = cooccurrence(doc, window, weighted=False)
    return sum_over_words(doc, words, pagerank(words.graph))
