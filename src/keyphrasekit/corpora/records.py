"""Turn one record of a file into a `Document`, whatever its columns are called."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Mapping
from typing import Any

from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

_COLUMNS = {
    "id": ("id",),
    "title": ("title", "article title", "document title"),
    "text": ("text", "abstract", "abstract note", "body", "content"),
    "keyphrases": ("keyphrases", "keywords", "keyword", "author keywords", "tags"),
}
_SEPARATORS = ";|,"
_LIST = re.compile(r"\s*\[\s*([\['\"].*)?\]\s*", re.DOTALL)
_SPLIT_LABELS = ("present_kps", "absent_kps")  # the layout of the TPG authors' files


def label_separator(records: Iterable[tuple[str, object]], fields: Mapping[str, str]) -> str:
    """What splits a file's keyphrase strings. It is chosen for the file, since "trees, random" may be one phrase."""
    seen: set[str] = set()
    for place, record in records:
        value = record.get(_column(record, "keyphrases", fields, place)) if isinstance(record, dict) else None
        if isinstance(value, str) and not _LIST.fullmatch(value):
            seen.update(mark for mark in _SEPARATORS if mark in value)
    return next((mark for mark in _SEPARATORS if mark in seen), _SEPARATORS[0])


def read_record(
    record: object, place: str, default_id: int, fields: Mapping[str, str], separator: str | None
) -> Document:
    """`fields` names a role's key where the usual names do not settle it. Without a `separator` no labels are read."""
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object on each line, found {type(record).__name__}")
    id_key, title_key, text_key = (_column(record, role, fields, place) for role in ("id", "title", "text"))
    labels_key = _column(record, "keyphrases", fields, place) if separator else None
    if text_key is None and (not (title_key or labels_key) or _has_other_prose(record, [title_key, labels_key])):
        raise InputError(f"{place}: no text among the keys {list(record)}; name its key with --text-field")
    identifier: Any = record.get(id_key)
    if identifier is not None and (isinstance(identifier, bool) or not isinstance(identifier, (str, int))):
        raise InputError(f"{place}: the id must be a string or a whole number, not {identifier!r}")
    labels = [record.get(key) for key in ([labels_key] if labels_key else _SPLIT_LABELS)]
    return Document(
        text=_text(record, text_key, place),
        title=_text(record, title_key, place),
        id=default_id if identifier in (None, "") else identifier,
        keyphrases=tuple(p for value in labels for p in _phrases(_unwrap(value), separator, place))
        if separator
        else (),
    )


def as_list(value: Any) -> Any:
    """The list that a string spells, as pandas writes one. Any other value stays as it is."""
    try:
        return ast.literal_eval(value.strip()) if isinstance(value, str) and _LIST.fullmatch(value) else value
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def names_role(key: str, roles: Iterable[str] = _COLUMNS) -> bool:
    """Whether a key is one of the usual names of one of the roles."""
    return any(key.strip().lower().replace("_", " ") in _COLUMNS[role] for role in roles)


def _column(record: dict[str, Any], role: str, fields: Mapping[str, str], place: str) -> str | None:
    if role in fields:
        if fields[role] not in record:
            raise InputError(f"{place}: no key {fields[role]!r} (--{role}-field) among {list(record)}")
        return fields[role]
    found = [key for key in record if names_role(key, [role])]
    if len(found) > 1:
        raise InputError(f"{place}: {found} could each be the {role}; choose one with --{role}-field")
    return found[0] if found else None


def _unwrap(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) and "text" in value else value


def _has_other_prose(record: dict[str, Any], known: list[str | None]) -> bool:
    """Whether a record without a known body seems to keep its body under another name."""
    return any(key not in known and isinstance(value, str) and len(value.split()) > 7 for key, value in record.items())


def _text(record: dict[str, Any], column: str | None, place: str) -> str:
    value = _unwrap(record[column]) if column else None
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return ""
    if not isinstance(value, str):
        raise InputError(f"{place}: {column!r} is {type(value).__name__}, not a string")
    return value


def _phrases(value: Any, separator: str, place: str) -> list[tuple[str, ...]]:
    if value is None or value != value:
        return []
    if isinstance(value, str):
        value = _split(value, separator, place)
    if not isinstance(value, list):
        raise InputError(f"{place}: keyphrases must be a list or a string, not {type(value).__name__}")
    phrases = [[item] if not isinstance(item, list) else item for item in value]
    if not all(isinstance(variant, str) for variants in phrases for variant in variants):
        raise InputError(f"{place}: each keyphrase must be a string, or a list of variants")
    cleaned = [tuple(variant.strip() for variant in variants if variant.strip()) for variants in phrases]
    return [variants for variants in cleaned if variants]


def _split(value: str, separator: str, place: str) -> Any:
    if not _LIST.fullmatch(value):
        return value.split(separator)
    if isinstance(items := as_list(value), str):
        raise InputError(f"{place}: the keyphrases look like a list, but cannot be read as one")
    return items
