"""A user's list of phrases, keyed once, so that a long list costs little for each document."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from keyphrasekit.text.keys import Key, product_key, word_key


class PhraseIndex:
    """Finds the phrases that may have a given key. The caller checks each against its document.

    Regular expressions among the entries are kept apart, in `patterns`.
    """

    def __init__(self, entries: Sequence[str | re.Pattern[str]]) -> None:
        self.entries = entries
        self.phrases = [entry for entry in entries if isinstance(entry, str)]
        self.patterns = [entry for entry in entries if not isinstance(entry, str)]
        self._places: defaultdict[Key, list[int]] = defaultdict(list)
        for place, phrase in enumerate(self.phrases):
            self._places[_caseless(product_key(phrase))].append(place)
        self._beginnings = {key[:end] for key in self._places for end in range(1, len(key) + 1)}

    def matching(self, key: Key) -> list[str]:
        """The phrases that may have that key."""
        return [self.phrases[place] for place in self._places.get(_caseless(key), ())]

    def within(self, rows: Sequence[Key]) -> list[str]:
        """The phrases that may be a run in one of the rows of keys, in the list's order."""
        places: set[int] = set()
        for row in map(_caseless, rows):
            for start in range(len(row)):
                end = start + 1
                while end <= len(row) and row[start:end] in self._beginnings:
                    places.update(self._places.get(row[start:end], ()))
                    end += 1
        return [self.phrases[place] for place in sorted(places)]


@lru_cache(maxsize=8)
def index_phrases(entries: tuple[str | re.Pattern[str], ...]) -> PhraseIndex:
    """The index of a list. One that is passed again at each call is keyed only once."""
    return PhraseIndex(entries)


def _caseless(key: Key) -> Key:
    """A word's key depends on its case, as in SARS and CNNs, and each document decides that. This does not."""
    return tuple(word_key(word).rstrip("s") for word in key)
