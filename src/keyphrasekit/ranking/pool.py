"""Gather one document's candidates from the beams, the span model, the bank and the graph learners."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from keyphrasekit.runtime.interface import Floats
from keyphrasekit.sources.bank import Bank, largest
from keyphrasekit.sources.beams.votes import Beam
from keyphrasekit.sources.noun_ranks import noun_ranks
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Mention
from keyphrasekit.text.keys import Key, stem_key
from keyphrasekit.text.phrases import Phrase, is_phrase

SOURCES = ("beams", "spans", "bank", "nouns")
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
    """What the sources say of one document, and the `candidates` that follow from it, by stem key.

    Args:
        analysis: The document.
        windows: The beams of each of its windows, which are empty lists if BART did not run.
        suggested: The beams that were asked for absent phrases, from all windows.
        heads: Each head's score for each of the document's n-grams.
        bank: The known keyphrases.
        vector: The document in the space of the bank's embeddings.
        noun_phrases: How many the graph learners propose. With none, they do not run.
    """

    def __init__(
        self,
        analysis: Analysis,
        windows: Sequence[Sequence[Beam]],
        suggested: Sequence[Beam],
        heads: Mapping[str, Floats],
        bank: Bank,
        vector: Floats,
        noun_phrases: int,
    ) -> None:
        self.analysis = analysis
        self.windows = windows
        self.suggested = suggested
        self.heads = {name: np.maximum(scores, -20) for name, scores in heads.items()}
        # The heads' scales differ, so each counts by its distance from its best, in standard deviations.
        gaps = [(scores - scores.max()) / (scores.std() + 1e-3) for scores in self.heads.values() if len(scores)]
        self.strength: Floats = np.mean(gaps, axis=0) if gaps else np.zeros(0, np.float32)
        self._keys = list(analysis.ngrams)
        self._forms: dict[Key, list[int]] = {}  # each stem key's n-grams, the strongest first
        for ngram in np.argsort(-self.strength, kind="stable").tolist():
            self._forms.setdefault(stem_key(self._keys[ngram]), []).append(ngram)

        self.bank = bank
        self._known = {bank.places[key]: key for key in self._forms if key in bank.places}
        self.lookup = bank.look_up(analysis.terms)
        self.familiarity = bank.familiarity(analysis.terms)
        self.cosines = bank.cosines(vector)
        self.log_odds = bank.log_odds(vector)
        liked = {entry: np.exp(2 * self.strength[self._forms[key][0]]) for entry, key in self._known.items()}
        self.cooccurrence = bank.cooccurrence(liked)

        self.candidates: dict[Key, Candidate] = {}
        self._gather()
        self.nouns = noun_ranks(analysis) if noun_phrases else {}
        for noun in itertools.islice(self.nouns, noun_phrases):
            self._add("nouns", stem_key(noun))

    def _gather(self) -> None:
        for phrase in (
            phrase for beams in (*self.windows, self.suggested) for beam in beams for phrase in beam.phrases
        ):
            self._add("beams", stem_key(phrase.key), phrase)
        for key in list(self._forms)[: min(_MOST_SPANS, _SPANS * len(self.windows))]:
            self._add("spans", key)
        for entry in sorted(self._known, key=self._share_chosen, reverse=True)[:_BANK_PRESENT]:
            self._add("bank", self._known[entry])
        for entry in self._suggestions() if self.analysis.english else ():
            spelled = self.bank.phrases[entry]
            if not self.analysis.product.near_mentions(spelled):
                self._add("bank", self.bank.stem_keys[entry], Phrase(self.analysis.product.key(spelled), spelled, []))

    def _add(self, source: str, key: Key, phrase: Phrase | None = None) -> None:
        if key not in self.candidates and (candidate := self._candidate(key, phrase)):
            self.candidates[key] = candidate
        if key in self.candidates:
            self.candidates[key].sources.add(source)

    def _share_chosen(self, entry: int) -> float:
        uses, absent, held = self.bank.counts[entry].tolist()
        return float((uses - absent) / (held + 5))

    def _suggestions(self) -> list[int]:
        """The bank's absent phrases that do best over five lists."""
        uses, absent = self.bank.log_counts
        lists = (
            self.lookup.votes.copy(),
            self.cooccurrence.copy(),
            self.cosines.copy(),
            np.exp(self.log_odds + absent - uses),
            np.where(self.lookup.covered > 0.99, self.cosines + 0.06 * absent, 0),
        )
        merits: Counter[int] = Counter()
        for scores in lists:
            scores[list(self._known)] = 0
            best = largest(scores, 2 * _BANK_ABSENT).tolist()
            merits.update({entry: 1 / (rank + 10) for rank, entry in enumerate(best)})
        return sorted(merits, key=lambda entry: (-merits[entry], entry))[:_BANK_ABSENT]

    def _candidate(self, key: Key, phrase: Phrase | None) -> Candidate | None:
        """A phrase that the text holds in any form is spelled as there, or left out if that form is no noun."""
        analysis = self.analysis
        entry = self.bank.places.get(key)
        forms = self._forms.get(key, [])
        mentions = sorted(mention for ngram in forms for mention in analysis.ngrams[self._keys[ngram]])
        if phrase and phrase.spans:
            return Candidate(phrase, forms[0] if forms else None, entry, mentions)
        for form in (self._keys[ngram] for ngram in forms):
            found = analysis.phrase(form)
            if found and any(self._is_noun(end - 1) for _, end in analysis.ngrams[form]) and is_phrase(found.text):
                return Candidate(found, forms[0], entry, mentions)
        return Candidate(phrase, None, entry, []) if phrase and not analysis.protocol.find(phrase.text) else None

    def _is_noun(self, place: int) -> bool:
        """The tagger takes many technical nouns for verbs, so only what is surely no noun is ruled out."""
        tag = self.analysis.tags[place]
        return tag.startswith("NN") or not (tag == "JJ" or self.analysis.words[place].text.endswith(("ed", "ly")))
