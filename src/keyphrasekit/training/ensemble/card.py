"""The card of a fitted ensemble, filled from its run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.pages.cards import Result, card, escape, model_metadata, recipe_section, table, usage
from keyphrasekit.training.ensemble.evaluation import SIGNATURE
from keyphrasekit.training.ensemble.report import Findings, verdicts

_TASK = "keyphrase-extraction"
_REFITTED = " The topics, diagnosis and vote were then fitted again, on other documents."


class Credits(NamedTuple):
    """Where the data is from, and on what terms."""

    data: str
    terms: str
    license: str | None = None

    @classmethod
    def inherited(cls, credits: Mapping[str, str]) -> Credits:
        """For an ensemble that reuses another's heads."""
        return cls(credits["data"].removesuffix(_REFITTED) + _REFITTED, credits["terms"])


def ensemble_card(findings: Findings, recipe: Mapping[str, Any], licence: str | None) -> str:
    """The README of a saved ensemble."""
    config, evaluation, sizes = findings.config, findings.evaluation, findings.sizes
    groups = list(evaluation.sizes)
    published = [str(base["name"]) for base in config.base_models.values() if base["revision"]]
    index = [Result(group, "all_f1@5", float(evaluation.means("adaptive", group)[2]), SIGNATURE) for group in groups]
    scores = [
        (name, *(f"{100 * evaluation.means(name, group)[2]:.1f}" for group in (*groups, None)))
        for name in (*STRATEGIES, evaluation.best_learner)
    ]
    sections = [
        "# Keyphrase ensemble",
        f"{len(config.members)} extractors vote on the phrases of an English text, with weights that follow from its "
        "topics (AEKE; Jin et al., 2023). It runs with the keyphrasekit package.",
        usage(_TASK),
        f"The learners are {escape(', '.join(member.name for member in config.members))}. The heads are trained on "
        f"{escape(', '.join(str(base['name']) for base in config.base_models.values()))}.",
        "## Data",
        escape(config.credits["data"]),
        f"The diagnosis took {sizes['diagnosis']:,} documents, and the vote was tuned on {sizes['tuning']:,} others. "
        "The folder holds word counts, each topic's words, and hashes and mean vectors of documents. It holds no text.",
        "## Terms",
        escape(config.credits["terms"]),
        "## Scores",
        f"F1@5 against all gold phrases, on {sizes['held_out']:,} held-out documents. `report.html` has the rest.",
        table(["Strategy or learner", *groups, "Mean"], scores),
        escape(" ".join([*verdicts(evaluation), *findings.notes])),
        f"Signature: `{SIGNATURE}`",
        "## Limits",
        "It finds only phrases that stand in the text. A score is the learners' weighted agreement, not a probability.",
        recipe_section(recipe),
    ]
    return card(model_metadata(_TASK, published, licence, index), sections)
