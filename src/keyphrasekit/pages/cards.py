"""The Markdown that cards are made of. Whatever comes from a user stays text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.pages.templating import render
from keyphrasekit.store.files import PLACEHOLDER


class Result(NamedTuple):
    """A score for the `model-index`, as a fraction."""

    data: str
    metric: str
    value: float
    signature: str


def escape(value: object) -> str:
    """A value as one line of literal Markdown."""
    text = " ".join(str(value).split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table with every cell escaped."""
    lines = ["| " + " | ".join(map(escape, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def percent(fraction: float) -> str:
    """A score in percent, with one decimal."""
    return f"{100 * fraction:.1f}"


def section(folder: Path, heading: str) -> str:
    """The text under a heading in a folder's card."""
    text = (folder / "README.md").read_text(encoding="utf-8") if (folder / "README.md").is_file() else ""
    found = re.search(rf"(?ms)^## {re.escape(heading)}\n(.*?)(?=^## |\Z)", text)
    return found[1].strip() if found else "Not stated."


def yaml_block(keys: Mapping[str, Any]) -> str:
    """A recipe as a block that nothing in it can close."""
    import yaml

    text = yaml.safe_dump(dict(keys), sort_keys=False, default_flow_style=None, width=116)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}yaml\n{text}{fence}"


def model_metadata(
    task: str, bases: Iterable[Mapping[str, Any]], relation: str, licence: str | None, results: Iterable[Result]
) -> dict[str, Any]:
    """The header of a model's card. It names those base models that are on the Hub.

    Without a `relation`, "adapter" or "finetune", the Hub would take a model with two bases for their merge. A
    score's data has no Hub id, which `dataset.type` asks for, so that is "unknown", and only its name tells it apart.
    """
    from huggingface_hub import EvalResult, ModelCardData

    scores = [
        EvalResult(
            task,
            "unknown",
            name,
            "f1",
            round(100 * value, 2),
            dataset_split=name,
            metric_name=metric,
            metric_config=signature,
        )
        for data, metric, value, signature in results
        for name in [re.sub(r"[^\w.-]+", "-", data)]
    ]
    on_hub = [base["name"] for base in bases if base["revision"]]
    header = ModelCardData(
        language=["en"],
        license=licence,
        library_name="keyphrasekit",
        tags=[task, "keyphrasekit"],
        base_model=on_hub or None,
        base_model_relation=relation if on_hub else None,
        model_name=task,
        eval_results=scores,
    )
    return dict(header.to_dict())


def card(template: str, metadata: Mapping[str, Any], **values: Any) -> str:
    """A README from a template, with the YAML header that the Hub and `datasets` read."""
    import yaml

    header = yaml.safe_dump(dict(metadata), sort_keys=False, allow_unicode=True)
    helpers = {"md": escape, "table": table, "percent": percent, "section": section, "yaml_block": yaml_block}
    return f"---\n{header}---\n\n" + render(template, placeholder=PLACEHOLDER, **helpers, **values)
