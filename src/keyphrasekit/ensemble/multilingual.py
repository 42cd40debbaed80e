"""The ensemble for languages other than English. It serves both methods, since nothing generates in them."""

import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from keyphrasekit.ensemble.diagnosis import Profile
from keyphrasekit.ensemble.extraction import Extraction
from keyphrasekit.errors import InputError
from keyphrasekit.ranking.options import ExtractionOptions, Options
from keyphrasekit.ranking.selection import Ranking
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MULTILINGUAL, MeanEmbedder, multilingual_embedder
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.sources.spans.model import SETTINGS_FILE, HeadSettings
from keyphrasekit.store.config import read_config
from keyphrasekit.store.files import fetch, shipped_model
from keyphrasekit.text.analysis import Analysis

FOLDER = "models/multilingual"
_WITHOUT_ENCODER = {"lexical": 4, "yake": 1, "positionrank": 1, "multipartiterank": 1}  # each learner's weight


def is_multilingual(folder: Path) -> bool:
    """Whether a folder holds an ensemble whose heads have learned any language but English."""
    files = folder.glob(f"encoders/*/{SETTINGS_FILE}")
    return any(read_config(HeadSettings, file).languages != ("en",) for file in files)


class Multilingual(Extraction):
    """It takes the options of either method. Those that only a generator has are passed over."""

    def load(self, options: Options) -> None:
        super().load(_for_extraction(options))

    def takes_sections(self, options: Options) -> bool:
        """It goes much by counts, which sections would lose."""
        return False

    def rank(self, analyses: Iterable[Analysis], options: Options, threads: int) -> Iterator[Ranking]:
        """For "generate", `explain` gives the keys that it has in English."""
        rankings = super().rank(analyses, _for_extraction(options), threads)
        if not options.explain or isinstance(options, ExtractionOptions):
            return rankings
        return (
            ranking._replace(phrases=({**phrase, "sources": ["ensemble"], "beams": []} for phrase in ranking.phrases))
            for ranking in rankings
        )


class _WithoutEncoder(Multilingual):
    """A vote of learners that need no download, whatever the strategy."""

    def load(self, options: Options) -> None:
        _ = self.weigher, self.learner_set

    def _weights(self, doc: LearnerInput, strategy: str) -> Vector:
        weights = np.array([_WITHOUT_ENCODER.get(name, 0) for name in self.learners], float)
        return np.asarray(weights / weights.sum())

    def _strategy(self, options: ExtractionOptions) -> str:
        return "weighted"

    def _profile(self, doc: LearnerInput) -> Profile:
        raise InputError(f"a diagnosis outside English needs {MULTILINGUAL[0]}, which could not be downloaded")


class OtherLanguages:
    """The shipped ensemble and the embedder for other languages. Their one base model downloads on first need."""

    def __init__(self, runtime: Runtime, **hub: Any) -> None:
        self._runtime = runtime
        self._hub = hub
        self._models: dict[tuple[bool, str], Multilingual] = {}
        self._lock = threading.Lock()

    def model(self, options: Options) -> Multilingual:
        """The ensemble, with the parts that the options need. The fast preset needs no base model."""
        key = (options.preset == "fast" or self._base() is not None, options.precision)
        if key not in self._models:
            runtime = replace(self._runtime, precision=options.precision)
            self._models[key] = (Multilingual if key[0] else _WithoutEncoder)(
                shipped_model(FOLDER), runtime, **self._hub
            )
        self._models[key].load(options)
        return self._models[key]

    def embedder(self) -> MeanEmbedder | None:
        """For phrases and a thesaurus's labels, or None offline."""
        base = self._base()
        return multilingual_embedder(base) if base else None

    def _base(self) -> Path | None:
        with self._lock:
            return self._downloaded

    @cached_property
    def _downloaded(self) -> Path | None:
        try:
            return fetch(*MULTILINGUAL, **self._hub)
        except InputError as error:
            warnings.warn(
                f"text that is not English gets poorer phrases, from learners that need no encoder: {error}",
                stacklevel=1,
            )
            return None


def _for_extraction(options: Options) -> ExtractionOptions:
    return options if isinstance(options, ExtractionOptions) else ExtractionOptions(preset=options.preset)
