"""A document as an encoder's windows, each with its words and n-grams as tensors."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch

from keyphrasekit.text.analysis import Analysis, Sentence
from keyphrasekit.text.candidates import Candidates
from keyphrasekit.text.windows import windows
from keyphrasekit.text.words import Word

_MAX_PIECES = 8  # of one word; its first piece stands for it anyway


class Window(NamedTuple):
    """What one encoder pass reads. Mentions are sorted by length, and `starts` counts from the window's first word."""

    ids: torch.Tensor
    first_pieces: torch.Tensor  # where each word begins in `ids`
    starts: torch.Tensor
    lengths: torch.Tensor
    phrases: torch.Tensor  # each mention's place among the document's candidates


class WindowMaker:
    """Tokenises word by word, so that no offset has to be mapped back, and no text can act as a special token."""

    def __init__(self, tokenizer: Any, max_tokens: int) -> None:
        self._backend, self._limit = tokenizer.backend_tokenizer, max_tokens - 3
        self._backend.no_truncation()
        self._backend.no_padding()
        self._first, self._last = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._unknown = tokenizer.unk_token_id
        self._pieces = lru_cache(maxsize=25_000)(self._tokenize)

    def __call__(self, analysis: Analysis, words: Sequence[Word], ngrams: Candidates) -> list[Window]:
        """Windows that cover every word once, in order."""

        def size(sentence: Sentence) -> int:
            return sum(len(self._pieces(token.text, token.kind)) for token in sentence.tokens)

        counts = [sum(len(s.tokens) for s in part) for part in windows(analysis.sentences, size, self._limit)]
        edges = [0, *itertools.accumulate(counts)]
        mentions: list[list[tuple[int, int, int]]] = [[] for _ in counts]
        for phrase, places in enumerate(ngrams.values()):
            for start, end in places:
                n = bisect.bisect(edges, start) - 1
                if end <= edges[n + 1]:
                    mentions[n].append((end - start, start - edges[n], phrase))

        title_end = sum(len(sentence.tokens) for sentence in analysis.sentences if sentence.field == "title")
        result = []
        for (start, end), found in zip(itertools.pairwise(edges), mentions, strict=True):
            ids, first_pieces = [self._first], []
            for n in range(start, end):
                if n == title_end > start:
                    ids.append(self._last)
                first_pieces.append(len(ids))
                ids += self._pieces(words[n].text, words[n].kind)
            lengths, starts, phrases = torch.tensor(sorted(found), dtype=torch.long).reshape(-1, 3).T
            result.append(
                Window(torch.tensor([*ids, self._last]), torch.tensor(first_pieces), starts, lengths, phrases)
            )
        return result

    def _tokenize(self, text: str, kind: str) -> list[int]:
        if kind in ("noise", "placeholder"):
            text = "10" if text[1:-1] == "digit" else ","
        ids: list[int] = self._backend.encode(f" {text}", add_special_tokens=False).ids
        return ids[:_MAX_PIECES] or [self._unknown]
