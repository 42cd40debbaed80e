"""Importing this registers "keyphrase-generation" with `transformers.pipeline`."""

from __future__ import annotations

from typing import Any

import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from keyphrasekit.errors import InputError, suggestion
from keyphrasekit.generation.modeling import KeyphraseGenerator
from keyphrasekit.hub.files import bundled
from keyphrasekit.pipelines.generation import KeyphraseGenerationPipeline

__all__ = ["KeyphraseGenerationPipeline"]

_GENERATION = "keyphrase-generation"
_SHIPPED = str(bundled("models/generator"))

PIPELINE_REGISTRY.register_pipeline(
    _GENERATION,
    pipeline_class=KeyphraseGenerationPipeline,
    pt_model=KeyphraseGenerator,
    default={"model": (_SHIPPED, "main")},
    type="text",
)


def create(task: str | None, model: Any, **options: Any) -> Any:
    """`transformers.pipeline`, without its warning about the default model, and with one-line errors."""
    if task == _GENERATION:
        for name in ("config", "device_map", "model_kwargs"):  # transformers would drop them in silence
            if options.get(name) is not None:
                raise InputError(f"{name} does not apply to {task}; there are device, revision, token and cache_dir")
        if not isinstance(model, KeyphraseGenerator):
            hub = {name: options.pop(name) for name in ("revision", "token", "cache_dir") if name in options}
            model = KeyphraseGenerator.from_pretrained(_SHIPPED if model is None else model, **hub)
    elif task and task.startswith("keyphrase"):
        raise InputError(f"there is no task {task!r}: {suggestion(task, [_GENERATION])}")
    return transformers.pipeline(task, model, **options)
