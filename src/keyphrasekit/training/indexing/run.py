"""Indexed records and their vocabulary in; an indexer, its card and its report out."""

import json
import logging
import random
import shutil
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save_file
from tqdm.auto import tqdm

from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.subjects import read_subjects, unknown_note
from keyphrasekit.errors import InputError, check_count
from keyphrasekit.ranking.indexer import LABELS_FILE, IndexerConfig
from keyphrasekit.ranking.network import NETWORK_FILE
from keyphrasekit.ranking.options import as_vocabulary
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MINILM, MULTILINGUAL, OPENING_TOKENS, MeanEmbedder
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.vocabulary.habits import FILE as HABITS_FILE
from keyphrasekit.sources.vocabulary.meaning import label_embeddings
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import REPORT, describe, fetch
from keyphrasekit.store.folders import VOCABULARY_FILE
from keyphrasekit.tagger import Tagger
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.text.identity import without_repeats
from keyphrasekit.text.languages.detection import main_language
from keyphrasekit.text.vocabulary import Vocabulary
from keyphrasekit.training.arguments import as_paths
from keyphrasekit.training.indexing.fitting import FEATURES, Fitted, fit_indexer
from keyphrasekit.training.indexing.report import Findings
from keyphrasekit.training.indexing.vectors import document_vectors
from keyphrasekit.training.output import ModelKind, OutputFolder

logger = logging.getLogger(__name__)
INDEXER = ModelKind("an indexer", HABITS_FILE, ("embedder",))
_LEAST = 40  # indexed records
_HELD_OUT = 500  # or a tenth of them
_EMBEDDER_FILES = ("config.json", "tokenizer*.json", "vocab.txt", "special_tokens_map.json", "*.safetensors")


def adapt_to_vocabulary(
    documents: Any,
    output: str | Path,
    *,
    vocabulary: Any,
    labelled: Any = None,
    held_out: Any = None,
    embedder: str | None = None,
    checkpoints: str | Path | None = None,
    seed: int = 1,
    device: Any = None,
    overwrite: bool = False,
    fields: Mapping[str, str] | None = None,
    max_chars: int = MAX_CHARS,
    **others: Any,
) -> dict[str, Any]:
    """Learn how the records were indexed, and give the held-out scores. `docs/thesaurus.md` explains each argument."""
    for name in others:
        raise InputError(f"{name} does not apply with a vocabulary")
    check_count("seed", seed, least=0)
    work = Path(checkpoints or f"{Path(output).resolve()}-checkpoints")
    destination = OutputFolder(Path(output), work, INDEXER, "indexer", overwrite)
    destination.check(resumes=False)
    entries = as_vocabulary(vocabulary)
    with as_paths(documents=documents, labelled=labelled, held_out=held_out) as (own, more, held):
        (aside, unknown_aside), (records, unknown) = (_read(f, entries, fields, max_chars) for f in (held, own + more))
    unknown += unknown_aside
    train, scored, notes = _split(records, aside, unknown, seed)
    for note in notes:
        warnings.warn(note, stacklevel=2)

    default = MINILM if main_language(train) == "en" else MULTILINGUAL
    base = describe(embedder) if embedder else describe(*default)
    weights = Weights(fetch(embedder) if embedder else fetch(*default))
    embed = MeanEmbedder(weights, Runtime.choose(device), OPENING_TOKENS)
    labels = label_embeddings(entries, embed)
    logger.info("Learning from %s records, and holding out %s", f"{len(train):,}", f"{len(scored):,}")
    places = {entry.uri or entry.label: place for place, entry in enumerate(entries.entries)}
    subjects = [frozenset(map(places.__getitem__, document.labels)) for document in train]
    fitted = fit_indexer(train, subjects, document_vectors(train, embed, work), entries, labels, seed)

    with destination.writing() as folder:
        _save(fitted, entries, labels, folder)
        for file in () if base["revision"] else (f for name in _EMBEDDER_FILES for f in weights.folder.glob(name)):
            (folder / "embedder").mkdir(exist_ok=True)
            shutil.copyfile(file, folder / "embedder" / file.name)
        config = IndexerConfig({"embedder": base}, FEATURES, fitted.cut)
        config.write(folder)
        tagged = Tagger(model=folder, device=device, max_chars=max_chars)(iter(scored), min_score=0)
        results = list(tqdm(tagged, "Held out", len(scored), unit="doc", disable=None))
        findings = Findings.of(config, entries, train, scored, results, unknown, notes)
        write_text(folder / "README.md", findings.card())
        write_text(folder / REPORT, findings.page())
    return {"summary": findings.summary, "scores": findings.scores, "notes": notes, "unknown": dict(unknown)}


def _read(
    files: list[str], vocabulary: Vocabulary, fields: Mapping[str, str] | None, max_chars: int
) -> tuple[list[Document], Counter[str]]:
    """The documents, with their subjects as their keyphrases, and the subjects that the vocabulary lacks."""
    rows = list(read_rows(files, fields, False, max_chars))
    subjects, unknown = read_subjects(rows, vocabulary)
    pairs = zip(rows, subjects, strict=True)
    return [replace(row.document, keyphrases=tuple((name,) for name in own)) for row, own in pairs], unknown


def _split(
    records: list[Document], held_out: list[Document], unknown: Counter[str], seed: int
) -> tuple[list[Document], list[Document], list[str]]:
    """The records to learn from, those to report on, and what must be said of the others."""
    usable = [[d for d in own if d.keyphrases and d.opening] for own in (held_out, records)]
    scored, train = without_repeats(usable)
    notes = [unknown_note(unknown)] if unknown else []
    if left_out := len(records) + len(held_out) - len(train) - len(scored):
        notes.append(f"records with no text or no known subject, and repeats, are left out: {left_out:,}")
    if len(train) < _LEAST or (held_out and not scored):
        found = f"{len(train):,} have" if len(train) < _LEAST else "none of those held out has"
        advice = notes[0] if unknown else "name their column with --keyphrases-field"
        raise InputError(f"it takes {_LEAST} records with subjects from the vocabulary, and {found} any: {advice}")
    if not scored:
        train = random.Random(seed).sample(train, len(train))
        size = min(_HELD_OUT, len(train) // 10)
        scored, train = train[:size], train[size:]
    return train, scored, notes


def _save(fitted: Fitted, vocabulary: Vocabulary, labels: Floats, folder: Path) -> None:
    fitted.habits.save(folder)
    fitted.network.save(folder / NETWORK_FILE)
    save_file({"embeddings": labels.astype(np.float16)}, folder / LABELS_FILE)
    write_text(folder / VOCABULARY_FILE, json.dumps(vocabulary.entries, separators=(",", ":")) + "\n")
