"""The "keyphrase-generation" pipeline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

from keyphrasekit.pipelines.base import KeyphrasePipeline, Result
from keyphrasekit.pipelines.options import GenerationOptions
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.backends import Backend, choose_backend, load_backend
from keyphrasekit.runtime.devices import one_thread
from keyphrasekit.sources.beams.configuration import Search
from keyphrasekit.sources.beams.decoding import Prepared, decode, prepare, read_windows
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.beams.phrases import Beam, Reading, evidence_ranking, paper_ranking
from keyphrasekit.text.document import Document, Keyphrase, as_document

_FEW_BEAMS = 4  # for the fast preset of a generator without a ranker


class KeyphraseGenerationPipeline(KeyphrasePipeline):
    """Present and absent keyphrases from BART, a span model and a phrase bank. `docs/pipeline.md` lists the options."""

    model_class = KeyphraseGenerator
    options_class = GenerationOptions

    def __init__(
        self,
        model: KeyphraseGenerator,
        task: str = "keyphrase-generation",
        device: Any = None,
        dtype: Any = "auto",
        backend: str = "auto",
        **options: Any,
    ) -> None:
        super().__init__(model, task, device, options)
        self._settings, self.tokenizer = model.settings, model.tokenizer
        self._backend_name, self._dtype = choose_backend(model, backend, dtype), dtype
        self._ranker = Ranker.of(model)
        if self._uses_bart(self._options):
            _ = self._backend
        if ranker := self._ranker_for(self._options):
            ranker.load(exact=self._options.preset == "best")

    @cached_property
    def _backend(self) -> Backend:
        return load_backend(
            self.model, self._backend_name, self._ranker.bank.phrases if self._ranker else (), self._dtype
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}(model={str(self.model.folder)!r}, backend={self.backend!r})"

    @property
    def backend(self) -> str:
        """The back end in use: "ctranslate2" or "transformers"."""
        return self._backend_name

    def _stream(self, documents: Iterable[Document], options: GenerationOptions) -> Iterator[Result]:
        """The three steps below, with decoding running ahead of the other two."""
        decoded: Iterable[tuple[Prepared, list[list[Reading]]]] = (
            decode(self.model, self._backend, documents, *self._decoding(options))
            if self._uses_bart(options)
            else (
                (prepared, [[] for _ in prepared.sources]) for prepared in (prepare(self.model, d) for d in documents)
            )
        )
        for prepared, readings in decoded:
            yield prepared.analysis.document, prepared.english, self._select(prepared, readings, options)

    def _ranker_for(self, options: GenerationOptions) -> Ranker | None:
        return self._ranker if options.ranking == "auto" else None

    def _uses_bart(self, options: GenerationOptions) -> bool:
        return options.preset != "fast" or not self._ranker

    def _decoding(self, options: GenerationOptions) -> tuple[Search, int, bool]:
        """The search, the batch size, and whether the shortlist applies."""
        ranker, search = self._ranker_for(options), self._settings.search
        if ranker:
            most = max(search.num_beams, ranker.settings.num_beams) if options.preset == "best" else None
            return ranker.settings.search(search, options.num_beams or most), options.batch_size, True
        beams = min(_FEW_BEAMS, search.num_beams) if options.preset == "fast" else search.num_beams
        return replace(search, num_beams=options.num_beams or beams), options.batch_size, False

    def _select(self, prepared: Prepared, readings: list[list[Reading]], options: GenerationOptions) -> list[Keyphrase]:
        if ranker := self._ranker_for(options):
            with one_thread() if self._uses_bart(options) and self.backend == "ctranslate2" else nullcontext():
                candidates = ranker.rank(prepared, readings, exact=options.preset == "best")
            return options.apply(prepared.analysis, candidates, ranker.settings.cut, ranker.settings.absent_cut)
        if options.ranking == "paper":
            return options.apply(prepared.analysis, paper_ranking(readings), cut=0)
        return options.apply(prepared.analysis, evidence_ranking(readings, self._settings.evidence), self._settings.cut)

    # transformers' step-by-step interface, for one document and the options given at construction.

    def preprocess(self, document: Any) -> dict[str, Any]:
        """Analyse a document and cut it into windows."""
        return prepare(self.model, as_document(document, "the document"))._asdict()

    def _forward(self, model_inputs: dict[str, Any]) -> dict[str, Any]:
        prepared = Prepared(**model_inputs)
        if not self._uses_bart(self._options):
            return {"prepared": prepared, "beams": [[] for _ in prepared.sources]}
        beams = self._backend.decode(prepared.sources, *self._decoding(self._options))
        return {"prepared": prepared, "beams": list(beams)}

    def postprocess(self, model_outputs: dict[str, Any]) -> list[Keyphrase]:
        """Rank the candidates, and select."""
        prepared: Prepared = model_outputs["prepared"]
        beams: list[list[Beam]] = model_outputs["beams"]
        return self._select(prepared, read_windows(self.model, prepared, beams), self._options)
