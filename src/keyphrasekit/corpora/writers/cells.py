"""What the writers of tables share: values as text, and what must be known of the columns before the first row."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from keyphrasekit.text.document import Keyphrase

Record = Mapping[str, Any]


class PhraseList(list[Keyphrase]):
    """Our phrases as one value, which each format writes in its own way."""


def as_text(value: Any) -> str:
    """A value in a cell."""
    if isinstance(value, PhraseList):
        return "; ".join(phrase["keyphrase"] for phrase in value)
    if isinstance(value, list) and all(isinstance(item, str) and ";" not in item for item in value):
        return "; ".join(value)
    if isinstance(value, (list, dict)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or value != value else str(value)


def encoded(text: str) -> bytes:
    """Text as UTF-8. NUL, which makes other programs take a file for binary, becomes U+FFFD."""
    return text.replace("\0", "\ufffd").encode(errors="backslashreplace")


@dataclass
class TableColumns:
    """Every column's name, and the length of its longest cell."""

    names: list[str] = field(default_factory=list)
    longest: dict[str, int] = field(default_factory=dict)

    def add(self, records: Iterable[Record]) -> None:
        """A new name goes after the one that comes before it in its record."""
        for record in records:
            before = None
            for name, value in record.items():
                if name not in self.longest:
                    self.names.insert(0 if before is None else self.names.index(before) + 1, name)
                self.longest[name] = max(self.longest.get(name, 0), len(as_text(value)))
                before = name
