"""Drop near-repeats, and choose between a phrase and its parts."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.keys import Key, parts_of
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.spelling import american

_CLOSE = 0.9  # with this share of its part's score, a whole phrase is preferred
_OWN_MENTIONS = 5  # outside a longer phrase, which make a part a subject of its own
_OWN_MENTIONS_ELSEWHERE = 2  # outside English, no tagger completes a single word, which would then drive out its term
_LOOKAHEAD = 20


class _Entry(NamedTuple):
    """A phrase, its words and their stems, and the forms under which a near-repeat is known."""

    phrase: Keyphrase
    words: Key
    stems: Key
    forms: frozenset[object]

    @classmethod
    def of(cls, phrase: Keyphrase, language: Language) -> "_Entry":
        return cls(phrase, *_keys(phrase["keyphrase"], language))


def tidy(
    ranked: Iterable[Keyphrase], is_hidden: Callable[[Keyphrase], bool] = lambda _: False, language: Language = ENGLISH
) -> Iterator[Keyphrase]:
    """The phrases, which come best first, without those that add nothing to another.

    A near-repeat has the same words in another spelling, form, order or spacing. A phrase and its part both stay only
    if the part is a subject of its own. Otherwise the better one stays, and the whole phrase wins a close call.

    Args:
        ranked: It is read only a little further than the result is.
        is_hidden: Whether the user has excluded a phrase. It is not given, and a longer one does not yield to it.
        language: Of the phrases.
    """
    kept = _Kept(_OWN_MENTIONS if language is ENGLISH else _OWN_MENTIONS_ELSEWHERE)
    for entry in _without_close_parts(_Entry.of(phrase, language) for phrase in ranked):
        if kept.accepts(entry):
            hidden = is_hidden(entry.phrase)
            kept.add(entry, hidden)
            if not hidden:
                yield entry.phrase


def _without_close_parts(entries: Iterator[_Entry]) -> Iterator[_Entry]:
    """Among the best few, leave out a part that occurs only inside a phrase that is nearly as good."""
    best = itertools.islice(entries, _LOOKAHEAD)
    ahead = deque(itertools.islice(best, 1))
    while ahead:
        least = _CLOSE * ahead[0].phrase["score"]
        while ahead[-1].phrase["score"] >= least and (following := next(best, None)):
            ahead.append(following)
        part = ahead.popleft()
        close = (later for later in ahead if later.phrase["score"] >= least)
        wholes = [whole for whole in close if whole.phrase["spans"] and part.stems in parts_of(whole.stems)]
        if not (part.phrase["spans"] and wholes) or _mentions_outside(part, _offsets(wholes)):
            yield part
    yield from entries


class _Kept:
    """The phrases so far."""

    def __init__(self, own_mentions: int) -> None:
        self._own_mentions = own_mentions
        self._forms: set[object] = set()
        self._inside: set[tuple[str, int]] = set()
        self._shown: dict[Key, _Entry] = {}
        self._parts: set[Key] = set()

    def accepts(self, entry: _Entry) -> bool:
        if not self._forms.isdisjoint(entry.forms):
            return False
        free = _mentions_outside(entry, self._inside)
        if (entry.phrase["spans"] and not free) or (entry.stems in self._parts and free < self._own_mentions):
            return False
        parts = (self._shown[part] for part in parts_of(entry.words) if part in self._shown)
        least = self._own_mentions if entry.phrase["spans"] else 1  # beside a suggestion, any phrase is a subject
        return all(_mentions_outside(part, _offsets([entry])) >= least for part in parts)

    def add(self, entry: _Entry, hidden: bool) -> None:
        self._forms |= entry.forms
        self._inside |= _offsets([entry])
        self._parts |= parts_of(entry.stems)
        if not hidden:
            self._shown[entry.words] = entry


def _offsets(entries: Iterable[_Entry]) -> set[tuple[str, int]]:
    """The places within the phrases' mentions."""
    spans = (span for entry in entries for span in entry.phrase["spans"])
    return {(span["field"], offset) for span in spans for offset in range(span["start"] + 1, span["end"])}


def _mentions_outside(entry: _Entry, inside: set[tuple[str, int]]) -> int:
    spans = entry.phrase["spans"]
    return sum((s["field"], s["start"]) not in inside and (s["field"], s["end"]) not in inside for s in spans)


@lru_cache(maxsize=10_000)
def _keys(phrase: str, language: Language) -> tuple[Key, Key, frozenset[object]]:
    if language is ENGLISH:
        words = tuple(map(american, language.key(phrase)))
        content = tuple(word for word in words if not language.is_function_word(word))
    else:  # a key may be a stem or a single character, and so no longer the word that the stop list has
        words = language.key(phrase)
        tokens = (token.text for token in language.tokenize(phrase) if not language.is_function_word(token.text))
        content = tuple(part for token in tokens for part in language.key(token))
    stems = language.stem_key(words)
    return words, stems, frozenset(["".join(words), frozenset(language.stem_key(content) or stems)])
