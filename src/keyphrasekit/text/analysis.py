"""A document, analysed once and shared by everything that reads it."""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from keyphrasekit.text.broken_words import SOFT_HYPHEN, join_broken_words
from keyphrasekit.text.candidates import (
    Candidates,
    Mention,
    chunk_candidates,
    ngram_candidates,
    noun_candidates,
    phrase_candidates,
)
from keyphrasekit.text.document import FIELDS, Document, Field, Span, is_missing
from keyphrasekit.text.keys import Key
from keyphrasekit.text.languages import ENGLISH, language_of
from keyphrasekit.text.languages.detection import detect
from keyphrasekit.text.names import find_names
from keyphrasekit.text.parts_of_speech import tag
from keyphrasekit.text.phrases import Phrase
from keyphrasekit.text.presence import ProductIndex, ProtocolIndex
from keyphrasekit.text.tokens import Sentence, split_sentences
from keyphrasekit.text.words import Word, read_words

_TITLE_WEIGHT = 2
_AS_SHOWN = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", SOFT_HYPHEN: ""}
)


class Analysis:
    """A document's sentences, in a `language` that is a code or "auto". Every other part is found on first use."""

    def __init__(self, document: Document, language: str = "auto") -> None:
        self.document = document
        self.language = language_of(detect(document) if language == "auto" else language)
        self.english = self.language is ENGLISH
        texts = {field: getattr(document, field) for field in FIELDS}
        self._texts = {field: join_broken_words(text) for field, text in texts.items() if not is_missing(text)}
        self.sentences = [
            Sentence(field, tokens)
            for field, text in self._texts.items()
            for tokens in split_sentences(text, self.language.cuts)
        ]
        self.title_length = sum(len(sentence.tokens) for sentence in self.sentences if sentence.field == "title")
        self._phrases: dict[Key, Phrase | None] = {}

    def part(self, sentences: list[Sentence]) -> "Analysis":
        """Some of the sentences as a document of their own, with the whole one's offsets and language."""
        part = Analysis(Document(), self.language.code)
        part.document = self.document
        part._texts = self._texts
        part.sentences = sentences
        part.title_length = sum(len(sentence.tokens) for sentence in sentences if sentence.field == "title")
        return part

    @cached_property
    def words(self) -> list[Word]:
        """Every token with its keys, punctuation and markup too. Candidates are places in this list."""
        return read_words(self.sentences, self.language)

    @cached_property
    def plain_words(self) -> list[str]:
        """Every word as it is spelled, without markup or punctuation."""
        return [token.text for sentence in self.sentences for token in sentence.tokens if token.kind == "word"]

    @cached_property
    def tags(self) -> list[str]:
        """The part of speech of each of `words`. Outside English, any word but a function word passes for a noun."""
        if not self.english:
            return ["NN" if word.content and word.letters else "X" for word in self.words]
        return [label for sentence in self.sentences for label in tag(sentence.tokens)]

    @cached_property
    def ngrams(self) -> Candidates:
        """The runs of up to five words that could be keyphrases."""
        return ngram_candidates(self.words) if self.english else phrase_candidates(self.words, self.language)

    @cached_property
    def nouns(self) -> Candidates:
        """The noun phrases."""
        return noun_candidates(self.words, self.tags) if self.english else chunk_candidates(self.words, self.ngrams)

    @cached_property
    def names(self) -> dict[int, Mention]:
        """For each word in a name of several words, that name."""
        names = find_names(self.words) if self.language.capitals_mark_names else ()
        return {place: name for name in names for place in range(*name)}

    @cached_property
    def topical(self) -> list[int]:
        """The places of the nouns and adjectives."""
        inside = {place for mentions in self.nouns.values() for mention in mentions for place in range(*mention)}
        return [place for place, label in enumerate(self.tags) if label.startswith(("JJ", "NN")) or place in inside]

    @cached_property
    def terms(self) -> Counter[str]:
        """How often each stem, and each pair of neighbouring stems, occurs. The title counts double."""
        counts: Counter[str] = Counter()
        for words, weight in ((self.words[: self.title_length], _TITLE_WEIGHT), (self.words[self.title_length :], 1)):
            keys = (word.key if word.content and word.letters else ("",) for word in words)
            stems = [part for key in keys for part in self.language.stem_key(key)]
            pairs = [f"{first} {second}" for first, second in itertools.pairwise(stems) if first and second]
            counts.update([*filter(None, stems), *pairs] * weight)
        return counts

    @cached_property
    def product(self) -> ProductIndex:
        """Presence as users see it."""
        return ProductIndex(self.sentences, self.language)

    @cached_property
    def protocol(self) -> ProtocolIndex:
        """Presence as the papers define it."""
        return ProtocolIndex(self.sentences)

    def phrase(self, key: Key) -> Phrase | None:
        """The phrase with that product key as the text spells it, or None if it has no whole mention."""
        if key not in self._phrases:
            spans = self.product.find_key(key)
            self._phrases[key] = Phrase(key, self._spelling(spans), spans) if spans else None
        return self._phrases[key]

    def slice(self, field: Field, start: int, end: int) -> str:
        """A stretch of the document on one line."""
        return one_line(self._texts[field][start:end])

    def _spelling(self, spans: Sequence[Span]) -> str:
        """The first mention that can be shown as it is, if there is one, and by preference one in its base form."""
        mentions = [self._texts[span["field"]][span["start"] : span["end"]] for span in spans]
        if inflected := self.language.inflected:
            mentions.sort(key=lambda text: bool(inflected.search(text)))
        return next((text for text in mentions if text == one_line(text)), None) or self.slice(**spans[0])


def one_line(text: str) -> str:
    """Collapse white space, spell out ligatures, and rejoin a compound that was wrapped at its hyphen."""
    text = text if text.isascii() else text.translate(_AS_SHOWN)
    return " ".join("-".join(piece.lstrip() for piece in text.replace("\r", "").split("-\n")).split())
