"""A user's list of phrases, keyed once for each language, so that a long list costs little for each document."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from keyphrasekit.text.keys import Key
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language

_MOST_KEYED = 1_000_000  # phrases times languages


class _Table(NamedTuple):
    """The places of the phrases with each key, and how those keys begin."""

    places: dict[Key, list[int]]
    beginnings: set[Key]


class PhraseIndex:
    """Finds the phrases that may have a given key. The caller checks each against its document.

    Regular expressions among the entries are kept apart, in `patterns`.
    """

    def __init__(self, entries: Sequence[str | re.Pattern[str]]) -> None:
        self.entries = entries
        self.phrases = [entry for entry in entries if isinstance(entry, str)]
        self.patterns = [entry for entry in entries if not isinstance(entry, str)]
        # A long list keeps the tables of only a few languages, or a server's clients could fill its memory.
        self._table = lru_cache(maxsize=max(4, _MOST_KEYED // (len(self.phrases) + 1)))(self._new_table)
        self._table(ENGLISH)  # now, before threads and forks share it

    def __reduce__(self) -> tuple[Any, ...]:
        return PhraseIndex, (self.entries,)

    def matching(self, key: Key, language: Language) -> list[str]:
        """The phrases that may have that key."""
        return [self.phrases[place] for place in self._table(language).places.get(_caseless(key, language), ())]

    def within(self, rows: Sequence[Key], language: Language) -> list[str]:
        """The phrases that may be a run in one of the rows of keys, in the list's order."""
        table = self._table(language)
        places: set[int] = set()
        for row in (_caseless(row, language) for row in rows):
            for start in range(len(row)):
                end = start + 1
                while end <= len(row) and row[start:end] in table.beginnings:
                    places.update(table.places.get(row[start:end], ()))
                    end += 1
        return [self.phrases[place] for place in sorted(places)]

    def _new_table(self, language: Language) -> _Table:
        places: defaultdict[Key, list[int]] = defaultdict(list)
        for place, phrase in enumerate(self.phrases):
            places[_caseless(language.key(phrase), language)].append(place)
        return _Table(places, {key[:end] for key in places for end in range(1, len(key) + 1)})


@lru_cache(maxsize=8)
def index_phrases(entries: tuple[str | re.Pattern[str], ...]) -> PhraseIndex:
    """The index of a list. One that is passed again at each call is keyed only once."""
    return PhraseIndex(entries)


def _caseless(key: Key, language: Language) -> Key:
    """An English word's key depends on its case, as in SARS and CNNs, and each document decides that. This does not."""
    return tuple(language.word_key(word).rstrip("s") for word in key) if language is ENGLISH else key
