"""A saved ranker: the span model, the bank and the network that joins them with the beams. Parts load on first use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.ranking.configuration import FOLDER, RankerConfig
from keyphrasekit.ranking.evidence import Row, describe
from keyphrasekit.ranking.network import Network
from keyphrasekit.ranking.pool import Candidate, Pool
from keyphrasekit.ranking.reading import Text
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.runtime.devices import one_blas_thread
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.sources.bank import Bank, Floats
from keyphrasekit.sources.beams.decoding import Prepared
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.beams.phrases import Reading
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.store.files import fetch
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.text.identity import fingerprint
from keyphrasekit.training.encoder.modeling import HeadedEncoder

_NETWORK_FILE = "network.safetensors"
_PASSAGE = 300  # words; a longer text is embedded passage by passage


class Dossier(NamedTuple):
    """A document's candidates, the evidence on each, and how familiar its words are to the bank."""

    candidates: list[Candidate]
    rows: list[Row]
    familiarity: float

    def only(self, *sources: str) -> Dossier:
        """What it would be without the other sources."""
        kept = [n for n, candidate in enumerate(self.candidates) if candidate.sources.intersection(sources)]
        rows = [{k: v for k, v in self.rows[n].items() if k.startswith(("text", *sources))} for n in kept]
        return Dossier([self.candidates[n] for n in kept], rows, self.familiarity)


class Ranker:
    """`hub` may hold the Hub client's `token` and `cache_dir`, for the base models."""

    def __init__(self, folder: Path, device: Any = "cpu", **hub: Any) -> None:
        self.folder, self._device, self._hub = folder, device, hub
        self.settings = RankerConfig.read(folder)
        self.spans = Encoder(folder / "spans", device, **hub)

    @classmethod
    def of(cls, generator: KeyphraseGenerator) -> Ranker | None:
        """The generator's ranker, if it has one."""
        folder = generator.folder / FOLDER
        return cls(folder, generator.device, **generator.hub) if folder.is_dir() else None

    @cached_property
    def bank(self) -> Bank:
        """The known keyphrases."""
        return Bank.load(self.folder)

    @cached_property
    def embedder(self) -> MeanEmbedder:
        """What made the bank's embeddings."""
        return MeanEmbedder(self._embedder_folder(), self._device)

    @cached_property
    def _quick_embedder(self) -> MeanEmbedder:
        return MeanEmbedder(self._embedder_folder(), self._device, int8=True)

    @cached_property
    def network(self) -> Network:
        """What weighs the evidence."""
        try:
            weights = load_file(self.folder / _NETWORK_FILE)
        except (OSError, SafetensorError) as error:
            raise InputError(f"{self.folder} is incomplete or damaged: {first_line(error)}") from error
        return Network(self.settings.features, {name: weight.astype(np.float32) for name, weight in weights.items()})

    @cached_property
    def seen(self) -> CorpusRecord:
        """The labelled documents behind any of its parts."""
        return CorpusRecord.load(self.folder)

    def remember(self, documents: Iterable[Document], earlier: CorpusRecord) -> None:
        """Save a hash of each, so that none is later taken for a new document."""
        self.seen = CorpusRecord({}, sorted({*earlier.documents, *map(fingerprint, documents)}))
        self.seen.save(self.folder)

    def load(self, exact: bool) -> None:
        """Open every part, so that a download or a damaged file shows now."""
        _ = self.bank, self.network, self._models(exact)

    def update(self, settings: RankerConfig, network: Network) -> None:
        """Save the result of a fit."""
        self.settings, self.network = settings, network
        settings.write(self.folder)
        save_file({k: weight.astype(np.float16) for k, weight in network.weights.items()}, self.folder / _NETWORK_FILE)

    @one_blas_thread()
    def rank(self, prepared: Prepared, windows: Sequence[Sequence[Reading]], exact: bool = False) -> list[Keyphrase]:
        """A document's candidates, best first."""
        return ranked(self.examine(prepared, windows, exact), self.network, self.settings.least_familiarity)

    @one_blas_thread()
    def examine(self, prepared: Prepared, windows: Sequence[Sequence[Reading]], exact: bool = False) -> Dossier:
        """Gather the candidates and the evidence. With `exact`, the encoders do not run in int8."""
        if not prepared.sources:
            return Dossier([], [], 0)
        text, (model, embedder) = Text(prepared.analysis), self._models(exact)
        heads = model.read(model.make_windows(text.analysis, text.words, text.ngrams), len(text.ngrams)).scores
        pool = Pool(text, windows, heads, self.bank, _embed(embedder, text.analysis.words))
        found = pool.gather(suggest=prepared.english)
        return Dossier(list(found.values()), describe(pool, found), self.bank.familiarity(text.terms))

    def _models(self, exact: bool) -> tuple[HeadedEncoder, MeanEmbedder]:
        return (self.spans.model, self.embedder) if exact else (self.spans.quick.model, self._quick_embedder)

    def _embedder_folder(self) -> Path:
        name, revision = self.settings.embedder["name"], self.settings.embedder["revision"]
        if not revision and not (self.folder / "embedder").is_dir():
            raise InputError(f"{self.folder} is incomplete: its embedder is missing")
        return fetch(str(name), revision, **self._hub) if revision else self.folder / "embedder"


def ranked(dossier: Dossier, network: Network, least_familiarity: float) -> list[Keyphrase]:
    """The tidy list of the candidates. A text far from the bank's subjects gets none of its phrases as absent ones."""
    far = dossier.familiarity < least_familiarity
    phrases = [
        Keyphrase(keyphrase=c.phrase.text, score=round(score, 6), present=bool(c.phrase.spans), spans=c.phrase.spans)
        for c, score in zip(dossier.candidates, network(dossier.rows).tolist(), strict=True)
        if c.phrase.spans or not far or c.entry is None
    ]
    return list(tidy(sorted(phrases, key=lambda phrase: -phrase["score"])))


def _embed(embedder: MeanEmbedder, words: Sequence[str]) -> Floats:
    size = -(-len(words) // max(1, len(words) // _PASSAGE))
    total = embedder([" ".join(words[n : n + size]) for n in range(0, len(words), size)]).sum(0)
    vector: Floats = total / np.linalg.norm(total)
    return vector
