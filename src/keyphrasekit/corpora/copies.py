"""A tagged row as the records of an output: a copy with our phrases added, or one record for each phrase."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import BY_AUTHORS, BY_US, OURS, SOURCE, column, keyword_column, our_column
from keyphrasekit.corpora.documents import Row
from keyphrasekit.corpora.readers.workbooks import Cell
from keyphrasekit.corpora.records import year_of
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase


class Found(list[Keyphrase]):
    """Our phrases as one value, which each format writes in its own way."""


class Tagged(NamedTuple):
    """`found` is None where the authors' keywords stand. `filling` says that they were looked for."""

    row: Row
    found: list[Keyphrase] | None
    filling: bool

    @property
    def source(self) -> str:
        """Who chose the phrases."""
        return BY_AUTHORS if self.found is None else BY_US

    @property
    def keyphrases(self) -> list[Keyphrase]:
        """Ours, or else the authors' with their mentions and a score of 1."""
        if self.found is not None:
            return self.found
        document = self.row.document
        found = zip(document.labels, map(Analysis(document).product.find, document.labels), strict=True)
        return [Keyphrase(keyphrase=label, score=1.0, present=bool(spans), spans=spans) for label, spans in found]

    @property
    def year(self) -> int | None:
        """When the document was published."""
        return year_of(self.row.record, self.row.fields, self.row.place)


def short_records(tagged: Tagged) -> list[dict[str, Any]]:
    """The id and the phrases."""
    record = {"id": tagged.row.document.id, "keyphrases": tagged.keyphrases}
    return [record | {SOURCE: tagged.source} if tagged.filling else record]


def long_records(tagged: Tagged) -> list[dict[str, Any]]:
    """A record for each phrase. A document without phrases still has one."""
    document = tagged.row.document
    shared = {"id": str(document.id), "title": document.title, "year": tagged.year}
    phrases: list[Any] = tagged.keyphrases
    return [
        shared
        | {"rank": rank if phrase else None}
        | {name: phrase.get(name) for name in ("keyphrase", "score", "present")}
        | {SOURCE: tagged.source}
        for rank, phrase in enumerate(phrases or [{}], 1)
    ]


def copied_records(tagged: Tagged) -> list[dict[str, Any]]:
    """Every column, and ours. When filling, our phrases also go where the authors' would be."""
    row, name = tagged.row, OURS
    record = dict(row.record)
    while name in record:
        name += "_2"
    if tagged.filling and record.get(SOURCE) in (BY_US, BY_AUTHORS):  # a second filling replaces the first
        name = our_column(record) or name
    if tagged.filling and tagged.found is not None:
        key = column(record, "keyphrases", row.fields, row.place) or keyword_column(record)
        phrases = [phrase["keyphrase"] for phrase in tagged.found]
        joint = {"|": "|", "\n": "\n"}.get(row.separator or ";", f"{row.separator} ")
        record[key] = phrases if isinstance(record.get(key), list) else joint.join(phrases)
    record[name] = Found(tagged.found or [])
    return [record | {SOURCE: tagged.source} if tagged.filling else record]


def as_text(value: Any) -> str:
    """A value in a cell."""
    if isinstance(value, Found):
        return "; ".join(phrase["keyphrase"] for phrase in value)
    if isinstance(value, list) and all(isinstance(item, str) and ";" not in item for item in value):
        return "; ".join(value)
    if isinstance(value, (list, dict)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None or value != value else str(value)


@dataclass
class Columns:
    """What a table must know before its first row: every name, its longest cell, and the kinds of its values."""

    names: list[str] = field(default_factory=list)
    longest: dict[str, int] = field(default_factory=dict)
    kinds: dict[str, set[str]] = field(default_factory=dict)
    rows: int = 0

    def add(self, records: Iterable[Mapping[str, Any]]) -> None:
        """A new name goes after the one that comes before it in its record."""
        for record in records:
            self.rows, before = self.rows + 1, None
            for name, value in record.items():
                if name not in self.kinds:
                    self.names.insert(0 if before is None else self.names.index(before) + 1, name)
                    self.longest[name], self.kinds[name] = 0, set()
                self.longest[name], before = max(self.longest[name], len(as_text(value))), name
                self.kinds[name] |= set() if value is None else {_kind(value)}


def _kind(value: Any) -> str:
    if type(value) is list:
        return "strings" if all(isinstance(item, str) for item in value) else "other"
    if type(value) is int and abs(value) >= 2**53:
        return "other"
    return "str" if isinstance(value, Cell) else type(value).__name__
