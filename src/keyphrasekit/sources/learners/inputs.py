"""What a learner gets, and what it gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from keyphrasekit.runtime.interface import Floats, Vector
from keyphrasekit.sources.learners.clusters import Clusters, cluster
from keyphrasekit.sources.spans.model import EncodedDocument, Layer, SpanModel
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.keys import Key
from keyphrasekit.text.phrases import Phrase

DEPTH = 20  # how many of a learner's phrases count in the vote


class Topics(Protocol):
    """What the learners need of a topic model."""

    def infer(self, analysis: Analysis) -> Vector: ...

    def likeness(self, stems: Sequence[Key], topics: Vector) -> Vector: ...


class TextInput:
    """A document, for the learners that need no model."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    @cached_property
    def clusters(self) -> Clusters:
        """The noun phrases, grouped by the stems that they share."""
        return cluster(self.analysis.words, self.analysis.nouns)


class LearnerInput(TextInput):
    """A document and what models make of it, each worked out once, on first use.

    The word vectors are those of the first encoder, in its `vector_layer`. SIFRank's may be `centred` on their mean.
    """

    def __init__(
        self,
        analysis: Analysis,
        encoders: Mapping[str, SpanModel],
        topic_model: Topics | None,
        vector_layer: Layer = "last",
        centred: bool = True,
    ) -> None:
        super().__init__(analysis)
        self.topic_model = topic_model
        self._encoders = encoders
        self._vector_layer = vector_layer
        self._centred = centred
        self._encoded: dict[str, EncodedDocument] = {}

    @cached_property
    def topics(self) -> Vector:
        """The document's share of each LDA topic."""
        assert self.topic_model
        return self.topic_model.infer(self.analysis)

    @property
    def vectors(self) -> Floats:
        """Each word's contextual vector."""
        return self.encoded(next(iter(self._encoders))).word_vectors(self._vector_layer)

    @property
    def phrase_vectors(self) -> Floats:
        """Those to compare phrases by. In a trained last layer, all words that are no keyphrase point one way."""
        return self.vectors - self.vectors.mean(0) if self._centred else self.vectors

    @property
    def frequencies(self) -> Mapping[str, float]:
        """How common words are in the documents that the first encoder was trained on."""
        return next(iter(self._encoders.values())).corpus.frequencies

    def encoded(self, name: str) -> EncodedDocument:
        """The document as that encoder reads it."""
        if name not in self._encoded:
            self._encoded[name] = self._encoders[name](self.analysis)
        return self._encoded[name]


Learner = Callable[[LearnerInput], Scores]  # all that the ensemble knows of one


def best_first(analysis: Analysis, scores: Scores, end: int | None = DEPTH) -> Iterator[Phrase]:
    """A learner's best phrases, spelled as in the text. Of two that tie, the one that was scored first wins."""
    return filter(None, map(analysis.phrase, sorted(scores, key=scores.__getitem__, reverse=True)[:end]))
