"""Where a phrase stands in a document, under either key."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from keyphrasekit.text.broken_words import SOFT_HYPHEN
from keyphrasekit.text.document import Field, Span
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import Key, fold, token_parts, word_key
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.protocol import Runs, protocol_key
from keyphrasekit.text.tokens import Sentence, Token


class _Unit(NamedTuple):
    """A key, the text that it stands for, and the token that it is a part of."""

    key: str
    field: Field
    part: Token
    token: Token


_BARRIER = _Unit("", "text", Token("", 0, 0, "noise"), Token("", 0, 0, "noise"))


class _Index:
    """A document as a row of keys, with a barrier at markup and at each sentence's end."""

    def __init__(self, sentences: Iterable[Sentence], language: Language = ENGLISH) -> None:
        self._language = language
        self._units: list[_Unit] = []
        for field, tokens in sentences:
            for token in tokens:
                if token.kind == "noise":
                    self._units.append(_BARRIER)
                else:
                    self._units.extend(_Unit(key, field, part, token) for key, part in self._keyed_parts(token))
            self._units.append(_BARRIER)
        self.keys = tuple(unit.key for unit in self._units)
        self._runs = Runs(self.keys)

    def _keyed_parts(self, token: Token) -> list[tuple[str, Token]]:
        raise NotImplementedError

    def _matches(self, key: Key) -> Iterator[tuple[_Unit, _Unit]]:
        """The first and last unit of each match, without overlaps."""
        free = 0
        for start in self._runs.find(key):
            if start >= free:
                free = start + len(key)
                yield self._units[start], self._units[free - 1]


class ProtocolIndex(_Index):
    """Presence by Porter stems."""

    def _keyed_parts(self, token: Token) -> list[tuple[str, Token]]:
        parts = token_parts(token) or [token]
        return [(key, part) for part in parts for key in protocol_key(part.text.replace(SOFT_HYPHEN, ""))]

    def find(self, phrase: str) -> list[Span]:
        """Every mention of the phrase."""
        matches = self._matches(protocol_key(phrase))
        return [Span(field=first.field, start=first.part.start, end=last.part.end) for first, last in matches]


class ProductIndex(_Index):
    """Presence by the product key."""

    def _keyed_parts(self, token: Token) -> list[tuple[str, Token]]:
        return [(self._language.word_key(part.text), part) for part in self._language.parts(token)]

    @cached_property
    def _keys_by_spelling(self) -> dict[str, str]:
        return {fold(unit.part.text): unit.key for unit in reversed(self._units)}

    def key(self, phrase: str) -> Key:
        """The phrase's product key, where a word that the document holds is read as the document spells it."""
        parts = self._language.phrase_parts(phrase)
        return tuple(self._keys_by_spelling.get(fold(part)) or self._language.word_key(part) for part in parts)

    def find(self, phrase: str) -> list[Span]:
        """Every mention. One may end inside "agent-based", but not inside "COVID-19" or "state-of-the-art"."""
        return self.find_key(self.key(phrase))

    def find_key(self, key: Key) -> list[Span]:
        """`find`, for a phrase whose key is known."""
        return [
            Span(field=first.field, start=first.part.start, end=last.part.end)
            for first, last in self._matches(key)
            if (first.part.start == first.token.start or self._is_loose(first.token))
            and (last.part.end == last.token.end or self._is_loose(last.token))
            and not (first is last and self._language.is_function_word(first.part.text))  # "it" is no mention of IT
        ]

    def has_word(self, word: str) -> bool:
        """Whether the word is in the document, if only as a part of a compound."""
        return bool(self._runs.find(self.key(word)))

    def near_mentions(self, phrase: str) -> list[Span | None]:
        """Whole-token stretches that read like the phrase without accents, punctuation and function words.

        They show that a phrase without mentions is a cut or a splice of the text, and no new phrase.
        None stands for a stretch that runs from the title into the body.
        """
        units, runs = self._skeleton
        key = tuple(word_key(piece) for piece in _content_pieces(phrase))
        pairs = ((units[start], units[start + len(key) - 1]) for start in runs.find(key))
        return [
            Span(field=first.field, start=first.token.start, end=last.token.end) if first.field == last.field else None
            for first, last in pairs
        ]

    def _is_loose(self, token: Token) -> bool:
        """Whether a compound is made of ordinary words, each of which means something alone."""
        language = self._language
        parts = (part.text for part in language.parts(token))
        return all(len(part) > 1 and not part[0].isdigit() and not language.is_function_word(part) for part in parts)

    @cached_property
    def _skeleton(self) -> tuple[list[_Unit], Runs]:
        units = [
            unit._replace(key=word_key(piece)) for unit in self._units for piece in _content_pieces(unit.part.text)
        ]
        return units, Runs([unit.key for unit in units])


@lru_cache(maxsize=25_000)
def _content_pieces(text: str) -> list[str]:
    plain = regex.sub(r"\p{M}|'s\b", "", unicodedata.normalize("NFD", fold(text)))
    return [piece for piece in regex.findall(r"[\p{L}\p{N}]+", plain) if not is_function_word(piece)]
