"""One document as the learners see it. Whatever two of them need is computed once, on first use."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.sources.learners.clusters import Clusters, cluster
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Candidates, Scores, ngram_candidates, noun_candidates
from keyphrasekit.text.document import Span
from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.parts_of_speech import tag
from keyphrasekit.text.presence import Key
from keyphrasekit.text.words import Word, read_words
from keyphrasekit.training.encoder.modeling import Encoded

DEPTH = 20  # how many phrases a learner ranks


class Context:
    """The first of `encoders` also gives the word vectors of SIFRank and of the search for neighbours."""

    def __init__(self, analysis: Analysis, encoders: Mapping[str, Encoder], topic_model: TopicModel) -> None:
        self.analysis, self.encoders, self.topic_model = analysis, encoders, topic_model
        self._encoded: dict[str, Encoded] = {}
        self._spellings: dict[Key, str] = {}
        self.spans: dict[str, list[Span]] = {}  # of every phrase that a learner has ranked

    @cached_property
    def words(self) -> list[Word]:
        """Every token."""
        return read_words(self.analysis)

    @cached_property
    def ngrams(self) -> Candidates:
        """The candidates of YAKE and the heads."""
        return ngram_candidates(self.words)

    @cached_property
    def nouns(self) -> Candidates:
        """The candidates of the other learners."""
        return noun_candidates(self.words, self._tags)

    @cached_property
    def topical(self) -> list[int]:
        """The places of the nouns and adjectives."""
        inside = {n for mentions in self.nouns.values() for mention in mentions for n in range(*mention)}
        return [n for n, tag in enumerate(self._tags) if tag == "JJ" or tag.startswith("NN") or n in inside]

    @cached_property
    def clusters(self) -> Clusters:
        """The noun phrases, grouped by the stems that they share."""
        return cluster(self.words, self.nouns)

    @cached_property
    def topics(self) -> NDArray[np.float64]:
        """The document's share of each LDA topic."""
        return self.topic_model.infer(self.analysis)

    @property
    def vectors(self) -> NDArray[np.float32]:
        """Each word's contextual vector."""
        return self.encoded(next(iter(self.encoders))).words

    @property
    def frequencies(self) -> Mapping[str, float]:
        """How common words are in the documents that the first encoder was trained on."""
        return next(iter(self.encoders.values())).corpus.frequencies

    def encoded(self, name: str) -> Encoded:
        """The one pass of that encoder and all its heads."""
        if name not in self._encoded:
            model = self.encoders[name].model
            self._encoded[name] = model.read(
                model.make_windows(self.analysis, self.words, self.ngrams), len(self.ngrams)
            )
        return self._encoded[name]

    def rank(self, scores: Scores) -> list[str]:
        """The best phrases, spelled as in the text. Of two that tie, the one that was scored first wins."""
        return [phrase for key in heapq.nlargest(DEPTH, scores, scores.__getitem__) if (phrase := self.spell(key))]

    def ground(self, phrases: Iterable[str]) -> list[str]:
        """Those of an outside learner's phrases that stand in the text, spelled as `rank` spells them."""
        keys = (self.analysis.product.key(p) for p in phrases if p.strip() and not has_function_edge(p.split()))
        return list(dict.fromkeys(filter(None, map(self.spell, keys))))[:DEPTH]

    @cached_property
    def _tags(self) -> list[str]:
        return [label for sentence in self.analysis.sentences for label in tag(sentence.tokens)]

    def spell(self, key: Key) -> str:
        """A candidate as the text spells it, or nothing if it has no whole mention."""
        if key not in self._spellings:
            spans = self.analysis.product.find_key(key)
            self._spellings[key] = self.analysis.spelling(spans) if spans else ""
            self.spans[self._spellings[key]] = spans
        return self._spellings[key]


Learner = Callable[[Context], list[str]]  # all that the ensemble knows of one: a document in, phrases out, best first
