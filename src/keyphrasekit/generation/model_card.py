"""The card of a trained generator, filled from its run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from keyphrasekit.generation.configuration import GeneratorConfig
from keyphrasekit.generation.recipe import Recipe
from keyphrasekit.hub.cards import card, escape, table

_USAGE = """```python
from keyphrasekit import pipeline

generate = pipeline("keyphrase-generation", model="FOLDER_OR_ID")
generate({"title": "...", "text": "..."})
```"""
_SHOWN = ("present_f1@5", "present_f1@M", "absent_f1@5")


def model_card(
    recipe: Recipe,
    settings: GeneratorConfig,
    reports: Sequence[Mapping[str, Any]],
    scores: Mapping[str, Mapping[str, Any]],
    validation_size: int,
) -> str:
    """The README of an exported generator."""
    base = settings.base_models["generator"]
    how = f"with a LoRA adapter of rank {recipe.lora.rank}" if recipe.lora else "in full"
    stages = [
        (
            name,
            stage.config,
            f"{r['rows']:,}",
            f"{r['steps']:,} × {stage.batch_size}",
            stage.learning_rate,
            r["best_step"],
            f"{r['validation_loss']:.3f}",
        )
        for (name, stage), r in zip(recipe.stages.items(), reports, strict=True)
    ]
    results = [(ranking, *(f"{100 * values[key]:.1f}" for key in _SHOWN)) for ranking, values in scores.items()]
    metadata: dict[str, Any] = {"language": ["en"], "tags": ["keyphrase-generation", "keyphrasekit"]}
    if base["revision"]:
        metadata["base_model"] = base["name"]
    sections = [
        "# Keyphrase generator",
        f"{escape(base['name'])}, trained {how} to write the present and absent keyphrases of English text. "
        f"It reads the `{settings.text_form}` text form, and runs with the keyphrasekit package.",
        _USAGE,
        "## Data",
        escape(recipe.card.data),
        "## Terms",
        escape(recipe.card.terms),
        "## Training",
        table(["Stage", "Config", "Rows", "Steps × batch", "Learning rate", "Best step", "Validation loss"], stages),
        "## Scores",
        f"On {validation_size:,} validation documents of the last stage. The cut ({settings.cut}) was tuned on the "
        "same documents, so the default ranking's figures are a little high. F1@5 is taken without the cut.",
        table(["Ranking", "Present F1@5", "Present F1@M", "Absent F1@5"], results),
        f"Signature: `{scores['default']['signature']}`",
        "## Limits",
        "A score is the beams' agreement on a phrase, not a probability. Absent phrases are suggestions: most are not "
        "among a document's gold keyphrases, and they lean towards the training data's subjects.",
    ]
    return card(metadata, sections)
