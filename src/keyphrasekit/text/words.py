"""A document as one row of words, which candidates, graphs and encoders all index into."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from keyphrasekit.text.broken_words import SOFT_HYPHEN
from keyphrasekit.text.keys import Key
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.protocol import protocol_key
from keyphrasekit.text.tokens import Sentence, Token


class Word(NamedTuple):
    """A token with its product `key` and its `stem`. `content` is a word that is no function word."""

    text: str
    kind: str
    sentence: int
    key: Key
    stem: Key
    content: bool
    letters: bool


def read_words(sentences: Iterable[Sentence], language: Language = ENGLISH) -> list[Word]:
    """Every token in reading order, punctuation and markup too, since they keep phrases apart."""
    return [
        Word(t.text, t.kind, number, *_describe(t.text if t.kind != "noise" else "", t.kind, language))
        for number, sentence in enumerate(sentences)
        for t in sentence.tokens
    ]


@lru_cache(maxsize=25_000)
def _describe(text: str, kind: str, language: Language) -> tuple[Key, Key, bool, bool]:
    key = tuple(language.word_key(part.text) for part in language.parts(Token(text, 0, len(text), kind)))
    is_word = kind == "word"
    text = text.replace(SOFT_HYPHEN, "")
    stem = protocol_key(text) if language is ENGLISH else language.stem_key(key)
    return key, stem, is_word and not language.is_function_word(text), is_word and any(map(str.isalpha, text))
