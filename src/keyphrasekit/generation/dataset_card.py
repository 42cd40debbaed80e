"""The card of a data set folder."""

from collections.abc import Mapping
from typing import Any

from keyphrasekit.pages.cards import card


def dataset_card(sets: Mapping[str, Any]) -> str:
    """The README for a folder's manifest entries."""
    configs = [
        {
            "config_name": name,
            # `datasets` keys its cache on this header alone, so without the hash a rebuilt folder gives stale rows.
            "description": f"sha256:{config['sha256']}",
            "data_files": [{"split": split, "path": path} for split, path in config["files"].items()],
        }
        for entry in sets.values()
        for name, config in entry["configs"].items()
    ]
    metadata = {"language": ["en"], "tags": ["keyphrase-generation", "keyphrasekit"], "configs": configs}
    return card("dataset_card.md", metadata, sets=sets)
