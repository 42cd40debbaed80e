"""Hold results to a controlled vocabulary."""

from collections.abc import Iterable

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.keys import Key
from keyphrasekit.text.phrase_index import PhraseIndex

_BROADER = 0.5  # the share of a phrase's score that goes to an entry which is only its head


def vocabulary_entries(
    vocabulary: PhraseIndex, analysis: Analysis, candidates: Iterable[Keyphrase], cut: float
) -> list[Keyphrase]:
    """The entries that the candidates stand for, and those in the text, which always reach the cut."""
    index = analysis.product
    scores: dict[Key, float] = {}
    for candidate in candidates:
        key = index.key(candidate["keyphrase"])
        for start in range(len(key)):  # "deep neural network" speaks for "neural network" too
            score = candidate["score"] * (_BROADER if start else 1)
            scores[key[start:]] = max(score, scores.get(key[start:], 0))

    entries: dict[Key, Keyphrase] = {}
    for entry in vocabulary.within([index.keys, *scores]):
        key = index.key(entry)
        spans = index.find_key(key)
        if key not in entries and (spans or key in scores):
            floor = cut + (1 - cut) * 0.25 * len(spans) / (len(spans) + 2) if spans else 0
            score = max(floor, scores.get(key, 0))
            entries[key] = Keyphrase(keyphrase=entry, score=score, present=bool(spans), spans=spans)
    return sorted(entries.values(), key=lambda entry: -entry["score"])
