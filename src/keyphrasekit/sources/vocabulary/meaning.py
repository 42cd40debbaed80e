"""A vocabulary's labels as embeddings, which find the entries that a text is about and does not name."""

import logging
import re
import threading
from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from tqdm.auto import tqdm

from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.threads import ordered_map, thread_count
from keyphrasekit.store.atomic import atomic_write
from keyphrasekit.store.files import cache_folder
from keyphrasekit.store.folders import files_digest
from keyphrasekit.text.vocabulary import Entry, Vocabulary, wordings

logger = logging.getLogger(__name__)
_BATCH = 512
_lock = threading.Lock()
_embedded: WeakKeyDictionary[Vocabulary, dict[str, Floats]] = WeakKeyDictionary()


def label_embeddings(vocabulary: Vocabulary, embedder: MeanEmbedder) -> Floats:
    """A row for each entry. They are made once, and then found in the cache by the labels and the embedder."""
    with _lock:
        known = _embedded.setdefault(vocabulary, {})
        if embedder.weights.digest not in known:
            known[embedder.weights.digest] = _cached(vocabulary, embedder).astype(np.float32)
        return known[embedder.weights.digest]


def _cached(vocabulary: Vocabulary, embedder: MeanEmbedder) -> NDArray[np.float16]:
    texts = list(map(_as_said, vocabulary.entries))
    path = cache_folder() / f"labels-{files_digest([], ascii((embedder.weights.digest, texts)))[:24]}.safetensors"
    with suppress(OSError, SafetensorError, KeyError):  # it is missing or damaged
        return np.asarray(load_file(path)["embeddings"])
    if len(texts) > _BATCH:
        logger.info("Embedding %s entries, once", f"{len(texts):,}")
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    parts = []
    with tqdm(desc="Vocabulary", total=len(texts), unit="entry", disable=len(batches) == 1 or None) as bar:
        for vectors in ordered_map(embedder, batches, thread_count()):
            parts.append(vectors.astype(np.float16))
            bar.update(len(vectors))
    embeddings = np.concatenate(parts)
    if vocabulary.on_disk:
        with suppress(OSError), atomic_write(path) as draft:  # without a cache, it only takes longer
            save_file({"embeddings": embeddings}, draft)
    return embeddings


def _as_said(entry: Entry) -> str:
    """The heading in its natural order, with any qualifier, which tells Mercury the planet from the metal."""
    return " ".join([wordings(entry.heading)[-1], *re.findall(r"\s[(<]([^()<>]*)[)>]$", entry.heading)])
