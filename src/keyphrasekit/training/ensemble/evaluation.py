"""Each learner and strategy on held-out documents: F1@5 under the `pke` protocol, against all gold phrases."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from keyphrasekit.ensemble.diagnosis import CLEANED, STRATEGIES
from keyphrasekit.ensemble.weighing import Weigher
from keyphrasekit.ranking.tidying import tidy
from keyphrasekit.ranking.whole_phrases import whole_phrase
from keyphrasekit.runtime.interface import Vector
from keyphrasekit.scoring.inputs import Case
from keyphrasekit.scoring.intervals import Estimate, estimate
from keyphrasekit.scoring.scores import PROTOCOLS, average, count, signature
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.training.ensemble.learner_outputs import LearnerOutputs


@dataclass(frozen=True)
class Evaluation:
    """`values[name][group]` has a row for each document: precision, recall and F1. Groups weigh the same."""

    values: dict[str, dict[str, Vector]]
    languages: tuple[str, ...] = ("en",)

    @property
    def signature(self) -> str:
        """Each document is scored with its language's stemmer, so there is one for each language."""
        return " ".join(signature("pke", "meng", language) for language in self.languages)

    @property
    def sizes(self) -> dict[str, int]:
        """How many documents each group has."""
        return {group: len(rows) for group, rows in self.values["adaptive"].items()}

    @property
    def best_learner(self) -> str:
        """The best on these very documents, which flatters it, so a lead over it is on the safe side."""
        return max((name for name in self.values if name not in STRATEGIES), key=lambda name: self.means(name)[2])

    @property
    def better_strategy(self) -> Literal["adaptive", "weighted"]:
        """Adaptive weights win a tie."""
        return "adaptive" if self.means("adaptive")[2] >= self.means("weighted")[2] else "weighted"

    def means(self, name: str, group: str | None = None) -> Vector:
        """Precision, recall and F1, in one group or over all."""
        means: Vector = np.mean([v.mean(0) for g, v in self.values[name].items() if group in (None, g)], axis=0)
        return means

    def f1(self, name: str) -> Estimate:
        """F1 with its interval."""
        return estimate([rows[:, 2] for rows in self.values[name].values()])

    def lead(self, name: str, other: str) -> Estimate:
        """How far `name` is ahead in F1, with a paired interval."""
        return estimate([(rows - self.values[other][group])[:, 2] for group, rows in self.values[name].items()])


def evaluate(weigher: Weigher, groups: Mapping[str, Sequence[LearnerOutputs]]) -> Evaluation:
    """Score what the pipeline gives with `top_k=5`."""
    values: dict[str, dict[str, Vector]] = {name: {} for name in (*weigher.learners, *STRATEGIES)}
    for group, outputs in groups.items():
        rows = [_scores(weigher, output, list(values)) for output in outputs]
        for name, own in zip(values, np.array(rows).swapaxes(0, 1), strict=True):
            values[name][group] = own
    return Evaluation(values, tuple(sorted({own.language.code for outputs in groups.values() for own in outputs})))


def _scores(weigher: Weigher, output: LearnerOutputs, strategies: Sequence[str]) -> list[tuple[float, float, float]]:
    analysis = Analysis(output.document, output.language.code)
    profile = weigher.profile(output.topics, output.vector, output.genre)
    rows = []
    for name in strategies:
        order, scores = output.ranks.vote(weigher.weights(name, profile), weigher.rules[name].half_rank)
        best = [output.ranks.phrases[place] for place in order]
        if name in CLEANED:
            found = (analysis.phrase(analysis.product.key(text)) for text in best)
            whole = (phrase and whole_phrase(phrase, analysis) for phrase in found)
            scored = (phrase.scored(score) for phrase, score in zip(whole, scores[order], strict=True) if phrase)
            cleaned = tidy(scored, language=output.language)
            best = [phrase["keyphrase"] for phrase in itertools.islice(cleaned, 5)]
        case = Case(best[:5], list(map(list, output.document.keyphrases)), [])
        rows.append(average([count(case, [5], PROTOCOLS["pke"], "meng", output.language.code)["all", 5]], "mean-f1"))
    return rows
