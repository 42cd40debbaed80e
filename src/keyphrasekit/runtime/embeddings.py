"""Sentence embeddings from a plain encoder, or from any sentence-transformers model."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from keyphrasekit.errors import needing_extras
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.store.files import fetch

Embed = Callable[[Sequence[str]], Floats]
MINILM = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MULTILINGUAL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
OPENING_TOKENS = 128  # of a document, which show its subjects
_BATCH_TOKENS = 2_048


def load_embedder(name: str) -> Embed:
    """A function from texts to one vector each, from any sentence-transformers folder or Hub id."""
    with needing_extras():
        from sentence_transformers import SentenceTransformer

        from keyphrasekit.runtime.devices import usable_device

    model = SentenceTransformer(str(fetch(name)), device=str(usable_device()))
    return lambda texts: np.asarray(model.encode(list(texts), batch_size=32, show_progress_bar=False), np.float32)


class MeanEmbedder:
    """Unit vectors from the mean of an encoder's states."""

    def __init__(self, weights: Weights, runtime: Runtime, max_tokens: int = 128) -> None:
        self.weights = weights
        self._tokenizer = weights.tokenizer
        self._encode = runtime.encoder(weights)
        self._max_tokens = max_tokens

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Only texts of one length share a batch, so nothing is spent on padding."""
        rows = [self._tokenizer.encode(text.encode(errors="replace").decode()).ids for text in texts]
        rows = [row[:-1][: self._max_tokens - 1] + row[-1:] for row in rows]
        lengths = np.array([len(row) for row in rows])
        vectors: dict[int, Floats] = {}
        for length in np.unique(lengths):
            (places,) = np.nonzero(lengths == length)
            for batch in np.array_split(places, -(-len(places) * length // _BATCH_TOKENS)):
                vectors.update(zip(batch, unit(self._encode([rows[place] for place in batch]).mean(1)), strict=True))
        return np.array([vectors[place] for place in range(len(rows))], np.float32)


@cache
def minilm() -> MeanEmbedder:
    """all-MiniLM-L6-v2, on the CPU."""
    return MeanEmbedder(Weights(fetch(*MINILM)), Runtime(), max_tokens=256)


@cache
def opening_embedder() -> MeanEmbedder:
    """The same model, for labels and for documents' openings."""
    return MeanEmbedder(minilm().weights, Runtime(), OPENING_TOKENS)


@cache
def multilingual_embedder(folder: Path) -> MeanEmbedder:
    """The same for other languages, from the files of `MULTILINGUAL`."""
    return MeanEmbedder(Weights(folder), Runtime(), OPENING_TOKENS)


def unit(vectors: Floats) -> Floats:
    """The vector, or each row, at length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12), np.float32)
