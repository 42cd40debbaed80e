"""A saved ranker: the span model, the bank, and the network that joins them with any beams."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.ranking.features import Features
from keyphrasekit.ranking.network import NETWORK_FILE, Network
from keyphrasekit.ranking.pool import SOURCES, Pool
from keyphrasekit.ranking.whole_phrases import whole_phrase
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MeanEmbedder, unit
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.bank import Bank
from keyphrasekit.sources.beams.votes import Beam
from keyphrasekit.sources.spans.model import EncodedDocument, SpanModel
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import span_folder
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase

_PASSAGE = 300  # words; the embedder reads a longer text passage by passage


class Ranker:
    """Parts load on first use. `hub` may hold the Hub client's `token` and `cache_dir`, for the base models."""

    def __init__(self, folder: Path, runtime: Runtime, **hub: Any) -> None:
        self.folder = folder
        self.settings = RankerConfig.read(folder)
        self.spans = SpanModel(span_folder(folder), runtime, **hub)
        self.runtime = runtime
        self._hub = hub

    @cached_property
    def bank(self) -> Bank:
        """The known keyphrases."""
        return Bank.load(self.folder)

    @cached_property
    def embedder(self) -> MeanEmbedder:
        """What made the bank's embeddings."""
        revision = self.settings.embedder["revision"]
        name = str(self.settings.embedder["name"])
        folder = fetch(name, revision, **self._hub) if revision else self.folder / "embedder"
        return MeanEmbedder(Weights(folder), self.runtime)

    @cached_property
    def network(self) -> Network:
        """What weighs the features."""
        return Network.load(self.folder / NETWORK_FILE, self.settings.features)

    def load(self) -> None:
        """Open every part, so that a download or a damaged file shows now."""
        _ = self.bank, self.network, self.settings.document_vector == "embedder" and self.embedder
        self.spans.load()

    def features(
        self, analysis: Analysis, windows: Sequence[Sequence[Beam]] = (), suggested: Sequence[Sequence[Beam]] = ()
    ) -> Features:
        """A document's candidates and their features, given each window's beams: of lists, and of absent phrases."""
        if not any(word.content and word.letters for word in analysis.words):
            return Features(analysis, [], [], 0)
        encoded = self.spans(analysis)
        heads: dict[str, Floats] = {head: encoded.scores(head) for head in self.spans.settings.heads}
        windows = windows or [[] for _ in encoded.windows]
        absent = [beam for beams in suggested for beam in beams]
        vector = self.document_vector(analysis, encoded)
        return Features.of(Pool(analysis, windows, absent, heads, self.bank, vector, self.settings.noun_phrases))

    def document_vector(self, analysis: Analysis, encoded: EncodedDocument | None = None) -> Floats:
        """The unit vector that searches the bank."""
        if self.settings.document_vector == "spans":
            return (encoded or self.spans(analysis)).projected()
        words = analysis.plain_words or [""]
        size = -(-len(words) // max(1, len(words) // _PASSAGE))
        return unit(self.embedder([" ".join(words[n : n + size]) for n in range(0, len(words), size)]).sum(0))

    def rank(self, features: Features, explain: bool = False) -> list[Keyphrase]:
        """The candidates with their probabilities, best first. With `explain`, each names its sources."""
        unfamiliar = features.familiarity < self.settings.least_familiarity
        phrases = []
        for candidate, score in zip(features.candidates, self.network(features.rows).tolist(), strict=True):
            is_guess = unfamiliar and not candidate.phrase.spans and candidate.entry is not None
            if not is_guess and (phrase := whole_phrase(candidate.phrase, features.analysis)):
                phrases.append(phrase.scored(score))
                if explain:
                    phrases[-1]["sources"] = [source for source in SOURCES if source in candidate.sources]
        return sorted(phrases, key=lambda phrase: -phrase["score"])
