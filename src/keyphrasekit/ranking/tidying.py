"""Drop the near-repeats and the fragments of better phrases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from keyphrasekit.ranking.evidence import contains
from keyphrasekit.text.document import Keyphrase, Span
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import product_key, stem_key
from keyphrasekit.text.presence import Key


def tidy(ranked: Iterable[Keyphrase]) -> Iterator[Keyphrase]:
    """The phrases, which come best first, without those that add nothing to an earlier one.

    A near-repeat has the same words in another form, order or spacing. A present phrase is a fragment if it never
    stands clear of better ones, and an absent phrase if it is a part of a better absent one.
    """
    seen: set[object] = set()
    mentions: list[Span] = []
    absent: list[Key] = []
    for phrase in ranked:
        words = product_key(phrase["keyphrase"])
        key = stem_key(words)
        forms = {"".join(words), frozenset(stem_key(tuple(w for w in words if not is_function_word(w))) or key)}
        if phrase["present"]:
            fragment = all(_is_cut_from(span, mentions) for span in phrase["spans"])
        else:
            fragment = any(contains(other, key) for other in absent)
        if not fragment and seen.isdisjoint(forms):
            seen |= forms
            mentions += phrase["spans"]
            absent += [] if phrase["present"] else [key]
            yield phrase


def _is_cut_from(span: Span, others: Sequence[Span]) -> bool:
    """Whether a mention starts or ends inside another. One that holds the other whole is a more specific phrase."""
    start, end = span["start"], span["end"]
    return any(
        o["field"] == span["field"] and (o["start"] < start < o["end"] or o["start"] < end < o["end"]) for o in others
    )
