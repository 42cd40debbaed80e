"""The "keyphrase-generation" pipeline."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import Pipeline

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.generation.backends import load_backend
from keyphrasekit.generation.beams import Beam, Reading, evidence_ranking, paper_ranking
from keyphrasekit.generation.configuration import Search
from keyphrasekit.generation.decoding import Prepared, decode, prepare, read_windows
from keyphrasekit.generation.modeling import KeyphraseGenerator
from keyphrasekit.pipelines.inputs import read_inputs
from keyphrasekit.pipelines.options import Options, read_options
from keyphrasekit.text.document import Document, Keyphrase, as_document


class KeyphraseGenerationPipeline(Pipeline):
    """Present and absent keyphrases from BART. `docs/pipeline.md` lists the options.

    One document gives a list of keyphrases. A list, tuple or Series gives a list of lists, and any other
    iterable gives an iterator.
    """

    # The generator brings its own tokenizer, and transformers must not look for anything else.
    _load_tokenizer = _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(
        self,
        model: KeyphraseGenerator,
        task: str = "keyphrase-generation",
        device: Any = None,
        dtype: Any = "auto",
        backend: str = "auto",
        **options: Any,
    ) -> None:
        if not isinstance(model, KeyphraseGenerator):
            raise TypeError(f"model must be a keyphrase generator's folder or Hub id, not {type(model).__name__}")
        if dtype not in ("auto", None):
            raise InputError("dtype cannot be set: backend='ctranslate2' is int8, and 'transformers' is float32")
        self._given = read_options(options)
        self._options = Options(**self._given)
        self._settings = model.settings
        tokenizer = model.tokenizer
        try:
            super().__init__(model, tokenizer, task=task, device=device)
            torch.empty(0, device=self.device)
        except (AssertionError, ImportError, RuntimeError) as error:  # torch raises each for a device that it lacks
            raise InputError(f"device {device!r} cannot be used: {first_line(error)}") from error
        self._backend = load_backend(model, backend)

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """The keyphrases of one document or of many. Options given here override those given at construction."""
        chosen = Options(**self._given | read_options(options))
        shape, documents = read_inputs(inputs, chosen.max_chars)
        results = self._stream(documents, chosen)
        if shape == "stream":
            return results
        lists = list(results)
        return lists if shape == "list" else lists[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}(model={str(self.model.folder)!r}, backend={self.backend!r})"

    @property
    def backend(self) -> str:
        """The back end in use: "ctranslate2" or "transformers"."""
        return self._backend.name

    def save_pretrained(self, save_directory: str | Path) -> None:
        """Write a folder that `pipeline("keyphrase-generation", model=folder)` opens."""
        self.model.save_pretrained(save_directory)

    def _stream(self, documents: Iterable[Document], options: Options) -> Iterator[list[Keyphrase]]:
        """The three steps below, with decoding running ahead of the other two."""
        warned = False
        decoded = decode(self.model, self._backend, documents, self._search(options), options.batch_size)
        for position, (prepared, readings) in enumerate(decoded):
            if not prepared.english and not warned:
                warned = True
                name = position if prepared.analysis.document.id is None else prepared.analysis.document.id
                warnings.warn(
                    f"document {name} does not look like English, and the shipped models are English: "
                    "such documents get only phrases from their own text",
                    stacklevel=3,
                )
            yield self._select(prepared, readings, options)

    def _search(self, options: Options) -> Search:
        return replace(self._settings.search, num_beams=options.num_beams or self._settings.search.num_beams)

    def _select(self, prepared: Prepared, readings: list[list[Reading]], options: Options) -> list[Keyphrase]:
        if options.ranking == "paper":
            return options.apply(prepared.analysis, paper_ranking(readings), cut=0)
        return options.apply(prepared.analysis, evidence_ranking(readings, self._settings.evidence), self._settings.cut)

    # transformers' step-by-step interface, for one document and the options given at construction.

    def _sanitize_parameters(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {}, {}

    def preprocess(self, document: Any) -> dict[str, Any]:
        """Analyse a document and cut it into windows."""
        return prepare(self.model, as_document(document, "the document"))._asdict()

    def forward(self, model_inputs: dict[str, Any]) -> dict[str, Any]:
        """Decode the windows. The back end sees to devices, so transformers' tensor handling is left out."""
        return self._forward(model_inputs)

    def _forward(self, model_inputs: dict[str, Any]) -> dict[str, Any]:
        prepared = Prepared(**model_inputs)
        beams = self._backend.decode(prepared.sources, self._search(self._options), self._options.batch_size)
        return {"prepared": prepared, "beams": list(beams)}

    def postprocess(self, model_outputs: dict[str, Any]) -> list[Keyphrase]:
        """Rank and select the beams' phrases."""
        prepared: Prepared = model_outputs["prepared"]
        beams: list[list[Beam]] = model_outputs["beams"]
        return self._select(prepared, read_windows(self.model, prepared, beams), self._options)
