"""A document, tokenised once and shared by everything that reads it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from keyphrasekit.text.document import FIELDS, Document, Field, Span
from keyphrasekit.text.presence import ProductIndex, ProtocolIndex
from keyphrasekit.text.tokens import Token, split_sentences


class Sentence(NamedTuple):
    """The tokens of one sentence, with offsets into `field`."""

    field: Field
    tokens: list[Token]


class Analysis:
    """A document's sentences, and its two presence indexes, each built on first use."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences = [
            Sentence(field, tokens) for field in FIELDS for tokens in split_sentences(getattr(document, field))
        ]

    def slice(self, field: Field, start: int, end: int) -> str:
        """A stretch of the document on one line."""
        text = self.document.title if field == "title" else self.document.text
        return one_line(text[start:end])

    def spelling(self, spans: Sequence[Span]) -> str:
        """A phrase as its first mention on one line spells it."""
        spellings = (getattr(self.document, s["field"])[s["start"] : s["end"]] for s in spans)
        return next((s for s in spellings if s == " ".join(s.split())), None) or self.slice(**spans[0])

    @cached_property
    def words(self) -> list[str]:
        """Every word, in order, without markup or punctuation."""
        return [token.text for sentence in self.sentences for token in sentence.tokens if token.kind == "word"]

    @cached_property
    def product(self) -> ProductIndex:
        """Presence as users see it."""
        return ProductIndex(self.sentences)

    @cached_property
    def protocol(self) -> ProtocolIndex:
        """Presence as the papers define it."""
        return ProtocolIndex(self.sentences)


def one_line(text: str) -> str:
    """Collapse white space, and rejoin a compound that was wrapped at its hyphen."""
    return " ".join("-".join(piece.lstrip() for piece in text.replace("\r", "").split("-\n")).split())
