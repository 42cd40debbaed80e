"""A trained encoder with its heads, in use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import safe_open

from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import unit
from keyphrasekit.runtime.interface import Encode, Floats
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.heads import HEADS, Layers, linear
from keyphrasekit.sources.spans.windows import WindowMaker
from keyphrasekit.store.config import read_config, reading
from keyphrasekit.text.analysis import Analysis

WEIGHTS_FILE = "model.safetensors"
SETTINGS_FILE = "heads.json"
HeadName = Literal["span", "tag", "chunk", "rank", "joint"]
Layer = Literal["last", "middle"]


@dataclass(frozen=True)
class HeadSettings:
    """With a `base_revision`, a saved folder holds only the weights that were trained, and the base has the rest.

    With `projection`, it also maps a document's mean state to the base model's embeddings of its keyphrases.
    With `skips_spaces`, a piece that only marks a word's start is left out, or it would stand for the word.
    """

    base_model: str
    base_revision: str | None
    heads: list[HeadName]
    width: int
    max_tokens: int
    projection: bool = False
    skips_spaces: bool = False
    languages: tuple[str, ...] = ("en",)  # that it has learned from


class SpanModel:
    """Parts load on first use. `hub` may hold the Hub client's `token` and `cache_dir`, for the base model."""

    def __init__(self, folder: Path, runtime: Runtime, **hub: Any) -> None:
        self.folder = folder
        self.settings = read_config(HeadSettings, folder / SETTINGS_FILE)
        revision = self.settings.base_revision
        self.weights = Weights(folder, (self.settings.base_model, revision) if revision else None, hub)
        self.runtime = runtime
        self._encoders: dict[int | None, Encode] = {}

    def __call__(self, analysis: Analysis) -> "EncodedDocument":
        """A document as this model reads it."""
        return EncodedDocument(self, analysis)

    @cached_property
    def corpus(self) -> CorpusRecord:
        """What it was trained on."""
        return CorpusRecord.load(self.folder)

    @cached_property
    def make_windows(self) -> WindowMaker:
        """Cuts a document into what one pass reads."""
        settings = self.settings
        first, separator, unknown = map(self.weights.special_id, ("cls", "sep", "unk"))
        tokenizer = self.weights.tokenizer
        return WindowMaker(tokenizer, first, separator, unknown, settings.max_tokens, settings.skips_spaces)

    @cached_property
    def layers(self) -> dict[str, Layers]:
        """The weights of each head, and of the projection if there is one."""
        prefixes: dict[str, str] = {head: f"heads.{head}." for head in self.settings.heads}
        prefixes |= {"projection": "projection"} if self.settings.projection else {}
        layers: dict[str, Layers] = {}
        with reading(self.folder / WEIGHTS_FILE) as path, safe_open(path, "np") as file:
            for part, prefix in prefixes.items():
                names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
                if not names:
                    raise ValueError(f"it has no weights for {part}")
                layers[part] = {n.removeprefix(f"heads.{part}."): file.get_tensor(n).astype(np.float32) for n in names}
        return layers

    def encoder(self, layer: Layer = "last") -> Encode:
        """The encoder up to that layer."""
        layers = self.layer_count(layer)
        if layers not in self._encoders:
            self._encoders[layers] = self.runtime.encoder(self.weights, layers)
        return self._encoders[layers]

    def layer_count(self, layer: Layer) -> int | None:
        """How many layers run up to that one, or None for all."""
        total: int = self.weights.config.get("num_hidden_layers") or self.weights.config["n_layers"]
        return (total + 1) // 2 if layer == "middle" and total > 1 else None

    def load(self) -> None:
        """Open every part, so that a download or a damaged file shows now."""
        _ = self.layers, self.make_windows, self.encoder()


class EncodedDocument:
    """Each window has one pass of its own, so no padding can sway it. Whatever asks for the states shares that pass."""

    def __init__(self, model: SpanModel, analysis: Analysis) -> None:
        self._model = model
        self.settings = model.settings
        self._ngram_count = len(analysis.ngrams)
        self.windows = model.make_windows(analysis)
        self._states: dict[int | None, list[Floats]] = {}
        self._scores: dict[str, Floats] = {}

    def scores(self, head: str) -> Floats:
        """The best score among the mentions of each of the document's n-grams, or minus infinity."""
        if head in self._scores:
            return self._scores[head]
        best = self._scores[head] = np.full(self._ngram_count, -np.inf, np.float32)
        for window, states in zip(self.windows, self._run("last"), strict=True):
            scores = HEADS[head](self._model.layers[head], states[window.first_pieces], window)
            np.maximum.at(best, window.phrases, scores)
        return best

    def word_vectors(self, layer: Layer) -> Floats:
        """Each word's state in that layer."""
        rows = [states[window.first_pieces] for window, states in zip(self.windows, self._run(layer), strict=True)]
        return np.concatenate(rows) if rows else self._model.encoder(layer)([[0]])[0, :0]

    def projected(self) -> Floats:
        """A unit vector that points towards the base model's embeddings of the document's keyphrases."""
        means = np.array([states.mean(0) for states in self._run("last")])
        return unit(unit(linear(self._model.layers["projection"], "projection", means)).sum(0))

    def _run(self, layer: Layer) -> list[Floats]:
        count = self._model.layer_count(layer)
        if count not in self._states:
            self._states[count] = [self._model.encoder(layer)([window.ids.tolist()])[0] for window in self.windows]
        return self._states[count]
