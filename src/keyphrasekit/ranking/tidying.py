"""Drop the near-repeats and the fragments of better phrases."""

from collections.abc import Iterable, Iterator

from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import Key, parts_of, product_key, stem_key


def tidy(ranked: Iterable[Keyphrase]) -> Iterator[Keyphrase]:
    """The phrases, which come best first, without those that add nothing to an earlier one.

    A near-repeat has the same words in another form, order or spacing. A present phrase is a fragment if each of its
    mentions starts or ends inside one of a better phrase. An absent one is if it is a part of a better absent one.
    """
    seen: set[object] = set()
    inside: set[tuple[str, int]] = set()  # the offsets within the mentions so far
    absent_parts: set[Key] = set()
    for phrase in ranked:
        words = product_key(phrase["keyphrase"])
        key = stem_key(words)
        forms = {"".join(words), frozenset(stem_key(tuple(w for w in words if not is_function_word(w))) or key)}
        spans = phrase["spans"]
        if spans:
            fragment = all((s["field"], s["start"]) in inside or (s["field"], s["end"]) in inside for s in spans)
        else:
            fragment = key in absent_parts
        if not fragment and seen.isdisjoint(forms):
            seen |= forms
            inside.update((s["field"], offset) for s in spans for offset in range(s["start"] + 1, s["end"]))
            absent_parts |= set() if spans else parts_of(key)
            yield phrase
