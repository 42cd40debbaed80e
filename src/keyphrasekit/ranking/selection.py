"""From a model's ranking to the list that a user asked for."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from keyphrasekit.ranking.diversity import diversify
from keyphrasekit.ranking.options import Options
from keyphrasekit.sources.vocabulary import vocabulary_entries
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase


class Ranking(NamedTuple):
    """A document's phrases, best first, and the lowest scores that the model shows by default."""

    analysis: Analysis
    phrases: Iterable[Keyphrase]
    cut: float
    absent_cut: float

    def reaches_cut(self, phrase: Keyphrase) -> bool:
        """Whether the model shows the phrase by default."""
        return phrase["score"] >= (self.cut if phrase["present"] else self.absent_cut)


def select(ranking: Ranking, options: Options) -> list[Keyphrase]:
    """Apply the options. The ranking is read only as far as they need."""
    phrases = ranking.phrases
    if options.vocabulary is not None:
        phrases = vocabulary_entries(options.vocabulary, ranking.analysis, phrases, ranking.cut)
    phrases = (phrase for phrase in phrases if _is_wanted(phrase, ranking.analysis, options))
    if options.diversity:
        phrases = diversify(phrases, options.diversity)

    by_default = options.min_score is None and options.top_k is None
    least = min(ranking.cut, ranking.absent_cut) if by_default else options.min_score or 0
    selected: list[Keyphrase] = []
    for phrase in itertools.islice(itertools.takewhile(lambda p: p["score"] >= least, phrases), options.top_k):
        if ranking.reaches_cut(phrase):
            selected.append(phrase)
        elif not by_default:
            selected.append({**phrase, "below_cut": True})
    return selected


def _is_wanted(phrase: Keyphrase, analysis: Analysis, options: Options) -> bool:
    if options.kind not in ("all", "present" if phrase["present"] else "absent"):
        return False
    words = len(phrase["keyphrase"].split())
    if not options.min_words <= words <= (options.max_words or words):
        return False
    if options.exclude is None:
        return True
    if any(pattern.search(phrase["keyphrase"]) for pattern in options.exclude.patterns):
        return False
    key = analysis.product.key(phrase["keyphrase"])
    return all(analysis.product.key(excluded) != key for excluded in options.exclude.matching(key))
