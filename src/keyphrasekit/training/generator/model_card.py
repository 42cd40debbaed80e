"""The card of a trained generator, filled from its run."""

from collections.abc import Mapping, Sequence
from typing import Any

from keyphrasekit.pages.cards import Result, card, model_metadata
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
    index = [Result("validation", key, scores["beams"][key], scores["beams"]["signature"]) for key in _SHOWN]
    metadata = model_metadata(_TASK, [base], "adapter" if recipe.lora else "finetune", recipe.card.license, index)
    values = {"recipe": recipe, "settings": settings, "reports": reports, "scores": scores, "size": validation_size}
    return card("generator_card.md", metadata, task=_TASK, **values)
