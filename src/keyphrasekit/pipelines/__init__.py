"""Importing this registers "keyphrase-generation" and "keyphrase-extraction" with `transformers.pipeline`."""

from typing import Any

import transformers
from transformers.pipelines import PIPELINE_REGISTRY

from keyphrasekit.ensemble.configuration import MODEL_TYPE
from keyphrasekit.errors import InputError, suggestion
from keyphrasekit.pipelines.tasks import (
    KeyphraseExtractionPipeline,
    KeyphraseGenerationPipeline,
    ModelName,
    default_model,
)
from keyphrasekit.ranking import indexer

__all__ = ["KeyphraseExtractionPipeline", "KeyphraseGenerationPipeline"]

_TASKS = {kind.TASK: kind for kind in (KeyphraseGenerationPipeline, KeyphraseExtractionPipeline)}


class KeyphraseEnsembleConfig(transformers.PreTrainedConfig):
    """Lets `transformers.pipeline` read an ensemble's config before it hands the folder to us."""

    model_type = MODEL_TYPE


class KeyphraseIndexerConfig(transformers.PreTrainedConfig):
    """The same for an indexer."""

    model_type = indexer.MODEL_TYPE


transformers.AutoConfig.register(indexer.MODEL_TYPE, KeyphraseIndexerConfig, exist_ok=True)
transformers.AutoConfig.register(MODEL_TYPE, KeyphraseEnsembleConfig, exist_ok=True)
for _task, _kind in _TASKS.items():
    _default = {"model": (default_model(_kind.METHOD), "main")}
    PIPELINE_REGISTRY.register_pipeline(_task, _kind, pt_model=ModelName, default=_default, type="text")


def create(task: str | None, model: Any, **options: Any) -> Any:
    """`transformers.pipeline`, without its warning about the default model, and with one-line errors."""
    if task in _TASKS:
        for name in ("config", "device_map", "model_kwargs"):  # transformers would drop them in silence
            if options.get(name) is not None:
                raise InputError(f"{name} does not apply to {task}; there are device, revision, token and cache_dir")
        if not isinstance(model, ModelName):
            hub = {name: options.pop(name) for name in ("revision", "token", "cache_dir") if name in options}
            model = ModelName(model, **hub)
    elif task and task.startswith("keyphrase"):
        raise InputError(f"there is no task {task!r}: {suggestion(task, _TASKS)}")
    return transformers.pipeline(task, model, **options)
