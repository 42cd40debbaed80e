"""The learners of one ensemble, with the encoders that they share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keyphrasekit.ensemble.configuration import Member
from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.ensemble.outside import Entry
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.runtime.embeddings import Embed, load_embedder
from keyphrasekit.sources.learners import UNSUPERVISED
from keyphrasekit.sources.learners.context import Context
from keyphrasekit.sources.learners.supervised import supervised
from keyphrasekit.sources.spans.model import Encoder


class Panel:
    """`embedder` is a sentence-transformers folder for finding neighbours. Without it, the first encoder serves."""

    def __init__(self, entries: Iterable[Entry], encoders: Mapping[str, Encoder], embedder: Path | None = None) -> None:
        self.encoders, self.embedder = encoders, embedder
        self.entries: dict[str, Entry] = {}
        for entry in entries:
            name = entry.member.name
            if name in self.entries or name in STRATEGIES:
                raise InputError(f"the name {name!r} is taken: give the learner another, as in NAME=...")
            self.entries[name] = entry

    def vector(self, doc: Context) -> NDArray[np.float32]:
        """The document's mean-pooled embedding."""
        document = doc.analysis.document
        if self.embedder:
            vector: NDArray[np.float32] = self._embed([f"{document.title}\n\n{document.text}".strip()])[0]
            return vector
        return np.asarray(doc.vectors.sum(0) / max(1, len(doc.vectors)), dtype=np.float32)

    @cached_property
    def _embed(self) -> Embed:
        return load_embedder(str(self.embedder))


def own_members(unsupervised: Iterable[str], encoders: Mapping[str, Encoder]) -> list[Member]:
    """Those unsupervised learners, and every head of the encoders."""
    heads = [(name, head) for name, encoder in encoders.items() for head in encoder.settings.heads]
    return [
        *(Member(name, "unsupervised") for name in unsupervised),
        *(Member(f"{name}-{head}", "head", f"{name}:{head}") for name, head in heads),
    ]


def own_learner(member: Member, encoders: Mapping[str, Encoder]) -> Entry:
    """An unsupervised learner or a head."""
    name, _, head = member.source.partition(":")
    if member.kind == "head":
        method = partial(supervised, encoder=name, head=head)
        return Entry(member, lambda doc: doc.rank(method(doc)), lambda: encoders[name].digest + head)
    check_choice("an unsupervised learner", member.name, UNSUPERVISED)

    def digest() -> str:
        return member.name + (next(iter(encoders.values())).digest if member.name == "sifrank" else "")

    return Entry(member, lambda doc: doc.rank(UNSUPERVISED[member.name](doc)), digest)
