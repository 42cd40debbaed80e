"""The user's documents, without repeats, and the part that each one plays."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.sources.spans.corpus_record import fingerprint
from keyphrasekit.text.document import Document

LEAST = 20  # documents to adapt at all, and labelled ones to learn from labels
_EXAMPLES = 5


class Parts(NamedTuple):
    """No text is in two parts."""

    held_out: list[Document]  # for the report alone
    ranker: list[Document]  # for the ranker and the cuts alone
    labelled: list[Document]
    unlabelled: list[Document]


@dataclass(frozen=True)
class Collection:
    """Shuffled documents. Only the first `fresh` labelled ones are new to the model, and can serve to judge it."""

    labelled: list[Document]
    unlabelled: list[Document]
    held_out: list[Document]  # if the user named any
    fresh: int
    notes: list[str]

    @property
    def learns_labels(self) -> bool:
        """Whether there are enough labels to train on."""
        return self.fresh >= LEAST

    @property
    def digest(self) -> str:
        """Changes with any document."""
        return hashlib.sha256(ascii((self.labelled, self.unlabelled, self.held_out)).encode()).hexdigest()

    def most_held_out(self) -> int:
        """A fifth of the labelled documents, or all if they are too few to train on, or else a few examples."""
        if self.held_out:
            return len(self.held_out)
        return min(500, self.fresh // 5) if self.learns_labels else self.fresh or min(_EXAMPLES, len(self.unlabelled))

    def most_for_ranker(self) -> int:
        """Another fifth."""
        return min(1_000, self.fresh // 5) if self.learns_labels else 0

    def split(self, held_out: int, ranker: int) -> Parts:
        """Set that many documents aside."""
        labelled, unlabelled = self.labelled, self.unlabelled
        if self.held_out:
            aside = self.held_out[:held_out]
        elif self.fresh:
            aside, labelled = labelled[:held_out], labelled[held_out:]
        else:
            aside, unlabelled = unlabelled[:held_out], unlabelled[held_out:]
        if not self.learns_labels:
            return Parts(aside, [], [], labelled + unlabelled)
        return Parts(aside, labelled[:ranker], labelled[ranker:], unlabelled)


def read_collection(
    files: Sequence[str],
    held_out: Sequence[str],
    trained_on: Container[Document],
    seed: int,
    fields: Mapping[str, str] | None,
    max_chars: int,
) -> Collection:
    """Of documents with the same text, a held-out one is kept, or else a labelled one."""
    given, documents = (list(read_documents(group, fields, True, max_chars)) for group in (held_out, files))
    if held_out and not any(document.keyphrases for document in given):
        raise InputError(f"{held_out[0]} has no keyphrases, so it cannot score the models")
    seen: set[str] = set()

    def distinct(group: list[Document]) -> list[Document]:
        kept = []
        for document in group:
            text = document.text.strip() or document.title
            names = {fingerprint(Document(text)), fingerprint(document)}  # another file may have the title in the text
            if any(map(str.isalpha, text)) and seen.isdisjoint(names):
                seen.update(names)
                kept.append(document)
        return random.Random(seed).sample(kept, len(kept))

    aside = [document for document in distinct(given) if document.keyphrases]
    labelled, unlabelled = (distinct([d for d in documents if bool(d.keyphrases) == kind]) for kind in (True, False))
    labelled.sort(key=trained_on.__contains__)
    total, fresh = len(labelled) + len(unlabelled), sum(document not in trained_on for document in labelled)
    if max(fresh, total - fresh) < LEAST:
        raise InputError(
            f"too few documents to adapt to: {fresh} new labelled ones and {total - fresh} others, where it takes "
            f"{LEAST} of either"
        )

    untitled = sum(not document.title.strip() for document in labelled + unlabelled)
    notes = {
        f"{len(documents) - total:,} documents are left out, since they are empty or repeat another.": total
        < len(documents),
        f"{len(labelled) - fresh:,} labelled documents were in the first model's training data, so none of them is "
        "held out or used for the ranker.": fresh < len(labelled),
        f"{sum(d in trained_on for d in aside):,} held-out documents were in the first model's training data, so both "
        "scores are too high.": any(document in trained_on for document in aside),
        f"{'No document has a' if untitled == total else f'{untitled:,} documents have no'} title, so salient spans "
        "stand in for the phrases of titles.": untitled,
        "No document has keyphrases, so only TPG runs, and the bank is mined from the collection.": not labelled,
        f"{fresh} new labelled documents are too few to train on: it takes {LEAST}. Only TPG runs, and the bank is "
        "mined from the collection.": labelled and fresh < LEAST,
    }
    return Collection(labelled, unlabelled, aside, fresh, [note for note, holds in notes.items() if holds])
