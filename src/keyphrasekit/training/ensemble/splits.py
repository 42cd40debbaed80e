"""A fit's documents in three parts that share no text: for the diagnosis, for tuning, and held out."""

import random
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.text.identity import without_repeats

Groups = dict[str, list[Document]]  # by file
PARTS = ("diagnosis", "tuning", "held_out")
_LEAST = 20  # labelled documents
_ENOUGH_A_TOPIC = 20
_ENOUGH_HELD_OUT = 50


@dataclass
class Splits:
    """`notes` says what was left out, and where there is too little."""

    diagnosis: Groups = field(default_factory=dict)
    tuning: Groups = field(default_factory=dict)
    held_out: Groups = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def sizes(self) -> dict[str, int]:
        """How many documents each part has."""
        return {part: len(self.documents(part)) for part in PARTS}

    def documents(self, part: str) -> list[Document]:
        """One part's documents, from all its files."""
        return [document for group in getattr(self, part).values() for document in group]


def split_files(
    labelled: Sequence[str],
    validation: Sequence[str],
    held_out: Sequence[str],
    trained_on: Sequence[CorpusRecord],
    topics: int,
    seed: int,
    fields: Mapping[str, str] | None = None,
    max_chars: int = MAX_CHARS,
) -> Splits:
    """Without files of their own, 25% of each labelled file is held out, as in the paper, and 15% is for tuning."""
    files = [*held_out, *validation, *labelled]  # in the order in which they keep a document that they share
    given = [list(read_documents([file], fields, labelled=True, max_chars=max_chars)) for file in files]
    with_labels = [[document for document in group if document.keyphrases] for group in given]
    distinct = without_repeats(with_labels)
    unseen = [[d for d in group if not any(d in record for record in trained_on)] for group in distinct]
    totals = [sum(map(len, groups)) for groups in (given, with_labels, distinct, unseen)]
    reasons = ("have no keyphrases", "repeat another", "were used to train the heads")
    left_out = {reason: totals[n] - totals[n + 1] for n, reason in enumerate(reasons)}

    def take(names: Sequence[str]) -> Groups:
        groups: Groups = {}
        for name in names:
            if documents := unseen.pop(0):
                groups[_name(Path(name), groups)] = documents
        return groups

    splits = Splits(held_out=take(held_out), tuning=take(validation))
    for name, documents in take(labelled).items():
        shuffled = random.Random(seed).sample(documents, len(documents))
        for groups, share, named in ((splits.held_out, 0.25, held_out), (splits.tuning, 0.15, validation)):
            if not named and (size := round(share * len(documents))):
                groups[name] = shuffled[:size]
                del shuffled[:size]
        splits.diagnosis[name] = shuffled

    sizes = splits.sizes
    splits.notes = [f"Documents left out: {count:,} that {reason}." for reason, count in left_out.items() if count]
    if sum(sizes.values()) < _LEAST or not all(sizes.values()):
        raise InputError(
            f"too few documents to fit an ensemble: {sizes['diagnosis']} for the diagnosis, {sizes['tuning']} for "
            f"tuning and {sizes['held_out']} held out. It takes {_LEAST} labelled ones, and hundreds to be of use."
            + "".join(f" {note}" for note in splits.notes)
        )
    if sizes["diagnosis"] < _ENOUGH_A_TOPIC * topics:
        splits.notes.append(
            f"Too few documents for a reliable diagnosis: {sizes['diagnosis']:,} for {topics} topics, where each wants "
            f"{_ENOUGH_A_TOPIC} or more. Abilities by topic are mostly noise. Add documents, or lower --topics."
        )
    if sizes["held_out"] < _ENOUGH_HELD_OUT:
        splits.notes.append(f"Too few documents are held out to tell close scores apart: {sizes['held_out']}.")
    for note in splits.notes:
        warnings.warn(note, stacklevel=2)
    return splits


def _name(path: Path, taken: Groups) -> str:
    """A file's name without its path, which is the user's own business."""
    name = path.name.removesuffix(".gz").removesuffix(".jsonl")
    return name if name not in taken else f"{name} ({len(taken) + 1})"
