"""The card of a fitted ensemble, filled from its run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from keyphrasekit.ensemble.diagnosis import STRATEGIES
from keyphrasekit.ensemble.evaluation import SIGNATURE
from keyphrasekit.hub.cards import card, escape, table
from keyphrasekit.workflows.ensemble_report import Findings, verdicts

_USAGE = """```python
from keyphrasekit import pipeline

extract = pipeline("keyphrase-extraction", model="FOLDER_OR_ID")
extract({"title": "...", "text": "..."})
```"""
_REFITTED = " The topics, diagnosis and vote were then fitted again, on other documents."


class Credits(NamedTuple):
    """Where the data is from, and on what terms."""

    data: str
    terms: str

    @classmethod
    def inherited(cls, credits: Mapping[str, str]) -> Credits:
        """For an ensemble that reuses another's heads."""
        return cls(credits["data"].removesuffix(_REFITTED) + _REFITTED, credits["terms"])


def ensemble_card(findings: Findings) -> str:
    """The README of a saved ensemble."""
    config, evaluation, sizes = findings.config, findings.evaluation, findings.sizes
    metadata: dict[str, Any] = {"language": ["en"], "tags": ["keyphrase-extraction", "keyphrasekit"]}
    if published := [base["name"] for base in config.base_models.values() if base["revision"]]:
        metadata["base_model"] = published
    groups = list(evaluation.sizes)
    scores = [
        (name, *(f"{100 * evaluation.means(name, group)[2]:.1f}" for group in (*groups, None)))
        for name in (*STRATEGIES, evaluation.best_learner)
    ]
    sections = [
        "# Keyphrase ensemble",
        f"{len(config.members)} extractors vote on the phrases of an English text, with weights that follow from its "
        "topics (AEKE; Jin et al., 2023). It runs with the keyphrasekit package.",
        _USAGE,
        f"The learners are {escape(', '.join(member.name for member in config.members))}. The heads are trained on "
        f"{escape(', '.join(str(base['name']) for base in config.base_models.values()))}.",
        "## Data",
        escape(config.credits["data"]),
        f"The diagnosis took {sizes['diagnosis']:,} documents, and the vote was tuned on {sizes['tuning']:,} others. "
        "The folder holds word counts, hashes and mean vectors of documents, and none of their text.",
        "## Terms",
        escape(config.credits["terms"]),
        "## Scores",
        f"F1@5 against all gold phrases, on {sizes['held_out']:,} held-out documents. `report.html` has the rest.",
        table(["Strategy or learner", *groups, "Mean"], scores),
        escape(" ".join([*verdicts(evaluation), *findings.notes])),
        f"Signature: `{SIGNATURE}`",
        "## Limits",
        "It finds only phrases that stand in the text. A score is the learners' weighted agreement, not a probability.",
    ]
    return card(metadata, sections)
