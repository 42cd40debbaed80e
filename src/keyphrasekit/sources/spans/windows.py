"""A document as an encoder's windows, each with the places of its words and n-grams."""

import bisect
import itertools
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.tokens import Sentence
from keyphrasekit.text.windows import windows

_MAX_PIECES = 8  # of one word; its first piece stands for it anyway


class Window(NamedTuple):
    """What one encoder pass reads, as arrays of integers, or as tensors in training. Mentions are sorted by length."""

    ids: Any
    first_pieces: Any  # where each word begins in `ids`
    starts: Any  # each mention's first word, counted from the window's
    lengths: Any
    phrases: Any  # each mention's place among the document's n-grams


class WindowMaker:
    """Tokenises word by word, so that no offset has to be mapped back, and no text can act as a special token."""

    def __init__(
        self, tokenizer: Any, first: int, separator: int, unknown: int, max_tokens: int, skips_spaces: bool
    ) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._first = first
        self._separator = separator
        self._unknown = unknown
        self._space = tokenizer.token_to_id("▁") if skips_spaces else None
        self._limit = max_tokens - 3
        self._pieces = lru_cache(maxsize=25_000)(self._tokenize)

    def __call__(self, analysis: Analysis) -> list[Window]:
        """Windows that cover every word once, in order."""
        counts = [sum(len(s.tokens) for s in part) for part in windows(analysis.sentences, self._size, self._limit)]
        edges = [0, *itertools.accumulate(counts)]
        mentions: list[list[tuple[int, int, int]]] = [[] for _ in counts]
        for phrase, places in enumerate(analysis.ngrams.values()):
            for start, end in places:
                number = bisect.bisect(edges, start) - 1
                if end <= edges[number + 1]:
                    mentions[number].append((end - start, start - edges[number], phrase))

        result = []
        for (start, end), found in zip(itertools.pairwise(edges), mentions, strict=True):
            ids = [self._first]
            first_pieces = []
            for place, word in enumerate(analysis.words[start:end], start):
                if place == analysis.title_length > start:
                    ids.append(self._separator)
                first_pieces.append(len(ids))
                beside = analysis.words[max(0, place - 1) : place + 2] if word.text.isupper() else ()
                ids += self._pieces(word.text, word.kind, any(other.text.islower() for other in beside))
            lengths, starts, phrases = np.array(sorted(found), np.int64).reshape(-1, 3).T
            result.append(Window(np.array([*ids, self._separator]), np.array(first_pieces), starts, lengths, phrases))
        return result

    def _size(self, sentence: Sentence) -> int:
        return sum(len(self._pieces(token.text, token.kind, token.text.isupper())) for token in sentence.tokens)

    def _tokenize(self, text: str, kind: str, is_acronym: bool) -> list[int]:
        if kind in ("noise", "placeholder"):
            text = "10" if text[1:-1] == "digit" else ","
        elif is_acronym and is_function_word(text.lower()) and not is_function_word(text):
            text = f"{text[0]}X{text[1:]}"  # an uncased encoder would read WHO as "who", but takes WXHO for a name
        ids: list[int] = self._tokenizer.encode(f" {text}", add_special_tokens=False).ids
        return [piece for piece in ids if piece != self._space][:_MAX_PIECES] or [self._unknown]
