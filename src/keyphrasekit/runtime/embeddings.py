"""Sentence embeddings from any sentence-transformers model, or from a plain encoder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from keyphrasekit.runtime.devices import usable_device
from keyphrasekit.runtime.int8 import is_faster, quantize
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import quietly

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
_BATCH_TOKENS = 2_048


def load_embedder(name: str) -> Embed:
    """A function from texts to one vector each, from any sentence-transformers folder or Hub id."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(fetch(name)), device=str(usable_device()))

    def embed(texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(model.encode(list(texts), batch_size=32, show_progress_bar=False), dtype=np.float32)

    return embed


class MeanEmbedder:
    """Unit vectors from an encoder's mean token, without sentence-transformers, which takes seconds to import."""

    def __init__(self, folder: Path, device: Any = "cpu", int8: bool = False, max_tokens: int = 128) -> None:
        from transformers import AutoModel, AutoTokenizer

        with quietly():
            self.model = AutoModel.from_pretrained(folder, dtype=torch.float32).to(device).eval()
        if int8 and is_faster(device):
            quantize(self.model)
        self.tokenizer, self._max_tokens = AutoTokenizer.from_pretrained(folder), max_tokens

    def save(self, folder: Path) -> None:
        """Write a copy."""
        with quietly():
            self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Only texts of one length share a batch, so nothing is spent on padding."""
        vectors = np.zeros((len(texts), self.model.config.hidden_size), np.float32)
        if not texts:
            return vectors
        encodable = [text.encode(errors="replace").decode() for text in texts]
        rows = self.tokenizer(encodable, truncation=True, max_length=self._max_tokens)["input_ids"]
        lengths = np.array([len(row) for row in rows])
        for length in np.unique(lengths):
            (places,) = np.nonzero(lengths == length)
            for batch in np.array_split(places, -(-len(places) * length // _BATCH_TOKENS)):
                with torch.inference_mode():
                    states = self.model(torch.tensor([rows[n] for n in batch], device=self.model.device))[0]
                vectors[batch] = torch.nn.functional.normalize(states.mean(1).float()).cpu().numpy()
        return vectors
