"""Signs of what kind of text a document is, whatever its subject: a paper, a question or a news story."""

import itertools
import math
from typing import NamedTuple

from keyphrasekit.text.analysis import Analysis

_REPORTING = frozenset(["according", "said", "say", "says", "told"])
_PERSONAL = frozenset(["i", "my", "you", "?"])


class Genre(NamedTuple):
    """Each is scaled to vary by about 1. Stored models depend on these values and their order."""

    size: float
    names: float
    reported: float
    personal: float

    @classmethod
    def of(cls, analysis: Analysis) -> "Genre":
        """From the body, since a title's capitals say nothing."""
        words = analysis.words[analysis.title_length :]
        names = sum(word.text.istitle() and before.letters for before, word in itertools.pairwise(words))
        total = len(words) + 20
        return cls(
            size=math.log(min(total, 1_800)) - 5,
            names=5 * math.sqrt(names / total),
            reported=10 * math.sqrt(sum(word.text in _REPORTING for word in words) / total),
            personal=6 * math.sqrt(sum(word.text.lower() in _PERSONAL for word in words) / total),
        )
