"""The card of a fitted ensemble, filled from its run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.pages.cards import Result, card, model_metadata, percent
from keyphrasekit.training.ensemble.report import Findings, verdicts

_TASK = "keyphrase-extraction"
_REFITTED = " The topics, diagnosis and vote were then fitted again, on other documents."


class Credits(NamedTuple):
    """Where the data is from, and on what terms."""

    data: str
    terms: str
    license: str | None = None

    @classmethod
    def inherited(cls, credits: Mapping[str, str]) -> "Credits":
        """For an ensemble that reuses another's heads."""
        return cls(credits["data"].removesuffix(_REFITTED) + _REFITTED, credits["terms"])


def ensemble_card(findings: Findings, recipe: Mapping[str, Any], licence: str | None) -> str:
    """The README of a saved ensemble."""
    evaluation = findings.evaluation
    groups = list(evaluation.sizes)
    default = findings.config.strategy
    index = [
        Result(group, "all_f1@5", float(evaluation.means(default, group)[2]), evaluation.signature) for group in groups
    ]
    scores = [
        (name, *(percent(evaluation.means(name, group)[2]) for group in (*groups, None)))
        for name in (*STRATEGIES, evaluation.best_learner)
    ]
    metadata = model_metadata(_TASK, findings.config.base_models.values(), "finetune", licence, index)
    values = {"task": _TASK, "scores": scores, "verdicts": verdicts(evaluation), "signature": evaluation.signature}
    return card("ensemble_card.md", metadata, recipe=recipe, **values, **findings._asdict())
