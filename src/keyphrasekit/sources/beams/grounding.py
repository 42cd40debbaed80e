"""Relate a generated phrase to the document: find its mentions, spell it, or throw it out."""

import re
from collections import ChainMap
from functools import cached_property

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Span
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import phrase_parts
from keyphrasekit.text.lexicon import Lexicon, document_names, restore_case
from keyphrasekit.text.phrases import Phrase, is_phrase
from keyphrasekit.text.protocol import DIGIT
from keyphrasekit.text.tokens import tokenize

_ACRONYM_BEFORE = re.compile(r"\b[A-Z]{2,}\s$")


class Grounder:
    """Grounds the phrases of one document. Without a lexicon, only phrases from the text are kept."""

    def __init__(self, analysis: Analysis, lexicon: Lexicon | None) -> None:
        self._analysis = analysis
        self._lexicon = lexicon
        self._seen: dict[str, Phrase | None] = {}

    def __call__(self, generated: str) -> Phrase | None:
        """The phrase, or None if it is junk."""
        if generated not in self._seen:
            # An abbreviation in brackets is cut off, and the paper form's "user ' s" is rejoined.
            text = " ".join(generated.partition("(")[0].split()).replace(" ' s", "'s")
            self._seen[generated] = self._ground(text)
        return self._seen[generated]

    def _ground(self, text: str) -> Phrase | None:
        analysis = self._analysis
        if DIGIT in text:  # only the document can say which number was meant
            spans = analysis.protocol.find(text)
            return self._present(analysis.slice(**spans[0])) if spans else None
        if spans := analysis.product.find(text):
            return self._present(text if any(map(str.isalpha, text)) else self._with_acronym(spans[0]))
        if near := analysis.product.near_mentions(text):
            # "covid" becomes COVID-19, but "urged raise" does not become "urged to raise".
            stretches = dict.fromkeys(analysis.slice(**span) for span in near if span)
            whole = (s for s in stretches if not any(is_function_word(token.text) for token in tokenize(s)))
            return next(filter(None, map(self._present, whole)), None)
        return self._absent(text, self._lexicon) if self._lexicon else None

    def _with_acronym(self, number: Span) -> str:
        """A number is no keyphrase, but with an acronym before it, as in IEEE 802.11, it is a name."""
        text = getattr(self._analysis.document, number["field"])
        acronym = _ACRONYM_BEFORE.search(text, max(0, number["start"] - 20), number["start"])
        return self._analysis.slice(number["field"], acronym.start() if acronym else number["start"], number["end"])

    def _present(self, text: str) -> Phrase | None:
        phrase = self._analysis.phrase(self._analysis.product.key(text))
        return phrase if phrase and is_phrase(phrase.text) else None

    def _absent(self, text: str, lexicon: Lexicon) -> Phrase | None:
        index = self._analysis.product
        spelled = restore_case(text, ChainMap(self._names, lexicon.names))
        key = index.key(spelled)
        stutters = len(set(key)) < len(key) and not any(map(is_function_word, key))  # but "peer to peer" is fine
        # A model that copies a rare word sometimes garbles it, and the result would pass for a new phrase.
        real = all(index.has_word(word) or word in lexicon for word in phrase_parts(spelled))
        return Phrase(key, spelled, []) if len(text) > 1 and real and not stutters and is_phrase(spelled) else None

    @cached_property
    def _names(self) -> dict[str, str]:
        return document_names(self._analysis)
