"""Hold results to a controlled vocabulary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.keys import fold, phrase_parts, word_key

_BROADER = 0.5  # the share of a phrase's score that goes to an entry which is only its head


class Vocabulary:
    """Entries indexed by their first word, so that a large thesaurus costs little for each document."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[tuple[int, str]]] = {}
        for position, entry in enumerate(entries):
            for handle in _handles(phrase_parts(entry)[:1]):
                self._by_first_word.setdefault(handle, []).append((position, entry))

    def apply(self, analysis: Analysis, candidates: Sequence[Keyphrase], cut: float) -> list[Keyphrase]:
        """The entries that the candidates stand for, then those in the text, which always reach the cut."""
        index = analysis.product
        scores: dict[tuple[str, ...], float] = {}
        for candidate in candidates:
            key = index.key(candidate["keyphrase"])
            for start in range(len(key)):  # "deep neural network" speaks for "neural network" too
                score = candidate["score"] * (_BROADER if start else 1)
                scores[key[start:]] = max(score, scores.get(key[start:], 0))

        entries: dict[tuple[str, ...], Keyphrase] = {}
        for entry in self._starting_in([*analysis.words, *(candidate["keyphrase"] for candidate in candidates)]):
            key, spans = index.key(entry), index.find(entry)
            if key not in entries and (spans or key in scores):
                floor = cut + (1 - cut) * 0.25 * len(spans) / (len(spans) + 2) if spans else 0
                score = max(floor, scores.get(key, 0))
                entries[key] = Keyphrase(keyphrase=entry, score=score, present=bool(spans), spans=spans)
        return sorted(entries.values(), key=lambda entry: -entry["score"])

    def _starting_in(self, texts: Iterable[str]) -> Iterator[str]:
        handles = _handles(part for text in set(texts) for part in phrase_parts(text))
        return (entry for _, entry in sorted({pair for h in handles for pair in self._by_first_word.get(h, ())}))


def _handles(words: Iterable[str]) -> set[str]:
    return {handle for word in words for handle in (word_key(word), fold(word))}
