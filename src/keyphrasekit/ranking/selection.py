"""From a model's ranking to the list that a user asked for."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

from keyphrasekit.ranking.diversity import diversify
from keyphrasekit.ranking.options import Options
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.ranking.vocabulary import listed_entries, thesaurus_entries
from keyphrasekit.runtime.embeddings import MeanEmbedder, minilm, opening_embedder
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.phrase_index import PhraseIndex
from keyphrasekit.text.vocabulary import Vocabulary

_NEARLY = 0.7  # of the best score


class Ranking(NamedTuple):
    """A document's phrases, best first, and the lowest scores that the model shows by default.

    Near-repeats and parts of other phrases are dropped from it, unless it is to stay `untouched`.
    """

    analysis: Analysis
    phrases: Iterable[Keyphrase]
    cut: float
    absent_cut: float
    untouched: bool = False

    def reaches_cut(self, phrase: Keyphrase) -> bool:
        """Whether the model shows the phrase by default."""
        return phrase["score"] >= (self.cut if phrase["present"] else self.absent_cut)


def lowered(cut: float, phrases: Iterable[Keyphrase]) -> float:
    """A cut that the text's best phrase reaches, and those nearly as good, however unsure the model is."""
    return min(cut, next((_NEARLY * phrase["score"] for phrase in phrases if phrase["present"]), cut))


def select(
    ranking: Ranking, options: Options, embedder: Callable[[], MeanEmbedder | None] | None = None
) -> list[Keyphrase]:
    """Apply the options. The ranking is read only as far as they need. `embedder` gives one in place of the English."""
    if options.vocabulary is not None:
        ranking = _in_vocabulary(ranking, options.vocabulary, options, embedder or opening_embedder)
    language = ranking.analysis.language
    phrases: Iterable[Keyphrase] = (phrase for phrase in ranking.phrases if _has_length(phrase, options, language))
    is_excluded = partial(_is_excluded, analysis=ranking.analysis, exclude=options.exclude)
    phrases = filterfalse(is_excluded, phrases) if ranking.untouched else tidy(phrases, is_excluded, language)
    phrases = (phrase for phrase in phrases if options.kind in ("all", "present" if phrase["present"] else "absent"))
    if options.diversity:
        phrases = diversify(phrases, options.diversity, (embedder and embedder()) or minilm())

    by_default = options.min_score is None and options.top_k is None
    least = min(ranking.cut, ranking.absent_cut) if by_default else options.min_score or 0
    selected: list[Keyphrase] = []
    for phrase in islice(takewhile(lambda p: p["score"] >= least, phrases), options.top_k):
        if ranking.reaches_cut(phrase):
            selected.append(phrase)
        elif not by_default:
            selected.append({**phrase, "below_cut": True})
    return selected


def _in_vocabulary(
    ranking: Ranking, vocabulary: Vocabulary, options: Options, embedder: Callable[[], MeanEmbedder | None]
) -> Ranking:
    """The vocabulary's entries in place of the phrases."""
    analysis = ranking.analysis
    if not vocabulary.has_ids:
        return ranking._replace(
            phrases=listed_entries(vocabulary, analysis, ranking.phrases, ranking.cut), untouched=True
        )
    embed = None if options.preset == "fast" else embedder()
    entries, cut = thesaurus_entries(vocabulary, analysis, ranking.phrases, embed, options.explain)
    return Ranking(analysis, entries, lowered(cut, entries), cut, untouched=True)


def _has_length(phrase: Keyphrase, options: Options, language: Language) -> bool:
    words = language.count_words(phrase["keyphrase"])
    return options.min_words <= words <= (options.max_words or words)


def _is_excluded(phrase: Keyphrase, analysis: Analysis, exclude: PhraseIndex | None) -> bool:
    if exclude is None:
        return False
    if any(pattern.search(phrase["keyphrase"]) for pattern in exclude.patterns):
        return True
    key = analysis.product.key(phrase["keyphrase"])
    return any(analysis.product.key(excluded) == key for excluded in exclude.matching(key, analysis.language))
