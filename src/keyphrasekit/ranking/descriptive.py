"""The style "descriptive": whole noun phrases, ranked as readers choose them.

A logistic regression weighs the graph learners, each phrase's form, and any model's own ranking of keywords.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from keyphrasekit.ranking.features import Row
from keyphrasekit.ranking.selection import Ranking, lowered
from keyphrasekit.ranking.whole_phrases import whole_phrase
from keyphrasekit.sources.noun_ranks import noun_ranks
from keyphrasekit.store.config import read_config
from keyphrasekit.store.files import bundled
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Mention
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.keys import Key, parts_of, stem_key
from keyphrasekit.text.parts_of_speech import rarity
from keyphrasekit.text.phrases import Phrase, is_phrase

FILE = "models/descriptive/weights.json"
_BY_LENGTH = {1: 0.7, 2: 0.95}  # in words
KEYWORDS = 40  # of the model's phrases that count


@dataclass(frozen=True)
class DescriptiveModel:
    """A weight for each named feature, and the lowest score that is shown by default."""

    weights: dict[str, float]
    cut: float

    def __call__(self, row: Row) -> float:
        """A candidate's probability."""
        return 1 / (1 + math.exp(-sum(self.weights.get(name, 0) * value for name, value in row.items())))


@cache
def shipped_model() -> DescriptiveModel:
    """The one that serves every generator and ensemble, since it reads only their order."""
    return read_config(DescriptiveModel, bundled(FILE))


def descriptive(ranking: Ranking) -> Ranking:
    """The ranking with whole noun phrases in place of its present phrases. Absent ones stay as they are."""
    if not ranking.analysis.english:
        return _longer_first(ranking)
    model = shipped_model()
    keywords = list(ranking.phrases)
    present = [phrase.scored(model(row)) for phrase, row in candidates(ranking.analysis, keywords)]
    phrases = sorted([*present, *(p for p in keywords if not p["present"])], key=lambda phrase: -phrase["score"])
    return Ranking(ranking.analysis, phrases, lowered(model.cut, phrases), ranking.absent_cut)


def _longer_first(ranking: Ranking) -> Ranking:
    """Without a tagger there are no noun phrases, so the model's own phrases count for less the shorter they are."""
    count = ranking.analysis.language.count_words
    scored: list[Keyphrase] = [
        {**phrase, "score": round(phrase["score"] * _BY_LENGTH.get(count(phrase["keyphrase"]), 1), 6)}
        for phrase in ranking.phrases
    ]
    phrases = sorted(scored, key=lambda phrase: -phrase["score"])
    return ranking._replace(phrases=phrases, cut=lowered(_BY_LENGTH[2] * ranking.cut, phrases))


def candidates(analysis: Analysis, keywords: Sequence[Keyphrase]) -> Iterator[tuple[Phrase, Row]]:
    """The text's noun phrases with their features. A keyword that the tagger has missed or cut short is one too."""
    present = (analysis.product.key(phrase["keyphrase"]) for phrase in keywords if phrase["present"])
    keys = list(itertools.islice(present, KEYWORDS))
    ranks = {stem_key(key): rank**-0.5 for rank, key in reversed(list(enumerate(keys, 1)))}
    by_word = {word: rank for key, rank in sorted(ranks.items(), key=lambda pair: pair[1]) for word in key}
    nouns = noun_ranks(analysis)
    noun_at = {place: own for mentions in analysis.nouns.values() for own in mentions for place in range(*own)}

    def cuts_no_noun(mention: Mention) -> bool:
        return Mention(noun_at.get(mention.start, mention).start, noun_at.get(mention.end - 1, mention).end) == mention

    missed = (key for key in keys[:10] if key not in nouns and any(map(cuts_no_noun, analysis.ngrams.get(key, ()))))
    for key in [*nouns, *missed]:
        found = analysis.phrase(key)
        if not (found and is_phrase(found.text) and (phrase := whole_phrase(found, analysis, compounds=False))):
            continue
        stems = stem_key(key)
        graph = nouns.get(key) or next((nouns[noun] for noun in nouns if noun in parts_of(key)), {})
        keyword = {
            "keyword.whole": ranks.get(stems, 0),
            "keyword.part": max([0, *(ranks.get(part, 0) for part in parts_of(stems))]),
            "keyword.words": fmean([by_word.get(word, 0) for word in stems]),
            "keyword.weakest_word": min(by_word.get(word, 0) for word in stems),
        }
        yield phrase, graph | keyword | _form(analysis, (analysis.nouns.get(key) or analysis.ngrams[key]), stems)


def _form(analysis: Analysis, mentions: Sequence[Mention], stems: Key) -> Row:
    words = analysis.words[slice(*mentions[0])]
    rarities = [rarity(word.text) for word in words]
    counts = [math.log1p(analysis.terms[word]) for word in stems]
    return {
        f"text.words={min(len(words), 5)}": 1,
        "text.size": math.log(min(len(analysis.words), 1_800) + 20),
        "text.mentions": math.log(len(mentions)),
        "text.lone_mentions": math.log(len(mentions)) * (len(words) == 1),
        "text.first": math.log(mentions[0].start + 10),
        "text.word_count": fmean(counts),
        "text.head_count": counts[-1],
        "text.rarity": fmean(rarities),
        "text.first_rarity": rarities[0],
        "text.head_rarity": rarities[-1],
        "text.name": all(word.text[0].isupper() for word in words) and mentions[-1].start >= analysis.title_length,
    }
