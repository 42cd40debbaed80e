"""A cheap test for text that an English model should not be trusted with."""

from __future__ import annotations

from collections.abc import Sequence

import regex

from keyphrasekit.text.function_words import FUNCTION_WORDS

_LATIN = regex.compile(r"\p{Latin}")
_LETTER = regex.compile(r"\p{L}")
# Common function words of other languages in Latin script, less any that are English words too.
_FOREIGN = frozenset(
    """al auch auf aus av avec bei che ci com como con da dan dans das dei del della dem den der des det di du een ein
    eine einem einen einer el em en est et ett för für het il ist jest la las le les los mit na nel nicht nie não och
    oder og para por pour que qui se sich sind się som sont sur um uma una und une va ve voor von werden wir wird yang
    zijn zu zum zur är""".split()
)


def is_english(words: Sequence[str]) -> bool:
    """False when most letters are not Latin, or when other languages' function words outnumber English ones."""
    text = "".join(words)
    if not text.isascii() and 2 * len(_LATIN.findall(text)) < len(_LETTER.findall(text)):
        return False
    lower = [word for word in words if word.islower()]  # so that Los Angeles and DES are not counted
    foreign = [word for word in lower if word in _FOREIGN]
    return len(set(foreign)) < 2 or len(foreign) <= sum(word in FUNCTION_WORDS for word in lower)
