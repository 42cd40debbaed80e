"""From beams to scored candidates."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keyphrasekit.sources.beams.configuration import Evidence
from keyphrasekit.sources.beams.forms import DELIMITER
from keyphrasekit.sources.beams.grounding import Grounder
from keyphrasekit.text.document import Keyphrase, WrittenBeam
from keyphrasekit.text.keys import Key
from keyphrasekit.text.phrases import Phrase

_RECURRENCE = 0.25  # the most that a phrase can lose by coming from only one window of a long document


class RawBeam(NamedTuple):
    """A decoded sequence, its length-normalised log probability, and whether it ended before the length limit."""

    text: str
    score: float
    finished: bool

    @property
    def probability(self) -> float:
        """The score, between 0 and 1."""
        return math.exp(min(self.score, 0))

    def shown(self) -> WrittenBeam:
        """The beam as users get it."""
        return WrittenBeam(text=self.text.strip(), score=round(self.probability, 6), finished=self.finished)


class Beam(NamedTuple):
    """A beam's distinct phrases in order, and its length-normalised probability."""

    phrases: list[Phrase]
    probability: float


def read_beam(beam: RawBeam, ground: Grounder) -> Beam:
    """Split a beam into phrases. One that was cut off by the length limit loses its last."""
    pieces = beam.text.split(DELIMITER)
    phrases = filter(None, map(ground, pieces if beam.finished else pieces[:-1]))
    return Beam(list({phrase.key: phrase for phrase in phrases}.values()), beam.probability)


def evidence_ranking(windows: Sequence[Sequence[Beam]], evidence: Evidence) -> list[Keyphrase]:
    """Phrases by `score_phrases`. Across windows a phrase takes its best score, less a little if it does not recur."""
    phrases = {phrase.key: phrase for beams in windows for beam in beams for phrase in beam.phrases}
    best = dict.fromkeys(phrases, 0.0)
    total = dict.fromkeys(phrases, 0.0)
    for beams in windows:
        for key, score in score_phrases(beams, evidence).items():
            best[key] = max(best[key], score)
            total[key] += score
    scores = {
        key: best[key] * (1 - _RECURRENCE * (1 - _recurrence(total[key], best[key], len(windows)))) for key in best
    }
    return [phrases[key].scored(scores[key]) for key in sorted(scores, key=lambda key: -scores[key])]


def score_phrases(beams: Sequence[Beam], evidence: Evidence) -> dict[Key, float]:
    """The share of the beams that hold each phrase, where a beam counts by its probability.

    A vote shrinks by `decay` for each phrase of the same kind before it in its beam. Beams agree less on absent
    phrases, and are less often right, so a square root lifts their shares and `absent_weight` caps them.
    """
    shares: dict[tuple[Key, bool], float] = {}
    total = sum(beam.probability for beam in beams) or 1
    for beam in beams:
        before: Counter[bool] = Counter()
        for phrase in beam.phrases:
            absent = not phrase.spans
            vote = evidence.decay ** before[absent] * beam.probability / total
            shares[phrase.key, absent] = shares.get((phrase.key, absent), 0) + vote
            before[absent] += 1
    return {key: evidence.absent_weight * math.sqrt(s) if absent else s for (key, absent), s in shares.items()}


def _recurrence(total: float, best: float, windows: int) -> float:
    return (total - best) / (best * (windows - 1)) if windows > 1 and best else 1
