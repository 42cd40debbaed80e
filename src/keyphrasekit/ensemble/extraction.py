"""The method "extract": AEKE's diagnosis of a document, and then its vote."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from keyphrasekit.ensemble.diagnosis import CLEANED, STRATEGIES, Profile
from keyphrasekit.ensemble.model import Ensemble
from keyphrasekit.ensemble.voting import RankMatrix
from keyphrasekit.errors import check_choice
from keyphrasekit.ranking.options import ExtractionOptions
from keyphrasekit.ranking.selection import Ranking, lowered
from keyphrasekit.ranking.whole_phrases import whole_phrase
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.sources.learners.inputs import DEPTH, LearnerInput, best_first
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.candidates import Scores
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.genre import Genre

_WORDS_EACH = 35  # for each of which a vote's next phrase is shown, whatever the cut
_LEAST_SHOWN = 10


class Extraction(Ensemble):
    """An ensemble in use."""

    def load(self, options: ExtractionOptions) -> None:
        """Open the parts that the options need, so that a download or a damaged file shows now."""
        check_choice("strategy", self._strategy(options), [*STRATEGIES, *self.learners])
        if options.preset == "fast":
            _ = self.light
            return
        _ = self.weigher, self.learner_set
        for encoder in self.encoders.values():
            encoder.load()
        first = next(iter(self.encoders.values()))
        _ = first.corpus, first.encoder(self.settings.vector_layer)

    def takes_sections(self, options: ExtractionOptions) -> bool:
        """Whether a long document is ranked section by section. A user's learner is given whole documents."""
        is_ours = all(member.is_built_in for member in self.settings.members)
        return options.preset == "fast" or (is_ours and self._strategy(options) in CLEANED)

    def rank(self, analyses: Iterable[Analysis], options: ExtractionOptions, threads: int) -> Iterator[Ranking]:
        """Each document's ranking."""
        if options.preset == "fast":
            return map(self._without_vote, analyses)
        safe = all(member.is_built_in for member in self.settings.members)  # a user's function may not bear threads
        return ordered_map(partial(self._vote, options=options), analyses, threads if safe else 1)

    def diagnose(self, analysis: Analysis, options: ExtractionOptions) -> dict[str, Any]:
        """A document's shares of the `topics`, its `difficulty` and `discrimination`, and the learners' `weights`."""
        profile = self._profile(self.learner_input(analysis))
        strategy = self._strategy(options)
        weights = dict(zip(self.learners, self.weigher.weights(strategy, profile).tolist(), strict=True))
        return {
            "topics": profile.topics.tolist(),
            "difficulty": profile.difficulty,
            "discrimination": profile.discrimination,
            "weights": weights,
        }

    def learner_input(self, analysis: Analysis) -> LearnerInput:
        """The document as this ensemble's learners see it."""
        settings = self.settings
        return LearnerInput(analysis, self.encoders, self.topic_model, settings.vector_layer, settings.centred)

    def _strategy(self, options: ExtractionOptions) -> str:
        return self.settings.strategy if options.strategy is None else options.strategy

    def _profile(self, doc: LearnerInput) -> Profile:
        return self.weigher.profile(doc.topics, self.learner_set.vector(doc), Genre.of(doc.analysis))

    def _weights(self, doc: LearnerInput, strategy: str) -> Vector:
        return self.weigher.weights(strategy, self._profile(doc) if strategy in ("adaptive", "paper") else None)

    def _without_vote(self, analysis: Analysis) -> Ranking:
        """By default at most `DEPTH` phrases are shown, and at least the best."""
        scores = self.light(analysis)
        best = [round(score, 6) for score in heapq.nlargest(DEPTH, scores.values())]
        ranked = ((whole_phrase(phrase, analysis), phrase.key) for phrase in best_first(analysis, scores, end=None))
        phrases = (phrase.scored(scores[key]) for phrase, key in ranked if phrase)
        first = list(itertools.islice(phrases, 1))
        cut = lowered(max([self.light.cut, *best[DEPTH - 1 :]]), first)
        return Ranking(analysis, itertools.chain(first, phrases), cut, cut)

    def _vote(self, analysis: Analysis, options: ExtractionOptions) -> Ranking:
        """Only the learners that have any weight are asked."""
        doc = self.learner_input(analysis)
        strategy = self._strategy(options)
        weights = self._weights(doc, strategy)
        entries = self.learner_set.entries.values()
        outputs = [entry.learner(doc) if weight else {} for entry, weight in zip(entries, weights, strict=True)]
        rule = self.weigher.rules[strategy]
        untouched = strategy not in CLEANED
        count = partial(self._count, analysis, outputs, weights, rule.half_rank, options.explain, untouched)
        voted = list(count(DEPTH))
        least = min(_LEAST_SHOWN, len(analysis.words) // _WORDS_EACH)  # learners agree less on a long text
        cut = min([lowered(rule.cut, voted), *(phrase["score"] for phrase in voted[:least])])
        return Ranking(analysis, itertools.chain(voted, _below(voted, count(None), cut)), cut, cut, untouched)

    def _count(
        self,
        analysis: Analysis,
        outputs: Sequence[Scores],
        weights: Vector,
        half_rank: float,
        explain: bool,
        untouched: bool,
        depth: int | None,
    ) -> Iterator[Keyphrase]:
        """The vote over each learner's phrases down to that depth."""
        rankings = [list(best_first(analysis, scores, end=depth)) for scores in outputs]
        phrases = {phrase.text: phrase for ranking in rankings for phrase in ranking}
        ranks = RankMatrix([[phrase.text for phrase in ranking] for ranking in rankings])
        order, scores = ranks.vote(weights, half_rank)
        votes = weights[:, None] * ranks.rank_scores(half_rank)
        for place in order:
            found = phrases[ranks.phrases[place]]
            if not (phrase := found if untouched else whole_phrase(found, analysis)):
                continue
            result = phrase.scored(float(scores[place]))
            if explain:
                result["votes"] = dict(zip(self.learners, votes[:, place].tolist(), strict=True))
            yield result


def _below(voted: Sequence[Keyphrase], everything: Iterable[Keyphrase], cut: float) -> Iterator[Keyphrase]:
    """The phrases that no learner ranked high enough to count, scaled to score less than the vote and the cut."""
    listed = {phrase["keyphrase"] for phrase in voted}
    scale = None
    for phrase in (phrase for phrase in everything if phrase["keyphrase"] not in listed):
        if scale is None:
            scale = min(1, 0.99 * min([cut or 1, *(last["score"] for last in voted[-1:])]) / phrase["score"])
        phrase["score"] = round(scale * phrase["score"], 6)
        if "votes" in phrase:
            phrase["votes"] = {name: scale * vote for name, vote in phrase["votes"].items()}
        yield phrase
