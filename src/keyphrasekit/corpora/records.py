"""Turn one record of a file into a `Document`, whatever its columns are called."""

import ast
import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from keyphrasekit.corpora.columns import (
    BY_US,
    SOURCE,
    column,
    is_export,
    our_column,
    our_columns,
    plain,
    suggestion_column,
)
from keyphrasekit.corpora.decoding import without_surrogates
from keyphrasekit.corpora.lines import Formula
from keyphrasekit.corpora.unread import nested_text, unread_problem, unread_text
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document, is_missing

_SEPARATORS = ";|,\n"
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?=(?:[01]\d(?:[0-3]\d)?)?(?!\d))")  # alone, or as in 20190304
# As spreadsheets shorten dates: 04-Mar-19, Mar-19 and 3/4/19. Web of Science's "MAR 15" is a day.
_SHORT_YEAR = re.compile(
    r"\s*(?:\d\d?[- ][^\W\d]{3,9}\.?[- ]|[^\W\d]{3,9}\.?-|\d\d?[/.]\d\d?[/.])(\d\d)(?:\s[\d: APM]*)?"
)
_DOI = re.compile(r"10\.\d{4,9}/(?:[^\s;]|;(?=\d-))+")
_DOI_KEYS = ("doi", "item doi", "digitalobjectidentifier", "article ids", "lid", "id")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_NUMPY_NUMBER = re.compile(r"\bnp\.float\d*\(([^()]*)\)")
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
                seen.update(mark for mark in _SEPARATORS if mark in _unescaped(value).strip())
        if _SEPARATORS[0] in seen:
            break
    return next((mark for mark in _SEPARATORS if mark in seen), _SEPARATORS[0])


def read_record(
    record: object, place: str, default_id: int, fields: Mapping[str, str], separator: str | None
) -> Document:
    """`fields` names a role's key where the usual names do not settle it. Without a `separator` no labels are read."""
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected a JSON object, found {type(record).__name__}")
    if "text" in fields and (text := nested_text(record, fields["text"])) is not None:
        record = record | {fields["text"]: text}
    id_key, title_key, text_key = (column(record, role, fields, place) for role in ("id", "title", "text"))
    labels_key = column(record, "keyphrases", fields, place) if separator else None
    if text_key is None and not is_export(record):
        _check_title_is_all(record, title_key, labels_key, place)
    identifier = _identifier(record.get(id_key), place) if _has_id(record, id_key, fields) else None
    if separator and "ENTRYTYPE" in record and labels_key == "keywords":  # a library's entries come from many places
        separator = ";" if ";" in str(record["keywords"]) else ","
    labels = [record.get(key) for key in ([labels_key] if labels_key else _SPLIT_LABELS)]
    phrases = [phrase for value in labels for phrase in _phrases(_unwrap(value), separator, place)] if separator else []
    # A model must not be trained or scored on its own output. A cell that someone has corrected is theirs.
    if phrases and record.get(SOURCE) == BY_US:
        phrases = [] if _letters(phrase[0] for phrase in phrases) in _fillings(record, labels_key, place) else phrases
    ours = our_phrases(record, place) if phrases and "ENTRYTYPE" in record else []
    added = {part.strip() for phrase in ours for part in (phrase, *phrase.split(","))}
    return Document(
        text="" if is_missing(text := _text(record, text_key, place)) or text_key == title_key else text,
        title=_text(record, title_key, place),
        id=default_id if identifier is None else identifier,
        keyphrases=tuple(phrase for phrase in phrases if phrase[0] not in added),
    )


def as_list(value: Any) -> Any:
    """The list that a string spells, as pandas writes one. Any other value stays as it is."""
    if not (isinstance(value, str) and _LIST.fullmatch(value)):
        return value
    try:
        return without_surrogates(ast.literal_eval(_NO_COMMA.sub(r"\1, ", _NUMPY_NUMBER.sub(r"\1", value.strip()))))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value


def year_of(record: Mapping[str, Any], fields: Mapping[str, str], place: str) -> int | None:
    """The first year in the record's year or date, if it has one."""
    date = str(record.get(column(record, "year", fields, place) or "", ""))
    if found := _YEAR.search(date):
        return int(found[0])
    if found := _SHORT_YEAR.fullmatch(date):
        return 2000 + int(found[1]) - 100 * (2000 + int(found[1]) > datetime.now().year + 1)
    return None


def doi_of(record: Mapping[str, Any]) -> str:
    """The DOI of a record with readable keys, in lower case and without its address, if it has one."""
    keys = sorted((key for key in record if plain(key) in _DOI_KEYS), key=lambda key: _DOI_KEYS.index(plain(key)))
    found = _DOI.search(unquote(" ".join(str(record[key]) for key in keys)))
    return found[0].lower().rstrip(".") if found else ""


def our_phrases(record: Mapping[str, Any], place: str, key: str | None = None) -> list[str]:
    """The phrases that `tag` added under a key: by default its last for this row, or else the filled-in keywords."""
    key = key or max((key for key in our_columns(record) if record[key]), key=len, default=our_column(record))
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


def _check_title_is_all(record: dict[str, Any], title_key: str | None, labels_key: str | None, place: str) -> None:
    """Refuse a record without a known text, unless it has a title or keyphrases, and no text under another key."""
    for key, value in record.items():
        items = value if isinstance(value, list) else ()
        if any(isinstance(item, dict) and {"title", "abstract"} <= item.keys() for item in items):
            raise InputError(f"{place}: {key!r} holds a list of documents; save them as the file's own list")
    if unread := unread_text(record, [title_key, labels_key]):
        raise InputError(unread_problem(place, unread, title_key))
    if not (title_key or labels_key):
        raise InputError(f"{place}: no text among the keys {list(record)}; name its key with --text-field")


def _has_id(record: dict[str, Any], key: str | None, fields: Mapping[str, str]) -> bool:
    """An id is kept as typed, but another database's number may be missing."""
    return key is not None and ("id" in fields or plain(key) == "id" or not is_missing(str(record[key])))


def _fillings(record: dict[str, Any], labels_key: str | None, place: str) -> Iterator[str]:
    """The letters of what `--fill-missing` may have written: all our phrases, or those that are in the text."""
    for key in our_columns(record) or [labels_key or ""]:
        phrases = our_phrases(record, place, key)
        suggested = our_phrases(record, place, suggestion_column(key))
        yield from (_letters(phrases), _letters(phrase for phrase in phrases if phrase not in suggested))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _clean_label(label: str) -> str:
    """A star marks a subject heading as a major one."""
    label = _unescaped(label).strip()
    return label[1:] if label.startswith("*") and label[1:2].isalnum() else label


def _text(record: dict[str, Any], key: str | None, place: str) -> str:
    value = _unwrap(record[key]) if key else None
    if _is_blank(value):
        return ""
    if not isinstance(value, str):
        raise InputError(f"{place}: {key!r} is {type(value).__name__}, not a string")
    return str(value)


def _phrases(value: Any, separator: str, place: str) -> list[tuple[str, ...]]:
    alone = value[0] if isinstance(value, list) and len(value) == 1 else value
    if _is_blank(alone) or isinstance(value, Formula) or (isinstance(alone, str) and is_missing(alone)):
        return []
    if isinstance(value, str):
        value = split_phrases(value, separator, place)
    if not isinstance(value, list):
        raise InputError(f"{place}: keyphrases must be a list or a string, not {type(value).__name__}")
    # OpenAlex gives objects, in two layouts.
    named = (item.get("display_name", item.get("keyword", item)) if isinstance(item, dict) else item for item in value)
    phrases: list[Any] = [[item] if not isinstance(item, list) else item for item in named]
    if not all(isinstance(variant, str) for variants in phrases for variant in variants):
        raise InputError(f"{place}: each keyphrase must be a string, or a list of variants")
    cleaned = [tuple(filter(None, map(_clean_label, variants))) for variants in phrases]
    return [variants for variants in cleaned if variants]


def split_phrases(value: str, separator: str, place: str) -> Any:
    """The list that a string spells, or else its parts."""
    if not _LIST.fullmatch(value):
        value = _unescaped(value)
        return _COMMA.split(value) if separator == "," else value.split(separator)
    if isinstance(items := as_list(value), str):
        raise InputError(f"{place}: the keyphrases look like a list, but cannot be read as one")
    return items
