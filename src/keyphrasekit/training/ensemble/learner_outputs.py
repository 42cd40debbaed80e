"""Run every learner on many documents, keeping their outputs with the fit's checkpoints."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from keyphrasekit.ensemble.learner_set import LearnerSet
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.ensemble.user_learners import Entry
from keyphrasekit.ensemble.voting import RankMatrix
from keyphrasekit.runtime.interface import Floats, Vector
from keyphrasekit.sources.learners.inputs import LearnerInput, best_first
from keyphrasekit.store.folders import files_digest, folder_digest
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.genre import Genre
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language


class LearnerOutputs(NamedTuple):
    """All that fitting needs of one document."""

    document: Document
    ranks: RankMatrix
    topics: Vector
    vector: Floats
    genre: Genre
    language: Language = ENGLISH


def gather(
    learners: LearnerSet,
    topic_model: TopicModel,
    documents: Sequence[Document],
    label: str,
    checkpoints: Path | None = None,
) -> list[LearnerOutputs]:
    """Each document's outputs. Those in `checkpoints` are keyed by the text, the models and this package's code.

    A user's function, file or embedder can change unseen, so its outputs are never kept.
    """
    code = files_digest(sorted(Path(__file__).parents[2].rglob("*.py")))
    encoders = ascii([(name, folder_digest(own.folder), own.runtime) for name, own in learners.encoders.items()])
    models = {name: _model_name(entry, encoders, topic_model) for name, entry in learners.entries.items()}
    journal = checkpoints and Journal(checkpoints / "learner-outputs.log")
    known = dict(journal or ())

    def cached(model: str | None, compute: Callable[[LearnerInput], Any], doc: LearnerInput) -> Any:
        if model is None:
            return compute(doc)
        document = doc.analysis.document
        key = hashlib.sha256(ascii((code, model, document.title, document.text)).encode()).hexdigest()[:24]
        if key not in known:
            known[key] = compute(doc)
            append([key, known[key]])
        return known[key]

    outputs = []
    with journal.appending() if journal else nullcontext(lambda entry: None) as append:
        for document in tqdm(documents, label, unit="doc", disable=None):
            doc = LearnerInput(Analysis(document), learners.encoders, topic_model)
            rankings = [cached(models[name], partial(_ranking, own), doc) for name, own in learners.entries.items()]
            vector = cached(None if learners.embedder else encoders, partial(_listed_vector, learners), doc)
            vector = np.array(vector, np.float32)
            ranks = RankMatrix(rankings)
            genre = Genre.of(doc.analysis)
            outputs.append(LearnerOutputs(document, ranks, doc.topics, vector, genre, doc.analysis.language))
    return outputs


def _model_name(entry: Entry, encoders: str, topic_model: TopicModel) -> str | None:
    """What a learner's outputs depend on, or None if that cannot be known."""
    if entry.folder:
        return folder_digest(entry.folder) + encoders * (entry.member.kind == "stacker")
    if entry.member.name == "topicalpagerank":
        return topic_model.digest
    return entry.member.name + encoders if entry.member.is_built_in else None


def _ranking(entry: Entry, doc: LearnerInput) -> list[str]:
    return [phrase.text for phrase in best_first(doc.analysis, entry.learner(doc))]


def _listed_vector(learners: LearnerSet, doc: LearnerInput) -> list[float]:
    return [round(value, 6) for value in learners.vector(doc).tolist()]
