"""The Markdown that cards are made of. Whatever comes from a user stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def escape(value: object) -> str:
    """A value as one line of literal Markdown."""
    text = " ".join(str(value).split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table with every cell escaped."""
    lines = ["| " + " | ".join(map(escape, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def card(metadata: Mapping[str, Any], sections: Iterable[str]) -> str:
    """A README with the YAML header that the Hub and `datasets` read."""
    import yaml

    header = yaml.safe_dump(dict(metadata), sort_keys=False, allow_unicode=True)
    return f"---\n{header}---\n\n" + "\n\n".join(sections) + "\n"
