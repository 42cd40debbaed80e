"""Importing this registers "keyphrase-generation" and "keyphrase-extraction" with `transformers.pipeline`."""

from __future__ import annotations

from typing import Any

import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from keyphrasekit.errors import InputError, suggestion
from keyphrasekit.pipelines.base import KeyphrasePipeline
from keyphrasekit.pipelines.extraction import KeyphraseExtractionPipeline
from keyphrasekit.pipelines.generation import KeyphraseGenerationPipeline
from keyphrasekit.store.files import bundled

__all__ = ["KeyphraseExtractionPipeline", "KeyphraseGenerationPipeline"]

_TASKS: dict[str, tuple[type[KeyphrasePipeline], str]] = {
    "keyphrase-generation": (KeyphraseGenerationPipeline, str(bundled("models/generator"))),
    "keyphrase-extraction": (KeyphraseExtractionPipeline, str(bundled("models/aeke"))),
}

for _task, (_pipeline, _shipped) in _TASKS.items():
    PIPELINE_REGISTRY.register_pipeline(
        _task, _pipeline, pt_model=_pipeline.model_class, default={"model": (_shipped, "main")}, type="text"
    )


def create(task: str | None, model: Any, **options: Any) -> Any:
    """`transformers.pipeline`, without its warning about the default model, and with one-line errors."""
    if task in _TASKS:
        pipeline, shipped = _TASKS[task]
        for name in ("config", "device_map", "model_kwargs"):  # transformers would drop them in silence
            if options.get(name) is not None:
                raise InputError(f"{name} does not apply to {task}; there are device, revision, token and cache_dir")
        if not isinstance(model, pipeline.model_class):
            hub = {name: options.pop(name) for name in ("revision", "token", "cache_dir") if name in options}
            model = pipeline.model_class.from_pretrained(shipped if model is None else model, **hub)
    elif task and task.startswith("keyphrase"):
        raise InputError(f"there is no task {task!r}: {suggestion(task, _TASKS)}")
    return transformers.pipeline(task, model, **options)
