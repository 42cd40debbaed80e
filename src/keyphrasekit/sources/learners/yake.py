"""YAKE."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np

from keyphrasekit.sources.learners.inputs import TextInput
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.keys import Key
from keyphrasekit.text.words import Word


def yake(doc: TextInput, max_words: int = 3) -> Scores:
    """Words that are early, frequent, capitalised and have few different neighbours (Campos et al., 2020).

    Its own score is a cost, so the sign is turned.
    """
    costs = _word_costs(doc.analysis.words)
    scores = {}
    for key, mentions in doc.analysis.ngrams.items():
        start, end = mentions[0]
        if end - start <= max_words:
            # A word without a cost, such as "of", multiplies by 2: it tells nothing, and makes the phrase longer.
            known = [costs[word.key] for word in doc.analysis.words[start:end] if word.key in costs]
            scores[key] = -math.prod(known) * 2 ** (end - start - len(known)) / (len(mentions) * (1 + sum(known)))
    return scores


def _word_costs(words: Sequence[Word]) -> dict[Key, float]:
    places: dict[Key, list[int]] = defaultdict(list)
    for n, word in enumerate(words):
        if word.content and word.letters:
            places[word.key].append(n)
    counts = np.array([len(found) for found in places.values()] or [1])
    usual = float(counts.mean() + counts.std())
    most = int(counts.max())

    costs = {}
    for key, found in places.items():
        sentences = {words[n].sentence for n in found}
        before, after = (_neighbours(words, found, step) for step in (-1, 1))
        capitals = sum(
            words[n].text[0].isupper()
            and (words[n].text.isupper() or (n > 0 and words[n - 1].sentence == words[n].sentence))
            for n in found
        )
        casing = capitals / (1 + math.log(len(found)))
        position = math.log(math.log(3 + median(sentences)))
        variety = 1 + sum(len(set(side)) / len(side) for side in (before, after) if side) * len(found) / most
        spread = len(sentences) / (words[-1].sentence + 1)
        costs[key] = variety * position / (casing + (len(found) / usual + spread) / variety)
    return costs


def _neighbours(words: Sequence[Word], places: Sequence[int], step: int) -> list[Key]:
    pairs = ((words[n], words[n + step]) for n in places if 0 <= n + step < len(words))
    return [other.key for word, other in pairs if other.letters and other.sentence == word.sentence]
