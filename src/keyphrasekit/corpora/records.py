"""Turn one record of a file into a `Document`, whatever its columns are called."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

_COLUMNS = {
    "id": ("id",),
    "title": ("title", "article title", "document title"),
    "text": ("text", "abstract", "abstract note", "body", "content"),
    "keyphrases": ("keyphrases", "keywords", "keyword", "author keywords", "tags"),
}
_SPLIT_LABELS = ("present_kps", "absent_kps")  # the layout of the TPG authors' files


class RecordReader:
    """Reads the records of one file. `fields` names the column for a role where the usual names do not settle it."""

    def __init__(self, fields: Mapping[str, str] | None = None, labelled: bool = False) -> None:
        self._fields = fields or {}
        self._labelled = labelled

    def read(self, record: object, place: str, default_id: str | int) -> Document:
        """The record as a document. Its keyphrases are read only when the reader is `labelled`."""
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected a JSON object, found {type(record).__name__}")
        columns = {role: self._column(record, role, place) for role in ("id", "title", "text")}
        if columns["text"] is None and (columns["title"] is None or _has_other_prose(record, columns["title"])):
            raise InputError(f"{place}: no text among the keys {list(record)}; name its key with --text-field")
        identifier = record.get(columns["id"])
        if identifier is not None and (isinstance(identifier, bool) or not isinstance(identifier, (str, int))):
            raise InputError(f"{place}: the id must be a string or a whole number, not {identifier!r}")
        return Document(
            text=_text(record, columns["text"], place),
            title=_text(record, columns["title"], place),
            id=default_id if identifier is None else identifier,
            keyphrases=self._keyphrases(record, place) if self._labelled else (),
        )

    def _column(self, record: dict[str, Any], role: str, place: str) -> str | None:
        if role in self._fields:
            if self._fields[role] not in record:
                raise InputError(f"{place}: no key {self._fields[role]!r} (--{role}-field) among {list(record)}")
            return self._fields[role]
        found = [key for key in record if key.strip().lower().replace("_", " ") in _COLUMNS[role]]
        if len(found) > 1:
            raise InputError(f"{place}: {found} could each be the {role}; choose one with --{role}-field")
        return found[0] if found else None

    def _keyphrases(self, record: dict[str, Any], place: str) -> tuple[tuple[str, ...], ...]:
        column = self._column(record, "keyphrases", place)
        values = [record.get(key) for key in ([column] if column else _SPLIT_LABELS)]
        return tuple(phrase for value in values for phrase in _phrases(_unwrap(value), place))


def _unwrap(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) and "text" in value else value


def _has_other_prose(record: dict[str, Any], title: str) -> bool:
    """Whether a record with a title and no known body seems to keep its body under another name."""
    return any(key != title and isinstance(value, str) and len(value.split()) > 15 for key, value in record.items())


def _text(record: dict[str, Any], column: str | None, place: str) -> str:
    value = _unwrap(record[column]) if column else None
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return ""
    if not isinstance(value, str):
        raise InputError(f"{place}: {column!r} is {type(value).__name__}, not a string")
    return value


def _phrases(value: Any, place: str) -> list[tuple[str, ...]]:
    if value is None or value != value:
        return []
    if isinstance(value, str):
        value = _split(value, place)
    if not isinstance(value, list):
        raise InputError(f"{place}: keyphrases must be a list or a string, not {type(value).__name__}")
    phrases = [[item] if not isinstance(item, list) else item for item in value]
    if not all(isinstance(variant, str) for variants in phrases for variant in variants):
        raise InputError(f"{place}: each keyphrase must be a string, or a list of variants")
    cleaned = [tuple(variant.strip() for variant in variants if variant.strip()) for variants in phrases]
    return [variants for variants in cleaned if variants]


def _split(value: str, place: str) -> Any:
    if re.fullmatch(r"\s*\[\s*(['\"].*)?\]\s*", value, re.DOTALL):
        try:
            return ast.literal_eval(value.strip())
        except (ValueError, SyntaxError):
            raise InputError(f"{place}: the keyphrases look like a list, but cannot be read as one") from None
    return value.split(";")
