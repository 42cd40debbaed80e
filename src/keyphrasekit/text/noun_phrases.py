"""Noun phrases by the TPG paper's grammar."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from keyphrasekit.text.analysis import Analysis, one_line
from keyphrasekit.text.document import Field
from keyphrasekit.text.parts_of_speech import tag

GRAMMAR = "NP: {<NN.*|JJ>*<NN.*>}"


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
            tagged = list(zip((token.text for token in sentence.tokens), tag(sentence.tokens, tagger), strict=True))
            for chunk in _parser().parse(tagged).subtrees(lambda tree: tree.label() == "NP"):
                words, tags = zip(*chunk.leaves(), strict=True)
                phrases.append(NounPhrase(sentence.field, words, tags))
    return phrases


@cache
def _parser() -> Any:
    from nltk import RegexpParser  # takes seconds to import

    return RegexpParser(GRAMMAR)
