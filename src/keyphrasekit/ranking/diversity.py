"""Push near-synonyms apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from keyphrasekit.runtime.embeddings import Embed, load_embedder
from keyphrasekit.text.document import Keyphrase

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_UNRELATED = 0.3  # a cosine up to this costs nothing, since any two phrases on one subject reach it


def diversify(candidates: Sequence[Keyphrase], diversity: float) -> Iterator[Keyphrase]:
    """Take the best phrase, lower the others' scores by their likeness to those taken, and repeat."""
    if not candidates:
        return
    vectors = _embedder()([candidate["keyphrase"] for candidate in candidates])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    original = np.array([candidate["score"] for candidate in candidates])
    scores = original.copy()
    for _ in candidates:
        best = int(scores.argmax())
        yield {**candidates[best], "score": float(scores[best])}
        likeness = np.clip((vectors @ vectors[best] - _UNRELATED) / (1 - _UNRELATED), 0, 1)
        scores = np.minimum(scores, original * (1 - diversity * likeness))
        scores[best] = -1


@cache
def _embedder() -> Embed:
    return load_embedder(EMBEDDER)
