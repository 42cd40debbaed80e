"""Run every learner on many documents, keeping their outputs with the fit's checkpoints."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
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
from keyphrasekit.sources.learners.context import Context
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document


class LearnerOutputs(NamedTuple):
    """All that fitting needs of one document."""

    document: Document
    tally: Tally
    topics: Vector
    vector: NDArray[np.float32]


def gather(
    panel: Panel, topic_model: TopicModel, documents: Sequence[Document], label: str, checkpoints: Path | None = None
) -> list[LearnerOutputs]:
    """Each document's outputs. Those in `checkpoints` are keyed by the text, the weights and this package's code.

    A user's function or embedder can change unseen, so its outputs are never kept.
    """
    code = files_digest(sorted(Path(__file__).parents[2].rglob("*.py")))
    digests = {name: e.digest() for name, e in panel.entries.items() if e.digest and e.member.kind != "function"}
    if "topicalpagerank" in digests:
        digests["topicalpagerank"] += topic_model.digest
    vector_digest = None if panel.embedder else next(iter(panel.encoders.values())).digest
    journal = checkpoints and Journal(checkpoints / "learner-outputs.log")
    known = dict(journal or ())

    def cached(digest: str | None, compute: Callable[[Context], Any], doc: Context) -> Any:
        if digest is None:
            return compute(doc)
        document = doc.analysis.document
        key = hashlib.sha256(ascii((code, digest, document.title, document.text)).encode()).hexdigest()[:24]
        if key not in known:
            known[key] = compute(doc)
            append([key, known[key]])
        return known[key]

    outputs = []
    with journal.appending() if journal else nullcontext(lambda entry: None) as append:
        for document in tqdm(documents, label, unit="doc", disable=None):
            doc = Context(Analysis(document), panel.encoders, topic_model)
            rankings = [cached(digests.get(name), entry.learner, doc) for name, entry in panel.entries.items()]
            vector = cached(vector_digest, partial(_listed_vector, panel), doc)
            outputs.append(LearnerOutputs(document, Tally(rankings), doc.topics, np.array(vector, dtype=np.float32)))
    return outputs


def _listed_vector(panel: Panel, doc: Context) -> list[float]:
    return [round(value, 6) for value in panel.vector(doc).tolist()]
