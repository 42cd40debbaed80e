"""Which of a record's keys holds its id, title, text, keyphrases and year."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from keyphrasekit.errors import InputError

OURS = "predicted_keyphrases"  # the column that `tag` adds
SOURCE = "keyphrase_source"  # who chose the keywords of a row that `--fill-missing` wrote
BY_US = "keyphrasekit"
BY_AUTHORS = "authors"
_OURS = re.compile(rf"{OURS}(?:_2)*")

# Two of a role's usual names in one record are an error. Its other names are tried in turn, and only without those.
_USUAL = {
    "id": ("id",),
    "title": ("title", "article title", "document title"),
    "text": ("text", "abstract", "abstract note", "body", "content"),
    "keyphrases": ("keyphrases", "keywords", "keyword", "author keywords", "tags"),
    "year": (),
}
_OTHER = {
    "id": ("eid", "ut (unique wos id)", "ut (unique id)", "pmid"),
    "keyphrases": ("manual tags", "index keywords"),
    "year": ("year", "publication year", "date", "publication date", "published"),
}
# In an export, a role takes the first of its names that is filled in. The export is known by a few of its keys.
_Roles = dict[str, list[str]]


def _roles(**names: str) -> _Roles:
    return {role: own.split("|") for role, own in names.items()}


_RIS = _roles(id="an|id|do", title="ti|t1", text="ab|n2", keyphrases="kw", year="py|y1|da")
_PUBMED = _roles(id="pmid", title="ti|bti", text="ab", keyphrases="ot", year="dp")
_WOS = _roles(id="ut", title="ti", text="ab", keyphrases="de", year="py")
_EXPORTS = [
    *(({"ty", tag}, _RIS) for tag in ("ti", "t1", "ab", "n2")),
    *(({"pmid", tag}, _PUBMED) for tag in ("ti", "bti")),
    *(({"ti", tag}, _WOS) for tag in ("ut", "pt", "ab")),
    ({"entrytype", "id"}, _roles(text="abstract", keyphrases="author keywords|keywords|keyword")),
    ({"key", "item type"}, _roles(id="key")),  # Zotero
    ({"document identifier", "doi"}, _roles(id="doi")),  # IEEE Xplore, whose identifier is the kind of document
]


def column(record: Mapping[str, Any], role: str, fields: Mapping[str, str], place: str) -> str | None:
    """The key of a role, if the record has one. `fields` names it where the usual names do not settle it."""
    if role in fields:
        if fields[role] not in record:
            raise InputError(f"{place}: no key {fields[role]!r} (--{role}-field) among {list(record)}")
        return fields[role]
    export, keys = _find(tuple(record), role)
    if _is_known(tuple(record)) or (len(keys) > 1 and our_column(record)):
        # A copy of several exports has the columns of them all, and each row fills in its own.
        own = (key for key, cell in record.items() if cell not in ("", None, []) and _plain(key) != "index keywords")
        filled = _find(tuple(own), role)
        export, keys = filled if filled[1] else (True, keys)
    if export:
        if role == "keyphrases" and record.get("source") == "Scopus":  # whose `keywords` are index terms
            keys = tuple(key for key in keys if key != "keywords")
        return next((key for key in keys if record[key]), next(iter(keys), None))
    if len(keys) > 1:
        raise InputError(f"{place}: {list(keys)} could each be the {role}; choose one with --{role}-field")
    return next(iter(keys), None)


def is_export(record: Mapping[str, Any]) -> bool:
    """Whether a record is in a known layout, so that one without an abstract has none under another name."""
    return _is_known(tuple(record))


def keyword_column(record: Mapping[str, Any]) -> str:
    """What to call the keywords of a record that has no key for them."""
    layout = _layout({_plain(key) for key in record}).get("keyphrases", ["keywords"])
    if len(layout[0]) == 2:  # a tag
        return layout[0].upper()
    return "author_keywords" if record.get("source") == "Scopus" else "keywords"


def our_columns(record: Mapping[str, Any]) -> list[str]:
    """The keys that runs of `tag` have added."""
    return list(filter(_OURS.fullmatch, record))


def our_column(record: Mapping[str, Any]) -> str | None:
    """The key of the phrases that `tag` added last."""
    return max(our_columns(record), key=len, default=None)


def named_roles(cells: Iterable[str], fields: Mapping[str, str]) -> set[str]:
    """The roles whose columns a row would name if it were the header."""
    keys = tuple(cell for cell in cells if len(cell) < 200)
    return {role for role in ("id", "title", "text", "keyphrases") if fields.get(role) in keys or _find(keys, role)[1]}


def header_rank(cells: Iterable[str], fields: Mapping[str, str]) -> int:
    """How much a row looks like a header: 2 if it names a text or title column, and 1 if it names any other."""
    roles = named_roles(cells, fields)
    return 2 if roles & {"title", "text"} else int(bool(roles))


@lru_cache(maxsize=1_024)
def _plain(key: str) -> str:
    return " ".join(key.lower().replace("_", " ").split())


def _layout(names: set[str]) -> _Roles:
    return next((roles for marks, roles in _EXPORTS if marks <= names), {})


@lru_cache(maxsize=1_024)
def _is_known(keys: tuple[str, ...]) -> bool:
    return "text" in _layout(set(map(_plain, keys)))


@lru_cache(maxsize=1_024)
def _find(keys: tuple[str, ...], role: str) -> tuple[bool, tuple[str, ...]]:
    """Whether an export's layout settles the role, and the keys that fit."""
    layout = _layout(set(map(_plain, keys)))
    own, other = (
        tuple(key for name in names for key in keys if _plain(key) == name)
        for names in (layout.get(role, ()), _OTHER.get(role, ()))
    )
    # Web of Science's ID is Keywords Plus.
    usual = tuple(key for key in keys if _plain(key) in _USUAL[role] and not (key == "ID" and layout is _WOS))
    if own and not (usual and role == "id" and layout is not _RIS):
        return True, own
    return False, usual or other[:1]
