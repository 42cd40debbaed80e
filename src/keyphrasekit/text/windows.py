"""Cut a long document into windows that a model can read."""

import math
from collections.abc import Callable, Iterator, Sequence

from keyphrasekit.text.tokens import Sentence


def windows(sentences: Sequence[Sentence], size: Callable[[Sentence], int], limit: int) -> list[list[Sentence]]:
    """Runs of whole sentences, each within `limit` by the measure `size`, that together cover the document.

    They are of about equal size, because a model finds keyphrases even in a scrap that is left over.
    """
    pieces = [piece for sentence in sentences for piece in _fit(sentence, size, limit)]
    left = sum(length for _, length in pieces)
    result: list[list[Sentence]] = []
    used = 0
    aim = 0.0
    for sentence, length in pieces:
        if not result or used + length > limit or used >= aim > 0:
            result.append([])
            used = 0
            aim = left / math.ceil(left / limit) if left > limit else 0
        result[-1].append(sentence)
        used += length
        left -= length
    return result


def _fit(sentence: Sentence, size: Callable[[Sentence], int], limit: int) -> Iterator[tuple[Sentence, int]]:
    """The sentence with its size, halved until the pieces fit."""
    length = size(sentence)
    middle = len(sentence.tokens) // 2
    if length <= limit or not middle:
        yield sentence, length
    else:
        yield from _fit(Sentence(sentence.field, sentence.tokens[:middle]), size, limit)
        yield from _fit(Sentence(sentence.field, sentence.tokens[middle:]), size, limit)
