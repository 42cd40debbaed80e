"""Gather one document's candidates from the beams, the span model and the bank."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from keyphrasekit.ranking.reading import Text
from keyphrasekit.sources.bank import Bank, Floats
from keyphrasekit.sources.beams.grounding import Phrase, is_phrase
from keyphrasekit.sources.beams.phrases import Reading
from keyphrasekit.text.candidates import Mention
from keyphrasekit.text.keys import stem_key
from keyphrasekit.text.parts_of_speech import tag
from keyphrasekit.text.presence import Key

SOURCES = ("beams", "spans", "bank")
_SPANS = 24  # n-grams from the span model, for each window
_MOST_SPANS = 120
_BANK_PRESENT = 10
_BANK_ABSENT = 40


@dataclass
class Candidate:
    """A phrase, the sources that proposed it, and its row among the text's n-grams and in the bank, if it has one."""

    phrase: Phrase
    ngram: int | None
    entry: int | None
    mentions: list[Mention]
    sources: set[str] = field(default_factory=set)


class Pool:
    """`heads` holds each head's score for each of the text's n-grams. `vector` is the document's embedding."""

    def __init__(
        self, text: Text, windows: Sequence[Sequence[Reading]], heads: Mapping[str, Floats], bank: Bank, vector: Floats
    ) -> None:
        self.text, self.windows, self.bank = text, windows, bank
        self.heads = {name: np.maximum(scores, -20) for name, scores in heads.items()}
        # The heads' scales differ, so each counts by its distance from its best, in standard deviations.
        gaps = [(scores - scores.max()) / (scores.std() + 1e-3) for scores in self.heads.values() if len(scores)]
        self.strength: Floats = np.mean(gaps, axis=0) if gaps else np.zeros(0, np.float32)
        self.lookup, self.cosines = bank.look_up(text.terms), bank.embeddings @ vector
        self.log_odds = bank.log_odds(vector)
        self._keys = list(text.ngrams)
        self._forms: dict[Key, list[int]] = {}  # each family's n-grams, the strongest first
        for n in np.argsort(-self.strength, kind="stable").tolist():
            self._forms.setdefault(stem_key(self._keys[n]), []).append(n)

    @cached_property
    def tags(self) -> list[str]:
        """Each word's part of speech."""
        return [label for sentence in self.text.analysis.sentences for label in tag(sentence.tokens)]

    @cached_property
    def companions(self) -> Floats:
        """How often each of the bank's phrases was a label beside those that the span model likes here."""
        weights = np.zeros(len(self.bank.phrases), np.float32)
        for key, entry in self._known:
            weights[entry] = np.exp(2 * self.strength[self._forms[key][0]])
        return self.bank.companions(weights)

    def gather(self, suggest: bool) -> dict[Key, Candidate]:
        """The candidates by family. Without `suggest` the bank offers only phrases that the text holds."""
        found: dict[Key, Candidate] = {}

        def add(source: str, key: Key, phrase: Phrase | None = None) -> None:
            if key not in found and (candidate := self._candidate(key, phrase)):
                found[key] = candidate
            if key in found:
                found[key].sources.add(source)

        for phrase in (phrase for readings in self.windows for reading in readings for phrase in reading.phrases):
            add("beams", stem_key(phrase.key), phrase)
        for key in list(self._forms)[: min(_MOST_SPANS, _SPANS * max(1, len(self.windows)))]:
            add("spans", key)
        uses, absent, held = self.bank.counts.T
        chosen = (uses - absent) / (held + 5)
        for key, _ in sorted(self._known, key=lambda pair: -chosen[pair[1]])[:_BANK_PRESENT]:
            add("bank", key)
        for entry in self._suggestions() if suggest else ():
            key, spelled = self.bank.stem_keys[entry], self.bank.phrases[entry]
            if not self.text.analysis.product.near_mentions(spelled):
                add("bank", key, Phrase(self.text.analysis.product.key(spelled), spelled, []))
        return found

    @cached_property
    def _known(self) -> list[tuple[Key, int]]:
        return [(key, self.bank.places[key]) for key in self._forms if key in self.bank.places]

    def _suggestions(self) -> Iterator[int]:
        """The bank's absent phrases that do best over five lists."""
        lookup, absent = self.lookup, np.log1p(self.bank.counts[:, 1])
        lists = (
            lookup.votes,
            self.companions,
            self.cosines,
            np.exp(self.log_odds + absent - np.log1p(self.bank.counts[:, 0])),
        )
        merit = np.zeros(len(absent))
        for scores in (*lists, np.where(lookup.covered > 0.99, self.cosines + 0.06 * absent, 0)):
            scores = scores.copy()
            scores[[entry for _, entry in self._known]] = 0
            best = np.argsort(-scores, kind="stable")[: 2 * _BANK_ABSENT]
            merit[best] += (scores[best] > 0) / (np.arange(len(best)) + 10)
        return (int(n) for n in np.argsort(-merit, kind="stable")[:_BANK_ABSENT] if merit[n])

    def _candidate(self, key: Key, phrase: Phrase | None) -> Candidate | None:
        """A phrase that the text holds in any form is spelled as there, or left out if that form is no noun."""
        analysis, entry = self.text.analysis, self.bank.places.get(key)
        forms = self._forms.get(key, [])
        mentions = sorted(mention for n in forms for mention in self.text.ngrams[self._keys[n]])
        if phrase and phrase.spans:
            return Candidate(phrase, forms[0] if forms else None, entry, mentions)
        for own in (self._keys[n] for n in forms):
            spans, ends = analysis.product.find_key(own), [end - 1 for _, end in self.text.ngrams[own]]
            if spans and any(self._is_noun(end) for end in ends) and is_phrase(spelled := analysis.spelling(spans)):
                return Candidate(Phrase(own, spelled, spans), forms[0], entry, mentions)
        return Candidate(phrase, None, entry, []) if phrase and not analysis.protocol.find(phrase.text) else None

    def _is_noun(self, n: int) -> bool:
        """The tagger takes many technical nouns for verbs, so only what is surely no noun is ruled out."""
        word = self.text.words[n].text
        return self.tags[n].startswith("NN") or not (self.tags[n] == "JJ" or word.endswith(("ed", "ly")))
