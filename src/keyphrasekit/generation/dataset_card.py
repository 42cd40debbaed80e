"""The card of a data set folder."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from keyphrasekit.pages.cards import card, table
from keyphrasekit.store.files import PLACEHOLDER

_ABOUT = {
    "tpg": "`source` is a body with five phrases masked. `target` joins `title_present`, `body_present`, "
    "`title_absent` and `body_absent` with `;`. These are model-labelled pseudo labels, mined from titles and bodies.",
    "lrft": "`source` is a title and a body. `target` joins `present` and `absent`, the corpus's own keyphrases, "
    "with `;`. `lrft` is another name for the first sample, and all samples share their validation documents.",
}
_BASELINE = "`source` and `target` are model-labelled pairs for the objective below. The four lists are empty."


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
    sections = [
        "# Keyphrase generation data",
        "Built by keyphrasekit, following Kang and Shin (2024), *Improving Low-Resource Keyphrase Generation through "
        "Unsupervised Title Phrase Generation*. The rows hold the source documents, so their terms apply here too.",
        "It needs only `pip install datasets`.",
        f'```python\nfrom datasets import load_dataset\n\nload_dataset("{PLACEHOLDER}", "{next(iter(sets))}")\n```',
    ]
    for kind, entry in sets.items():
        if kind == "documents":
            sections += _documents(entry)
            continue
        rows = [
            (name, f"{c['rows']['train']:,}", f"{c['rows']['validation']:,}") for name, c in entry["configs"].items()
        ]
        sections += [
            f"## {kind.upper()}",
            _ABOUT[kind] if entry["settings"].get("objective", "tpg") == "tpg" else _BASELINE,
            table(["Config", "Train rows", "Validation rows"], rows),
            table(["Setting", "Value"], entry["settings"].items()),
            "Noun phrases in the corpus's titles, as in the paper's Table 1. An absent one is not in the body.",
            _table_one(entry["statistics"]),
        ]
    return card({"language": ["en"], "tags": ["keyphrase-generation", "keyphrasekit"], "configs": configs}, sections)


def _documents(entry: Mapping[str, Any]) -> list[str]:
    sizes = entry["configs"]["documents"]["rows"]
    rows = [(s, f"{sizes[s]:,}", f"{m['present']:.2f}", f"{m['absent']:.2f}") for s, m in entry["statistics"].items()]
    return [
        "## Documents",
        "`id`, `title`, `text` and `keyphrases`, which holds a list of variants for each of the corpus's own labels. "
        "`present` and `absent` split those by whether a variant's Porter stems are a run of the title or text.",
        table(["Split", "Documents", "Average present", "Average absent"], rows),
    ]


def _table_one(statistics: Mapping[str, Any]) -> str:
    total = statistics["documents"]
    rows = [("Total documents", f"{total:,}")]
    rows += [
        (f"Documents with ≥ {least} absent in the title", f"{count:,} ({count / total:.1%})")
        for least, count in statistics["absent_at_least"].items()
    ]
    rows += [(f"Average {kind} in the title", f"{statistics[f'mean_{kind}']:.2f}") for kind in ("present", "absent")]
    return table(["Statistic", "Value"], rows)
