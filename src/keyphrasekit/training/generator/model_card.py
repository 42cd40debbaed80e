"""The card of a trained generator, filled from its run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from keyphrasekit.pages.cards import Result, card, escape, model_metadata, recipe_section, table, usage
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.training.generator.recipe import Recipe

_TASK = "keyphrase-generation"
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
    index = [Result("validation", key, scores["beams"][key], scores["beams"]["signature"]) for key in _SHOWN]
    metadata = model_metadata(_TASK, [str(base["name"])] if base["revision"] else [], recipe.card.license, index)
    if base["revision"]:
        metadata["base_model_relation"] = "adapter" if recipe.lora else "finetune"
    sections = [
        "# Keyphrase generator",
        f"{escape(base['name'])}, trained {how} to write the present and absent keyphrases of English text. "
        f"It reads the `{settings.text_form}` text form, and runs with the keyphrasekit package.",
        usage(_TASK),
        "## Data",
        escape(recipe.card.data),
        "## Terms",
        escape(recipe.card.terms),
        "## Training",
        table(["Stage", "Config", "Rows", "Steps × batch", "Learning rate", "Best step", "Validation loss"], stages),
        "## Scores",
        f"On {validation_size:,} validation documents of the last stage. The cut ({settings.cut}) was tuned on the "
        "same documents, so the `beams` ranking's figures are a little high. F1@5 is taken without the cut.",
        table(["Ranking", "Present F1@5", "Present F1@M", "Absent F1@5"], results),
        f"Signature: `{scores['beams']['signature']}`",
        "## Limits",
        "A score is the beams' agreement on a phrase, not a probability. Absent phrases are suggestions: most are not "
        "among a document's gold keyphrases, and they lean towards the training data's subjects. "
        "`words.json` lists the words that two or more training documents hold.",
        recipe_section(recipe.shareable()),
    ]
    return card(metadata, sections)
