"""Run every learner on many documents, keeping what they said in a cache for the next fit."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from keyphrasekit.ensemble.diagnosis import Vector
from keyphrasekit.ensemble.outside import files_digest
from keyphrasekit.ensemble.panel import Panel
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.ensemble.voting import Tally
from keyphrasekit.errors import InputError
from keyphrasekit.sources.learners.context import Context
from keyphrasekit.store.files import cache_folder
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document

_LEARNERS_CODE = ("text", "extraction")


class Ballot(NamedTuple):
    """All that fitting needs of one document."""

    document: Document
    tally: Tally
    topics: Vector
    vector: NDArray[np.float32]


def gather(panel: Panel, topic_model: TopicModel, documents: Sequence[Document], label: str) -> list[Ballot]:
    """Each document's ballot. Work is saved document by document, so a killed run loses none."""
    path = cache_folder() / "predictions.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    package = Path(__file__).parents[1]
    code = files_digest(sorted(file for part in _LEARNERS_CODE for file in (package / part).rglob("*.py")))
    digests = {name: code + entry.digest() for name, entry in panel.entries.items() if entry.digest}
    if "topicalpagerank" in digests:
        digests["topicalpagerank"] += topic_model.digest
    # A user's own embedder can change unseen, so only the shared pass is cached.
    vector_digest = None if panel.embedder else code + next(iter(panel.encoders.values())).digest
    ballots = []
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("PRAGMA synchronous = OFF")
            store.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")
            for document in tqdm(documents, label, unit="doc", disable=None):
                doc, memo = Context(Analysis(document), panel.encoders, topic_model), _Memo(store, document)
                rankings = [memo.get(digests.get(name), partial(e.learner, doc)) for name, e in panel.entries.items()]
                vector = memo.get(vector_digest, partial(_listed_vector, panel, doc))
                memo.save()
                ballots.append(Ballot(document, Tally(rankings), doc.topics, np.array(vector, dtype=np.float32)))
    except sqlite3.Error as error:
        raise InputError(f"the cache {path} cannot be used ({error}); it is safe to delete") from error
    return ballots


class _Memo:
    """One document's cached results. New ones are written together, so that no lock is held while a learner runs."""

    def __init__(self, store: sqlite3.Connection, document: Document) -> None:
        self._store, self._text = store, ascii((document.title, document.text))
        self._new: list[tuple[bytes, str]] = []

    def get(self, digest: str | None, compute: Callable[[], Any]) -> Any:
        if digest is None:
            return compute()
        key = hashlib.sha256((digest + self._text).encode()).digest()
        if row := self._store.execute("SELECT value FROM results WHERE key = ?", (key,)).fetchone():
            return json.loads(row[0])
        value = compute()
        self._new.append((key, json.dumps(value)))
        return value

    def save(self) -> None:
        with self._store:
            self._store.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", self._new)


def _listed_vector(panel: Panel, doc: Context) -> list[float]:
    return [round(value, 6) for value in panel.vector(doc).tolist()]
