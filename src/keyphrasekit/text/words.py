"""A document as one row of words, which candidates, graphs and encoders all index into."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from keyphrasekit.text.broken_words import SOFT_HYPHEN
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import Key, token_parts, word_key
from keyphrasekit.text.protocol import protocol_key
from keyphrasekit.text.tokens import Sentence, Token


class Word(NamedTuple):
    """A token with its product `key` and its Porter `stem`. `content` is a word that is no function word."""

    text: str
    kind: str
    sentence: int
    key: Key
    stem: Key
    content: bool
    letters: bool


def read_words(sentences: Iterable[Sentence]) -> list[Word]:
    """Every token in reading order, punctuation and markup too, since they keep phrases apart."""
    return [
        Word(token.text, token.kind, number, *_describe(token.text if token.kind != "noise" else "", token.kind))
        for number, sentence in enumerate(sentences)
        for token in sentence.tokens
    ]


@lru_cache(maxsize=25_000)
def _describe(text: str, kind: str) -> tuple[Key, Key, bool, bool]:
    key = tuple(word_key(part.text) for part in token_parts(Token(text, 0, len(text), kind)))
    is_word = kind == "word"
    text = text.replace(SOFT_HYPHEN, "")
    return key, protocol_key(text), is_word and not is_function_word(text), is_word and any(map(str.isalpha, text))
