"""Turn the config of an earlier release into today's as it is read. Nothing else knows of versions."""

from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError

VERSIONS = {"generator": 1, "ranker": 3, "ensemble": 3}
# What a version took for granted, and the next one names.
_IMPLIED: dict[tuple[str, int], dict[str, Any]] = {
    ("ranker", 1): {"document_vector": "embedder"},
    ("ensemble", 1): {"vector_layer": "middle"},
    ("ranker", 2): {"noun_phrases": 0},
    ("ensemble", 2): {"strategy": "adaptive", "centred": False},
}


def migrate(kind: str, config: dict[str, Any], path: Path) -> dict[str, Any]:
    """The config in today's format. One from a later release is refused."""
    version = config["format_version"]
    if version > VERSIONS[kind]:
        raise InputError(f"{path} has format version {version}: upgrade keyphrasekit to use it")
    for earlier in range(version, VERSIONS[kind]):
        config = _IMPLIED[kind, earlier] | config
    return config | {"format_version": VERSIONS[kind]}
