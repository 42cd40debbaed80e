"""The evidence for a vocabulary's entries in one document, as a table that a trained or an untrained ranker reads."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import largest
from keyphrasekit.sources.vocabulary.matches import as_result, find_entries, match_features
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.vocabulary import Vocabulary, wordings

_BY_MEANING = 30  # entries that are proposed
_SOURCES = {"text": "matched", "meaning": "by_meaning", "phrases": "phrase", "records": "known", "narrower": "narrower"}


class EntryEvidence:
    """Each feature maps some entries' places to values, and is 0 for the others. An entry with any is a candidate."""

    def __init__(self, vocabulary: Vocabulary, analysis: Analysis) -> None:
        self.analysis = analysis
        self._vocabulary = vocabulary
        self._matches = find_entries(vocabulary, analysis)
        self._features: dict[str, Mapping[int, float]] = dict(match_features(self._matches, analysis))
        self._cosines: Floats | None = None

    @property
    def places(self) -> list[int]:
        """The candidates so far."""
        return sorted(set().union(*self._features.values()))

    def add(self, features: Mapping[str, Mapping[int, float]]) -> None:
        """More evidence, and with it more candidates."""
        self._features |= features

    def add_meaning(self, cosines: Floats) -> None:
        """How like each entry's label is to the document."""
        self._cosines = cosines
        best = largest(cosines, _BY_MEANING).tolist()
        self._features["by_meaning"] = {place: 1 / (1 + rank / 3) for rank, place in enumerate(best)}

    def add_broader(self, weights: Mapping[int, float]) -> None:
        """Propose the entries above those, each with the greatest weight below it."""
        above: dict[int, float] = {}
        for place, weight in weights.items():
            above |= {own: max(weight, above.get(own, 0)) for own in self._vocabulary.broader(place)}
        self._features["narrower"] = above

    def feature(self, name: str) -> Mapping[int, float]:
        """One feature's values."""
        return self._features.get(name, {})

    def matrix(self, names: Sequence[str]) -> Floats:
        """A row for each of the `places`, and a column for each name."""
        places = self.places
        rows = {place: row for row, place in enumerate(places)}
        matrix = np.zeros((len(places), len(names)), np.float32)
        derived = self._derived(places)
        for column, name in enumerate(names):
            if name in derived:
                matrix[:, column] = derived[name]
            elif values := self.feature(name):
                matrix[[rows[place] for place in values], column] = list(values.values())
        return matrix

    def results(self, scores: Mapping[int, float], explain: bool) -> list[Keyphrase]:
        """The entries with those scores, best first."""
        results = []
        for place in sorted(scores, key=lambda place: (-scores[place], place)):
            entry = self._vocabulary.entries[place]
            results.append(as_result(entry, scores[place], self._matches.get(place, []), self.analysis))
            if explain:
                results[-1]["sources"] = [source for source, name in _SOURCES.items() if place in self.feature(name)]
        return results

    def _derived(self, places: list[int]) -> dict[str, Sequence[float]]:
        """The features that every candidate has. `covered` is the share of a label's words that the text holds."""
        terms = self.analysis.terms
        language = self.analysis.language
        stems = [_stems(self._vocabulary.entries[place].heading_in(language.code), language) for place in places]
        counts = [[terms.get(stem, 0) for stem in own] or [0] for own in stems]
        derived: dict[str, Sequence[float]] = {
            "words": [math.log(len(own)) for own in counts],
            "covered": [sum(map(bool, own)) / len(own) for own in counts],
            "rarest_word": [math.log1p(min(own)) for own in counts],
            "length": [math.log1p(len(self.analysis.words) / 100)] * len(places),
        }
        if self._cosines is not None:
            derived["cosine"] = self._cosines[places].tolist()
            derived["cosine_gap"] = (self._cosines[places] - self._cosines.max()).tolist()
        return derived


@lru_cache(maxsize=100_000)
def _stems(heading: str, language: Language) -> tuple[str, ...]:
    words = (word for word in language.key(wordings(heading)[-1]) if any(map(str.isalpha, word)))
    return language.stem_key(tuple(word for word in words if not language.is_function_word(word)))
