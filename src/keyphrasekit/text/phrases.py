"""A phrase as users will see it, and what may be one."""

from typing import NamedTuple

from keyphrasekit.text.document import Keyphrase, Span
from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.keys import Key
from keyphrasekit.text.tokens import tokenize

_MAX_WORDS = 8


class Phrase(NamedTuple):
    """A product key, its spelling and its mentions. It is absent if it has none."""

    key: Key
    text: str
    spans: list[Span]

    def scored(self, score: float) -> Keyphrase:
        """The phrase as a result."""
        return Keyphrase(keyphrase=self.text, score=round(score, 6), present=bool(self.spans), spans=self.spans)


def is_phrase(text: str) -> bool:
    """Whether a text is only words, with a letter among them, and no function word at an edge."""
    tokens = tokenize(text)
    return (
        0 < len(tokens) <= _MAX_WORDS
        and all(token.kind in ("word", "possessive") or token.text == "&" for token in tokens)
        and tokens[0].kind == tokens[-1].kind == "word"
        and any(char.isalpha() for char in text)
        and not has_function_edge([token.text for token in tokens])
    )
