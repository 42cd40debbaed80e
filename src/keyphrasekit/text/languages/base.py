"""What a language decides: where its words end, which are function words, which forms merge, and what a phrase is."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from keyphrasekit.text.keys import Key, fold, token_parts
from keyphrasekit.text.snowball import library_code, snowball_stem
from keyphrasekit.text.tokens import Token, tokenize

_ENGLISH_QUOTED = frozenset(["and", "of", "the", "with"])  # English names and titles turn up in any text
_ACRONYM = 3  # letters at most


class Language:
    """A language with no file of its own, which has the stop list and the stemmer that libraries have for its code.

    A language's file is a subclass that says what differs.

    Attributes:
        topical: Words of the stop list that can name a subject, such as "water" or "state".
        in_names: Words of the stop list, with a capital, that begin names, as in São Paulo.
        links: The function words that may stand within a phrase. With None, any may.
        binders: Those that mostly join two nouns into one term, as "de" does.
        plurals: Patterns for endings, with their replacements. The first that matches is applied. Without any, the
            stemmer merges a phrase's mentions, which suits a language with cases, but also joins some different words.
        attached: Matches a word that is written without a space beside it, such as French "l'".
        inflected: Matches a phrase that is not in its base form. Another mention is shown if there is one.
        capitals_mark_names: Whether a capital within a sentence does.
    """

    topical: frozenset[str] = frozenset()
    in_names: tuple[str, ...] = ()
    links: frozenset[str] | None = None
    binders: frozenset[str] = frozenset()
    plurals: tuple[tuple[str, str], ...] = ()
    attached: regex.Pattern[str] | None = None
    inflected: regex.Pattern[str] | None = None
    capitals_mark_names = True

    def __init__(self, code: str) -> None:
        self.code = code

    def __repr__(self) -> str:
        return f"Language({self.code!r})"

    def cuts(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The words in a stretch of text that spaces and punctuation do not set apart, in order."""
        return (match.span() for match in (self.attached.finditer(text, start, end) if self.attached else ()))

    def tokenize(self, text: str) -> list[Token]:
        """A text's words and marks."""
        return tokenize(text, self.cuts)

    def parts(self, token: Token) -> list[Token]:
        """The pieces of a token that carry a key."""
        return token_parts(token)

    def phrase_parts(self, phrase: str) -> list[str]:
        """The pieces of a phrase that carry a key."""
        return [part.text for token in self.tokenize(phrase) for part in self.parts(token)]

    def count_words(self, phrase: str) -> int:
        """A phrase's length, as `min_words` and `max_words` mean it."""
        return len(phrase.split())

    def is_function_word(self, word: str) -> bool:
        """A short word in capitals is taken for an acronym, unless it links the words of a shouted title."""
        folded = fold(word).rstrip("'")
        if 1 < len(folded) <= _ACRONYM and word.isupper():
            return folded in (self.links or ())
        return folded in self._function_words and word not in self.in_names

    def word_key(self, word: str) -> str:
        """What the forms of a word without hyphens have in common."""
        folded = fold(word)
        if len(folded) <= _ACRONYM:
            return folded
        if not self.plurals:
            return self.stem(folded)
        changed = (regex.subn(rf"(?<=\w{{2}})(?:{ending})$", singular, folded) for ending, singular in self.plurals)
        return next((key for key, count in changed if count), folded)

    def key(self, phrase: str) -> Key:
        """The key under which a phrase's mentions are merged."""
        return tuple(map(self.word_key, self.phrase_parts(phrase)))

    def stem(self, word: str) -> str:
        """A word in lower case by its Snowball stem, if the language has a stemmer."""
        return snowball_stem(self.code, word)

    def stem_key(self, key: Key) -> Key:
        """A key that also joins derived words."""
        return tuple(map(self.stem, key)) if self.plurals else key

    def is_phrase(self, words: Sequence[str]) -> bool:
        """Whether a run of words, with no function word at its edges, is put together as a term is."""
        inner = (fold(word).rstrip("'") for word in words[1:-1] if self.is_function_word(word))
        return self.links is None or all(word in self.links or word in _ENGLISH_QUOTED for word in inner)

    @cached_property
    def _function_words(self) -> frozenset[str]:
        from stopwordsiso import stopwords

        listed = frozenset(map(fold, stopwords(library_code(self.code))))
        return (listed | (self.links or set()) | _ENGLISH_QUOTED) - self.topical


def words(text: str) -> frozenset[str]:
    """A list of words, in the form in which they are looked up."""
    return frozenset(fold(text).split())
