"""The themes of a long document: each section is ranked as a document of its own, and the rankings are joined."""

import heapq
import itertools
import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from keyphrasekit.ranking.selection import Ranking
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.keys import Key
from keyphrasekit.text.tokens import Sentence
from keyphrasekit.text.windows import windows

Rank = Callable[[Iterable[Analysis]], Iterable[Ranking]]
# In words and punctuation marks. A section mostly fits one pass of an encoder.
_LONG = 1_800
_SECTION = 380
_ENDING = 40  # at least
_COUNTED = 20  # of a section's phrases
_THEMES = 12  # shown by default, with any from the opening and the ending
_EDGE = 3  # of the opening's or the ending's best phrases, the first that is no theme yet becomes one
_WEAKEST = 0.3  # of the best theme's score


def in_sections(rank: Rank, analyses: Iterable[Analysis]) -> Iterator[Ranking]:
    """Each document's ranking. A long one's is made from those of its sections."""
    pending: deque[tuple[Analysis, int]] = deque()

    def parts() -> Iterator[Analysis]:
        for analysis in analyses:
            own = _sections(analysis.sentences)
            pending.append((analysis, len(own) or 1))
            yield from map(analysis.part, own) if own else [analysis]

    rankings = iter(rank(parts()))
    for first in rankings:
        analysis, count = pending.popleft()
        yield first if count == 1 else _join(analysis, [first, *itertools.islice(rankings, count - 1)])


def _sections(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """None for a short document. The closing lines are one more, since models favour what a text starts with."""

    def size(sentence: Sentence) -> int:
        return len(sentence.tokens)

    if sum(map(size, sentences)) <= _LONG:
        return []
    sections = windows(sentences, size, _SECTION)
    sizes = itertools.accumulate(map(size, reversed(sections[-1])))
    closing = next((count for count, total in enumerate(sizes, 1) if total >= _ENDING), len(sections[-1]))
    return [*sections, sections[-1][-closing:]]


def _join(analysis: Analysis, sections: Sequence[Ranking]) -> Ranking:
    """The opening, the last section and the closing lines each add a theme, if their best are not all there."""
    rests = [iter(section.phrases) for section in sections]
    leading = [list(tidy(itertools.islice(rest, _COUNTED), language=analysis.language)) for rest in rests]
    themes = _themes(analysis, leading)
    scores = sorted((phrase["score"] for phrase in themes.values()), reverse=True) or [1.0]
    cut = round(max(scores[:_THEMES][-1], _WEAKEST * scores[0]), 6)  # as scores are, so that one can equal it
    for phrases in (leading[0], *leading[-2:]):
        keys = (_key(phrase, analysis) for phrase in phrases[:_EDGE] if phrase["present"])
        if key := next((key for key in keys if themes[key]["score"] < cut), None):
            themes[key] = _rescored(themes[key], cut)

    def others() -> Iterator[Keyphrase]:
        seen = set(themes)
        for phrase in heapq.merge(*rests, key=lambda phrase: -phrase["score"]):
            if (key := _key(phrase, analysis)) not in seen:
                seen.add(key)
                yield _rescored(_in_whole(phrase, analysis), 0.99 * scores[-1] * phrase["score"])

    best = sorted(themes.values(), key=lambda phrase: -phrase["score"])
    return Ranking(analysis, itertools.chain(best, others()), cut, cut)


def _themes(analysis: Analysis, sections: Sequence[Sequence[Keyphrase]]) -> dict[Key, Keyphrase]:
    """Scores add up as squares, so that leading a few sections counts for more than trailing in many."""
    found: defaultdict[Key, list[Keyphrase]] = defaultdict(list)
    for phrase in itertools.chain.from_iterable(sections):
        found[_key(phrase, analysis)].append(phrase)
    totals = {key: math.hypot(*(phrase["score"] for phrase in own)) for key, own in found.items()}
    highest = max((phrase["score"] for own in found.values() for phrase in own), default=0)
    scale = highest / (max(totals.values(), default=0) or 1)
    themes = {}
    for key, own in found.items():
        theme = _in_whole(max(own, key=lambda phrase: (phrase["present"], phrase["score"])), analysis)
        if "votes" in theme:
            votes: Counter[str] = Counter()
            for phrase in own:
                votes.update(phrase["votes"])
            theme["votes"] = dict(votes)
        themes[key] = _rescored(theme, scale * totals[key])
    return themes


def _key(phrase: Keyphrase, analysis: Analysis) -> Key:
    return analysis.language.stem_key(analysis.product.key(phrase["keyphrase"]))


def _in_whole(phrase: Keyphrase, analysis: Analysis) -> Keyphrase:
    """The phrase with its mentions in the whole document, where one that is absent from its section may stand."""
    found = analysis.phrase(analysis.product.key(phrase["keyphrase"]))
    return {**phrase, **found.scored(phrase["score"])} if found else phrase.copy()


def _rescored(phrase: Keyphrase, score: float) -> Keyphrase:
    phrase["score"] = round(score, 6)
    if "votes" in phrase:
        total = sum(phrase["votes"].values()) or 1
        phrase["votes"] = {name: score * vote / total for name, vote in phrase["votes"].items()}
    return phrase
