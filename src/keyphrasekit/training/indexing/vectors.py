"""The documents' vectors, which are the slow part of a fit, and so are kept as they come."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.threads import ordered_map, thread_count
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.document import Document

_BATCH = 8


def document_vectors(documents: Sequence[Document], embedder: MeanEmbedder, folder: Path) -> Floats:
    """A row for each document. Only those that the folder lacks are embedded."""
    journal = Journal(folder / f"vectors-{embedder.weights.digest[:16]}.log")
    known = dict(journal)
    texts = [document.opening for document in documents]
    names = [hashlib.sha256(ascii(text).encode()).hexdigest()[:20] for text in texts]
    missing = [pair for pair in dict(zip(names, texts, strict=True)).items() if pair[0] not in known]
    batches = [dict(missing[start : start + _BATCH]) for start in range(0, len(missing), _BATCH)]
    embedded = ordered_map(lambda batch: embedder(list(batch.values())), batches, thread_count())
    with journal.appending() as append:
        for batch, vectors in zip(
            tqdm(batches, "Reading the documents", unit="batch", disable=None), embedded, strict=True
        ):
            for name, vector in zip(batch, vectors, strict=True):
                known[name] = base64.b64encode(vector.astype("<f2").tobytes()).decode()
                append([name, known[name]])
    return np.array([np.frombuffer(base64.b64decode(known[name]), "<f2") for name in names], np.float32)
