"""Turn one record of a file into a `Document`, whatever its columns are called."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from keyphrasekit.corpora.columns import BY_US, SOURCE, column, is_export, our_column, our_columns
from keyphrasekit.corpora.decoding import without_surrogates
from keyphrasekit.corpora.lines import Formula
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

_SEPARATORS = ";|,\n"
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_COMMA = re.compile(r",(?![^()]{0,200}+\))")  # Embase writes "cyst (diagnosis, surgery), biopsy"
_NO_COMMA = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(?:\s*+,|\s*+(?=['"\]]))""")  # NumPy writes ['a' 'b']
_LIST = re.compile(r"\s*\[\s*((?:\[|[({]?['\"]).*)?\]\s*", re.DOTALL)
_SHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC|ERROR)!)")
_SPLIT_LABELS = ("present_kps", "absent_kps")  # the layout of the TPG authors' files


def label_separator(records: Iterable[tuple[str, object]], fields: Mapping[str, str]) -> str:
    """What splits a file's keyphrase strings. It is chosen for the file, since "trees, random" may be one phrase."""
    seen: set[str] = set()
    for place, record in records:
        with suppress(InputError):  # the row's own reading says what is wrong with it
            value = record.get(column(record, "keyphrases", fields, place)) if isinstance(record, dict) else None
            if isinstance(value, str) and not isinstance(value, Formula) and not _LIST.fullmatch(value):
                seen.update(mark for mark in _SEPARATORS if mark in value.strip())
        if _SEPARATORS[0] in seen:
            break
    return next((mark for mark in _SEPARATORS if mark in seen), _SEPARATORS[0])


def read_record(
    record: object, place: str, default_id: int, fields: Mapping[str, str], separator: str | None
) -> Document:
    """`fields` names a role's key where the usual names do not settle it. Without a `separator` no labels are read."""
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object, found {type(record).__name__}")
    id_key, title_key, text_key = (column(record, role, fields, place) for role in ("id", "title", "text"))
    labels_key = column(record, "keyphrases", fields, place) if separator else None
    if text_key is None and (key := next(filter(lambda key: _holds_documents(record[key]), record), None)):
        raise InputError(
            f"{place}: {key!r} holds a list of documents or sections, but each record needs a text of its own"
        )
    if (
        text_key is None
        and not is_export(record)
        and (not (title_key or labels_key) or _has_other_prose(record, [title_key, labels_key]))
    ):
        raise InputError(f"{place}: no text among the keys {list(record)}; name its key with --text-field")
    identifier = _identifier(record.get(id_key), place)
    labels = [record.get(key) for key in ([labels_key] if labels_key else _SPLIT_LABELS)]
    phrases = [phrase for value in labels for phrase in _phrases(_unwrap(value), separator, place)] if separator else []
    # A model must not be trained or scored on its own output. A cell that someone has corrected is theirs.
    if phrases and record.get(SOURCE) == BY_US:
        written = [_letters(our_phrases(record, place, key)) for key in our_columns(record) or [labels_key or ""]]
        phrases = [] if _letters(phrase[0] for phrase in phrases) in written else phrases
    ours = our_phrases(record, place) if phrases and "ENTRYTYPE" in record else []
    added = {part.strip() for phrase in ours for part in (phrase, *phrase.split(","))}
    return Document(
        text=_text(record, text_key, place),
        title=_text(record, title_key, place),
        id=default_id if identifier is None else identifier,
        keyphrases=tuple(phrase for phrase in phrases if phrase[0] not in added),
    )


def as_list(value: Any) -> Any:
    """The list that a string spells, as pandas writes one. Any other value stays as it is."""
    if not (isinstance(value, str) and _LIST.fullmatch(value)):
        return value
    try:
        return without_surrogates(ast.literal_eval(_NO_COMMA.sub(r"\1, ", value.strip())))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def year_of(record: Mapping[str, Any], fields: Mapping[str, str], place: str) -> int | None:
    """The first year in the record's year or date, if it has one."""
    found = _YEAR.search(str(record.get(column(record, "year", fields, place) or "", "")))
    return int(found[0]) if found else None


def our_phrases(record: Mapping[str, Any], place: str, key: str | None = None) -> list[str]:
    """The phrases that `tag` added under a key: by default its last column, or else the keywords that it filled in."""
    key = key or our_column(record)
    if not key and record.get(SOURCE) == BY_US:
        key = column(record, "keyphrases", {}, place)
    value = record.get(key or "")
    if isinstance(value, list):
        value = [item.get("keyphrase") if isinstance(item, dict) else item for item in value]
    return [variants[0] for variants in _phrases(value, ";", place)]


def _is_blank(value: Any) -> bool:
    """pandas writes an empty cell as NaN, and a spreadsheet writes a failed lookup as #N/A."""
    return value is None or value != value or (isinstance(value, str) and bool(_SHEET_ERROR.fullmatch(value)))


def _identifier(value: Any, place: str) -> str | int | None:
    if _is_blank(value) or value == "":
        return None
    if isinstance(value, float) and value.is_integer():  # as pandas writes ids
        return int(value)
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise InputError(f"{place}: the id must be a string or a whole number, not {value!r}")
    return value


def _letters(phrases: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(phrases)))


def _unwrap(value: Any) -> Any:
    return value["text"] if isinstance(value, dict) and "text" in value else value


def _has_other_prose(record: dict[str, Any], known: list[str | None]) -> bool:
    """Whether a record without a known body seems to keep its body under another name."""
    return any(key not in known and isinstance(value, str) and len(value.split()) > 7 for key, value in record.items())


def _holds_documents(value: Any) -> bool:
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    return any(len(str(item.get(key, "")).split()) > 7 for item in items for key in ("text", "abstract", "content"))


def _text(record: dict[str, Any], key: str | None, place: str) -> str:
    value = _unwrap(record[key]) if key else None
    if _is_blank(value):
        return ""
    if not isinstance(value, str):
        raise InputError(f"{place}: {key!r} is {type(value).__name__}, not a string")
    return str(value)


def _phrases(value: Any, separator: str, place: str) -> list[tuple[str, ...]]:
    if _is_blank(value) or isinstance(value, Formula):
        return []
    if isinstance(value, str):
        value = split_phrases(value, separator, place)
    if not isinstance(value, list):
        raise InputError(f"{place}: keyphrases must be a list or a string, not {type(value).__name__}")
    phrases = [[item] if not isinstance(item, list) else item for item in value]
    if not all(isinstance(variant, str) for variants in phrases for variant in variants):
        raise InputError(f"{place}: each keyphrase must be a string, or a list of variants")
    cleaned = [tuple(variant.strip() for variant in variants if variant.strip()) for variants in phrases]
    return [variants for variants in cleaned if variants]


def split_phrases(value: str, separator: str, place: str) -> Any:
    """The list that a string spells, or else its parts."""
    if not _LIST.fullmatch(value):
        return _COMMA.split(value) if separator == "," else value.split(separator)
    if isinstance(items := as_list(value), str):
        raise InputError(f"{place}: the keyphrases look like a list, but cannot be read as one")
    return items
