"""Turn the config of an earlier release into today's as it is read. Nothing else knows of versions."""

from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError

VERSIONS = {"generator": 2, "ranker": 3, "ensemble": 4, "indexer": 1}
# What a version took for granted, and the next one names.
_IMPLIED: dict[tuple[str, int], dict[str, Any]] = {
    ("generator", 1): {"slots": [], "long_texts": "windows"},
    ("ranker", 1): {"document_vector": "embedder"},
    ("ensemble", 1): {"vector_layer": "middle"},
    ("ranker", 2): {"noun_phrases": 0},
    ("ensemble", 2): {"strategy": "adaptive", "centred": False},
    ("ensemble", 3): {},  # from 4, an encoder may be an adapter, which an earlier release would pass over
}
_BART_LINEAR_LAYERS = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]


def migrate(kind: str, config: dict[str, Any], path: Path) -> dict[str, Any]:
    """The config in today's format. One from a later release is refused."""
    version = config["format_version"]
    if version > VERSIONS[kind]:
        raise InputError(f"{path} has format version {version}: upgrade keyphrasekit to use it")
    for earlier in range(version, VERSIONS[kind]):
        config = _IMPLIED[kind, earlier] | config
    return config | {"format_version": VERSIONS[kind]}


def migrate_plan(plan: dict[str, Any]) -> dict[str, Any]:
    """A training run's stored settings in today's form, so that it can be resumed or extended."""
    if "trainer" not in plan:  # not a generator's
        return plan
    if plan["lora"] and plan["lora"]["modules"] == _BART_LINEAR_LAYERS:
        plan = plan | {"lora": plan["lora"] | {"modules": None}}
    return {"paradigm": "one2seq", "schedule": "linear", "clipping": 1, "shuffle": "by-length"} | plan
