"""Fit LDA topics with gensim."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel

from keyphrasekit.ensemble.topics import TopicModel, topic_terms
from keyphrasekit.errors import InputError
from keyphrasekit.text.analysis import Analysis

_MAX_TERMS = 10_000
_SHOWN_WORDS = 10
_MAX_WORDS = 200  # of one document, or a few long ones would take most topics


def fit_topics(documents: Iterable[Analysis], topics: int, seed: int) -> TopicModel:
    """Learn that many topics."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    texts = []
    for analysis in documents:
        pairs = topic_terms(analysis)[:_MAX_WORDS]
        texts.append([term for term, _ in pairs])
        for term, word in pairs:
            spellings[term][word] += 1
    dictionary = Dictionary(texts)
    dictionary.filter_extremes(no_below=3, no_above=0.5, keep_n=_MAX_TERMS)
    if not dictionary:
        raise InputError("no topics can be found: no word is in three or more documents and in at most half")
    corpus = [dictionary.doc2bow(text) for text in texts]
    # One update for each whole pass. Updates by chunk leave most documents of a small corpus in a few topics.
    schedule = {"update_every": 0, "passes": 25, "iterations": 25, "eval_every": None}
    lda = LdaModel(corpus, topics, dictionary, eta=0.1, random_state=seed, **schedule)
    matrix = lda.state.get_lambda().astype(np.float32)
    terms = [dictionary[n] for n in range(len(dictionary))]
    shares = matrix / matrix.sum(1, keepdims=True)
    telling = np.argsort(-shares * np.log(shares / shares.mean(0)), axis=1)[:, :_SHOWN_WORDS]
    return TopicModel(matrix, terms, [[spellings[terms[n]].most_common(1)[0][0] for n in row] for row in telling])
