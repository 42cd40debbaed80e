"""A document as the bank and the ranker read it: its words, its n-grams, and the key that groups word forms."""

from __future__ import annotations

import itertools
from collections import Counter
from functools import cached_property

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Candidates, ngram_candidates
from keyphrasekit.text.keys import stem_key
from keyphrasekit.text.words import Word, read_words

_TITLE_WEIGHT = 2


class Text:
    """Each part is computed once, on first use."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.words: list[Word] = read_words(analysis)
        self.title_end = sum(len(sentence.tokens) for sentence in analysis.sentences if sentence.field == "title")

    @cached_property
    def ngrams(self) -> Candidates:
        """The span model's candidates."""
        return ngram_candidates(self.words)

    @cached_property
    def terms(self) -> Counter[str]:
        """How often each stem, and each pair of neighbouring stems, occurs. The title counts double."""
        counts: Counter[str] = Counter()
        for start, end, weight in ((0, self.title_end, _TITLE_WEIGHT), (self.title_end, None, 1)):
            usable = [word.key if word.content and word.letters else ("",) for word in self.words[start:end]]
            stems = [part for key in usable for part in stem_key(key)]
            counts.update(
                [*filter(None, stems), *(f"{a} {b}" for a, b in itertools.pairwise(stems) if a and b)] * weight
            )
        return counts

    @cached_property
    def title_stems(self) -> set[str]:
        """The stems of the title's words."""
        return {part for word in self.words[: self.title_end] for part in stem_key(word.key)}
