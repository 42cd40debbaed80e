"""HanTa's English model, which gives the British National Corpus's C5 tags."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

_Path = tuple[float, tuple[Any, ...]]  # a log probability, and the tags as nested pairs with the last one outermost
_EMPTY, _START, _END, _UNKNOWN = range(4)  # HanTa's numbers for them
_BEAM = 5


@cache
def model() -> Any:
    """The tagger, which remembers the unknown words that it has analysed."""
    from HanTa import HanoverTagger

    # An absolute path, since HanTa would first unpickle a file of that name from the working directory.
    tagger = HanoverTagger.HanoverTagger(str(Path(HanoverTagger.__file__).with_name("morphmodel_en.pgz")))
    tagger.analyze_forward = lru_cache(maxsize=25_000)(tagger.analyze_forward)
    return tagger


def c5_tags(words: Sequence[str]) -> list[str]:
    """What HanTa's `tag_sent` gives, several times sooner: its search tries every tag, and this one only the word's."""
    transitions = model().LP_trans_word
    paths: dict[tuple[int, int], _Path] = {(_EMPTY, _START): (0.0, ())}  # by their last two tags
    for place, word in enumerate(words):
        emissions = _emissions(word, place > 0)
        scores = sorted([score for score, _ in paths.values()], reverse=True) if len(paths) > _BEAM else None
        least = scores[_BEAM] - 1 if scores else -math.inf
        longer: dict[tuple[int, int], _Path] = {}
        for state, (score, tags) in paths.items():
            following = transitions[state]
            for tag, emission in emissions if score >= least else ():
                total = score + following.get(tag, -math.inf) + emission
                if (state[1], tag) not in longer or total > longer[state[1], tag][0]:
                    longer[state[1], tag] = total, (tags, tag)
        paths = longer
    _, tags = paths[max(paths, key=lambda state: paths[state][0] + transitions[state].get(_END, -math.inf))]
    names = []
    while tags:
        tags, tag = tags
        names.append(model().int2tag[tag])
    return names[::-1]


@lru_cache(maxsize=25_000)
def _emissions(word: str, case_counts: bool) -> list[tuple[int, float]]:
    """The tags that a word can have, each with its log probability. An unknown word can have any."""
    found = [pair for pair in model()._tag_word(word, 5, case_counts, conditional=True) if pair[0] != _UNKNOWN]
    return found or [(tag, 0.0) for tag in model().LP_trans_word[_EMPTY, _START] if tag != _END]
