"""Push near-synonyms apart."""

from collections.abc import Iterable, Iterator

import numpy as np

from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.text.document import Keyphrase

_UNRELATED = 0.3  # a cosine up to this costs nothing, since any two phrases on one subject reach it


def diversify(candidates: Iterable[Keyphrase], diversity: float, embed: Embed) -> Iterator[Keyphrase]:
    """Take the best phrase, lower the others' scores by their likeness to those taken, and repeat.

    The candidates come best first, and a score can only fall, so one is embedded only once it could be the next.
    """
    remaining = iter(candidates)
    following = next(remaining, None)
    taken: list[Floats] = []
    waiting: list[tuple[Keyphrase, Floats]] = []
    scores: list[float] = []

    def lowered(candidate: Keyphrase, cosine: float) -> float:
        return candidate["score"] * (1 - diversity * min(1, max(0, (cosine - _UNRELATED) / (1 - _UNRELATED))))

    while following or waiting:
        if following and following["score"] > max(scores, default=-1):
            vector = embed([following["keyphrase"]])[0]
            waiting.append((following, vector))
            scores.append(lowered(following, float(np.max(np.array(taken) @ vector)) if taken else 0))
            following = next(remaining, None)
            continue
        best = scores.index(max(scores))
        candidate, vector = waiting.pop(best)
        yield {**candidate, "score": scores.pop(best)}
        taken.append(vector)
        scores = [min(s, lowered(other, float(own @ vector))) for s, (other, own) in zip(scores, waiting, strict=True)]
