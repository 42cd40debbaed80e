"""Noun phrases by the TPG paper's grammar."""

import re
from typing import NamedTuple

from keyphrasekit.text.analysis import Analysis, one_line
from keyphrasekit.text.document import Field
from keyphrasekit.text.parts_of_speech import tag

_GRAMMAR = re.compile("[NJ]*N")  # <NN.*|JJ>*<NN.*>, with a letter for each tag


class NounPhrase(NamedTuple):
    """A longest match of the grammar: its words as spelled, and their tags."""

    field: Field
    words: tuple[str, ...]
    tags: tuple[str, ...]

    @property
    def text(self) -> str:
        """The phrase on one line."""
        return one_line(" ".join(self.words))


def noun_phrases(analysis: Analysis, tagger: str = "hanta", field: Field | None = None) -> list[NounPhrase]:
    """Every noun phrase of the document, or of one field, in reading order and with repeats."""
    phrases = []
    for sentence in analysis.sentences:
        if field in (None, sentence.field):
            words = tuple(token.text for token in sentence.tokens)
            tags = tuple(tag(sentence.tokens, tagger))
            letters = "".join("N" if label.startswith("NN") else "J" if label == "JJ" else "x" for label in tags)
            for match in _GRAMMAR.finditer(letters):
                phrases.append(NounPhrase(sentence.field, words[slice(*match.span())], tags[slice(*match.span())]))
    return phrases
