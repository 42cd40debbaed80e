"""The user's documents, without repeats, and the part that each one plays."""

import hashlib
import random
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import without_repeats

LEAST = 20  # documents to adapt at all, and labelled ones to learn from labels
_EXAMPLES = 5
_SELF_TAUGHT = "the span model learns from model-labelled phrases"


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
        pool = self.held_out or (self.labelled if self.fresh else self.unlabelled)
        aside = pool[:held_out]
        labelled, unlabelled = (own[held_out:] if own is pool else own for own in (self.labelled, self.unlabelled))
        if not self.learns_labels:
            return Parts(aside, [], [], labelled + unlabelled)
        return Parts(aside, labelled[:ranker], labelled[ranker:], unlabelled)


class Given(NamedTuple):
    """The documents as they were read. `held_out_name` is that of the first held-out file, if there is one."""

    documents: list[Document]
    held_out: list[Document]
    held_out_name: str | None


def read_given(
    files: Sequence[str], held_out: Sequence[str], fields: Mapping[str, str] | None, max_chars: int
) -> Given:
    """Every document of the files."""
    aside, documents = (list(read_documents(group, fields, True, max_chars)) for group in (held_out, files))
    if held_out and not any(document.keyphrases for document in aside):
        raise InputError(f"{held_out[0]} has no keyphrases, so it cannot score the models")
    return Given(documents, aside, next(iter(held_out), None))


def make_collection(read: Given, trained_on: Container[Document], seed: int, generates: bool = True) -> Collection:
    """Of documents with the same text, a held-out one is kept, or else a labelled one."""
    documents, given, held_out = read
    groups = [given, [d for d in documents if d.keyphrases], [d for d in documents if not d.keyphrases]]
    given, labelled, unlabelled = (random.Random(seed).sample(kept, len(kept)) for kept in without_repeats(groups))
    aside = [document for document in given if document.keyphrases and document not in trained_on]
    if held_out and not aside:
        raise InputError(f"the first model was trained on all of {held_out}, so that cannot score the models")
    labelled.sort(key=trained_on.__contains__)
    total = len(labelled) + len(unlabelled)
    fresh = sum(document not in trained_on for document in labelled)
    if max(fresh, total - fresh) < LEAST:
        raise InputError(
            f"too few documents to adapt to: {fresh} new labelled ones and {total - fresh} others, where it takes "
            f"{LEAST} of either"
        )

    untitled = sum(not document.title.strip() for document in labelled + unlabelled)
    notes = []
    if total < len(documents):
        notes.append(f"{len(documents) - total:,} documents are left out, since they are empty or repeat another.")
    if known := len(labelled) - fresh + sum(document in trained_on for document in given):
        notes.append(f"The first model was trained on {known:,} documents, so none of them is held out or tuned on.")
    if untitled and generates:
        which = "No document has a" if untitled == total else f"{untitled:,} documents have no"
        notes.append(f"{which} title, so salient spans stand in for the phrases of titles.")
    if fresh < LEAST:
        reason = f"It takes {LEAST} new labelled documents, not {fresh}" if labelled else "No document has keyphrases"
        instead = "only TPG runs, and the bank is mined from the collection" if generates else _SELF_TAUGHT
        notes.append(f"{reason}, so {instead}.")
    return Collection(labelled, unlabelled, aside, fresh, notes)
