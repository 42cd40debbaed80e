"""Find the names of several words, which a keyphrase should not cut."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from keyphrasekit.text.candidates import MAX_NGRAM, Mention
from keyphrasekit.text.parts_of_speech import is_title_case
from keyphrasekit.text.words import Word

# A letter for each word: C is capitalised, L a capital letter alone, o is "of", and w any other content word.
_NAME = re.compile(r"C(?:o?C)+L?|(?P<lettered>[Cw]L)")
_LETTERED = frozenset(["class", "factor", "hepatitis", "influenza", "protein", "type", "vitamin"])


def find_names(words: Sequence[Word]) -> list[Mention]:
    """Runs of capitalised words, as in Bank of England, and terms that end in a letter, as in hepatitis A."""
    sentences = (list(own) for _, own in itertools.groupby(words, key=lambda word: word.sentence))
    matches = list(_NAME.finditer("".join(map(_shapes, sentences))))
    uses = Counter(words[match.start()].key + words[match.end() - 1].key for match in matches)

    def is_term(head: Word, letter: Word) -> bool:
        """Unlike "a graph G", which is said once."""
        return head.text.lower() in _LETTERED or uses[head.key + letter.key] > 1

    return [
        Mention(*match.span())
        for match in matches
        if len(match[0]) <= MAX_NGRAM and (not match["lettered"] or is_term(*words[match.start() : match.end()]))
    ]


def _shapes(sentence: Sequence[Word]) -> str:
    """A capital says nothing at a sentence's start, or in a heading."""
    shapes = "".join(map(_shape, sentence))
    if "C" in shapes[1:] and is_title_case([word.text for word in sentence]):
        return " " * len(shapes)
    return ("w" if sentence[0].content else " ") + shapes[1:]


def _shape(word: Word) -> str:
    text = word.text
    if len(text) == 1:
        return "L" if text.isupper() and text != "I" else " "
    if not (word.content and word.letters):
        return "o" if text == "of" else " "
    return "C" if text[0].isupper() and text[1].islower() else "w"
