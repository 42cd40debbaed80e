"""The learners of one ensemble, with the encoders that they share."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from keyphrasekit.ensemble.configuration import Member
from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.ensemble.stacker import Stacker
from keyphrasekit.ensemble.user_learners import Entry
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.runtime.embeddings import Embed, load_embedder
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.learners import UNSUPERVISED
from keyphrasekit.sources.learners.inputs import LearnerInput
from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.sources.learners.supervised import supervised
from keyphrasekit.sources.spans.model import SpanModel

LEXICAL = "lexical"  # that learner's name and folder. It stays when the fast preset's model is fitted again
STACKER = "stacker"


class LearnerSet:
    """`embedder` is a sentence-transformers folder for finding neighbours. Without it, the first encoder serves."""

    def __init__(
        self, entries: Iterable[Entry], encoders: Mapping[str, SpanModel], embedder: Path | None = None
    ) -> None:
        self.encoders = encoders
        self.embedder = embedder
        self.entries: dict[str, Entry] = {}
        for entry in entries:
            name = entry.member.name
            if name in self.entries or name in STRATEGIES:
                raise InputError(f"the name {name!r} is taken: give the learner another, as in NAME=...")
            self.entries[name] = entry

    def vector(self, doc: LearnerInput) -> Floats:
        """The document's mean-pooled embedding."""
        document = doc.analysis.document
        if self.embedder:
            return np.asarray(self._embed([f"{document.title}\n\n{document.text}".strip()])[0])
        vectors = doc.vectors
        return np.asarray(vectors.sum(0) / max(1, len(vectors)), np.float32)

    @cached_property
    def _embed(self) -> Embed:
        return load_embedder(str(self.embedder))


def built_in_members(unsupervised: Iterable[str], encoders: Mapping[str, SpanModel]) -> list[Member]:
    """Those unsupervised learners, and every head of the encoders."""
    heads = [(name, head) for name, encoder in encoders.items() for head in encoder.settings.heads]
    return [
        *(Member(name, "unsupervised") for name in unsupervised),
        *(Member(f"{name}-{head}", "head", f"{name}:{head}") for name, head in heads),
    ]


def built_in_learner(member: Member, folder: Path) -> Entry:
    """An unsupervised learner, a head, or the lexical learner or stacker that lies within the folder."""
    if member.kind == "lexical":
        model = LightExtractor.load(folder / LEXICAL)
        return Entry(member, lambda doc: model(doc.analysis), folder / LEXICAL)
    if member.kind == "stacker":
        return Entry(member, Stacker.load(folder / STACKER, member.source), folder / STACKER)
    if member.kind == "head":
        encoder, _, head = member.source.partition(":")
        return Entry(member, partial(supervised, encoder=encoder, head=head))
    check_choice("an unsupervised learner", member.name, UNSUPERVISED)
    return Entry(member, UNSUPERVISED[member.name])
