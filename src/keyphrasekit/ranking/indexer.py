"""A model that `adapt --vocabulary` wrote: a vocabulary, a library's habits, and a network that joins them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from keyphrasekit.errors import InputError
from keyphrasekit.ranking.entries import EntryEvidence
from keyphrasekit.ranking.network import NETWORK_FILE, Network
from keyphrasekit.ranking.options import Options
from keyphrasekit.ranking.selection import Ranking
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import OPENING_TOKENS, MeanEmbedder
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.vocabulary.habits import Habits
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_config, read_json, reading
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import VOCABULARY_FILE
from keyphrasekit.store.migrations import VERSIONS
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.vocabulary import Entry, Vocabulary

MODEL_TYPE = "keyphrase-indexer"
LABELS_FILE = "labels.safetensors"
_NOT_FOR_INDEXERS = {"vocabulary": None, "style": "keywords", "num_beams": None, "ranking": "auto", "strategy": None}


@dataclass(frozen=True)
class IndexerConfig:
    """`base_models` names the `embedder`, which is in the folder if it has no revision."""

    base_models: dict[str, dict[str, str | None]]
    features: list[str]
    cut: float
    model_type: str = MODEL_TYPE
    format_version: int = VERSIONS["indexer"]

    def write(self, folder: Path) -> None:
        """Write `config.json`."""
        write_text(folder / "config.json", json.dumps(asdict(self), indent=1) + "\n")


def indexer_evidence(
    vocabulary: Vocabulary, labels: Floats, habits: Habits, analysis: Analysis, vector: Floats
) -> EntryEvidence:
    """What the text, the meaning and the habits say. `labels` embed the entries, and `vector` the document."""
    evidence = EntryEvidence(vocabulary, analysis)
    evidence.add_meaning(labels @ vector)
    evidence.add_broader(evidence.feature("mentions"))
    evidence.add(habits.features(analysis.terms, vector, evidence.places))
    return evidence


class Indexer:
    """Parts load on first use. `hub` may hold the Hub client's `token` and `cache_dir`, for the embedder."""

    def __init__(self, folder: Path, runtime: Runtime, **hub: Any) -> None:
        self.folder = folder
        self.runtime = runtime
        self.settings = read_config(IndexerConfig, folder / "config.json", "indexer")
        self._hub = hub

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The entries that it gives."""
        with reading(self.folder / VOCABULARY_FILE) as path:
            return Vocabulary([Entry(*map(_as_tuples, fields)) for fields in read_json(path)])

    @cached_property
    def habits(self) -> Habits:
        """How the library has indexed."""
        return Habits.load(self.folder)

    @property
    def uses(self) -> dict[str, int]:
        """How many of the library's records have each subject."""
        return dict(zip(self.habits.bank.phrases, self.habits.bank.counts[:, 0].tolist(), strict=True))

    def load(self, options: Options) -> None:
        """Open every part, so that a download or a damaged file shows now."""
        for name, default in _NOT_FOR_INDEXERS.items():
            if getattr(options, name, default) != default:
                raise InputError(f"{name} does not apply to this model, which gives the subjects of its own vocabulary")
        _ = self.vocabulary.index, self.habits, self._labels, self._network, self._embedder

    def takes_sections(self, options: Options) -> bool:
        """A document's subjects are those of the whole."""
        return False

    def rank(self, analyses: Iterable[Analysis], options: Options, threads: int) -> Iterator[Ranking]:
        """Each document's subjects, with their probabilities."""
        return ordered_map(partial(self._rank, explain=options.explain), analyses, threads)

    def evidence(self, analysis: Analysis) -> EntryEvidence:
        """A document's candidates, with what the network reads."""
        [vector] = self._embedder([analysis.document.opening])
        return indexer_evidence(self.vocabulary, self._labels, self.habits, analysis, vector)

    def _rank(self, analysis: Analysis, explain: bool) -> Ranking:
        cut = self.settings.cut
        if not any(word.letters for word in analysis.words):
            return Ranking(analysis, [], cut, cut, untouched=True)
        evidence = self.evidence(analysis)
        scores = self._network.of_matrix(evidence.matrix(self.settings.features))
        results = evidence.results(dict(zip(evidence.places, scores.tolist(), strict=True)), explain)
        cut = min([cut, *(result["score"] for result in results[:1])])
        return Ranking(analysis, results, cut, cut, untouched=True)

    @cached_property
    def _labels(self) -> Floats:
        with reading(self.folder / LABELS_FILE) as path:
            return np.asarray(load_file(path)["embeddings"].reshape(len(self.vocabulary.entries), -1), np.float32)

    @cached_property
    def _network(self) -> Network:
        return Network.load(self.folder / NETWORK_FILE, self.settings.features)

    @cached_property
    def _embedder(self) -> MeanEmbedder:
        base = self.settings.base_models["embedder"]
        folder = (
            fetch(str(base["name"]), base["revision"], **self._hub) if base["revision"] else self.folder / "embedder"
        )
        return MeanEmbedder(Weights(folder), self.runtime, OPENING_TOKENS)


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
