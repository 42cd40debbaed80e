"""Sentence embeddings through sentence-transformers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.hub.files import fetch

Embed = Callable[[Sequence[str]], NDArray[np.float32]]


def load_embedder(name: str) -> Embed:
    """A function from texts to one vector each, from any sentence-transformers folder or Hub id."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(fetch(name)))

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(model.encode(list(texts), batch_size=32, show_progress_bar=False), dtype=np.float32)

    return embed
