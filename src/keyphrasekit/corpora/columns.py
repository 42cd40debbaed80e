"""Which of a record's keys holds its id, title, text, keyphrases and year."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from keyphrasekit.corpora.exports import EXPORTS, RIS, ROLE_HEADERS, WOS, Export
from keyphrasekit.errors import InputError

OURS = "predicted_keyphrases"  # the column that `tag` adds
SUGGESTED = "suggested_keyphrases"  # those of them that are not in the text
URIS = "predicted_uris"  # of the entries of a vocabulary, in the same order
SOURCE = "keyphrase_source"  # who chose the keywords of a row that `--fill-missing` wrote
BY_US = "keyphrasekit"
BY_AUTHORS = "authors"
_OURS = re.compile(rf"{OURS}(?:_2)*")
_NO_EXPORT = Export("", [], {})

# Two of a role's usual names in one record are an error. Its other names are tried in turn, and only without those.
_USUAL = {
    "id": ("id",),
    "title": ("title", "article title", "document title"),
    "text": ("text", "abstract", "abstract note", "body", "content"),
    "keyphrases": ("keyphrases", "keywords", "keyword", "author keywords"),
    "year": (),
}
_OTHER = {
    "id": (
        "eid", "ut (unique wos id)", "ut (unique id)", "lens id", "covidence #", "(internal) id", "item doi",
        "publication id", "pmid",
    ),
    "title": ("titles", "title primary", "primary title", "item title", "paper title"),
    "text": ("abstracts", "notes abstract", "abstract text", "abstracttext"),
    "keyphrases": (
        "tags", "manual tags", "keywords.display name", "keywords display name", "identifierkeywords", "index keywords",
    ),
    "year": (
        "year", "publication year", "published year", "pub year", "pubyear", "year published", "early access date",
        "date", "publication date", "published", "issued", "published print", "published online", "date published",
        "pub date", "pubdate", "cover date", "coverdate",
    ),
}  # fmt: skip


def column(record: Mapping[str, Any], role: str, fields: Mapping[str, str], place: str) -> str | None:
    """The key of a role, if the record has one. `fields` names it where the usual names do not settle it."""
    if role in fields:
        if fields[role] not in record:
            raise InputError(f"{place}: no key {fields[role]!r} (--{role}-field) among {list(record)}")
        return fields[role]
    names = tuple(record)
    in_turn, keys = _find(names, role)
    if is_export(record) or ((len(keys) > 1 or role == "id") and our_column(record)):
        # A copy of several exports has the columns of them all, and each row fills in its own.
        own = (key for key, cell in record.items() if cell not in ("", None, []) and plain(key) != "index keywords")
        filled = _find(tuple(own), role)
        in_turn, keys = filled if filled[1] else (True, keys)
    if in_turn:
        if role == "keyphrases" and record.get("source") == "Scopus":  # whose `keywords` are index terms
            keys = tuple(key for key in keys if key != "keywords")
        return next((key for key in keys if record[key]), next(iter(keys), None))
    if len(keys) > 1:
        raise InputError(f"{place}: {list(keys)} could each be the {role}; choose one with --{role}-field")
    return next(iter(keys), None)


def export_of(record: Mapping[str, Any]) -> Export:
    """The known export that a record is from, or one without roles."""
    return _export(tuple(record))


def is_export(record: Mapping[str, Any]) -> bool:
    """Whether a record is in a known layout, so that one without an abstract has none under another name."""
    return "text" in export_of(record).roles


def with_readable_keys(record: Mapping[str, Any], fields: Mapping[str, str]) -> dict[str, Any]:
    """An export's record with names such as Title for its tags."""
    export = export_of(record)
    if not export.headers:
        return dict(record)
    names = {key: header for role, header in ROLE_HEADERS.items() if (key := column(record, role, fields, ""))}
    spelled = {plain(key): key for key in record}
    both = {}  # a DOI may be the id too
    for header, tags in export.headers.items():
        keys = [spelled[tag] for tag in tags if tag in spelled]
        if key := next((key for key in keys if key not in names), None):
            names[key] = header
        elif header == "DOI" and keys:
            both[header] = record[keys[0]]
    kept = {key: header for key, header in names.items() if header not in record or header in names}
    return {kept.get(key, key): value for key, value in record.items()} | both


def keyword_column(record: Mapping[str, Any]) -> str:
    """What to call the keywords of a record that has no key for them."""
    export = export_of(record)
    if export.tagging:
        return export.roles["keyphrases"][0].upper()
    return "author_keywords" if record.get("source") == "Scopus" else "keywords"


def our_columns(record: Mapping[str, Any]) -> list[str]:
    """The keys that runs of `tag` have added."""
    return list(filter(_OURS.fullmatch, record))


def our_column(record: Mapping[str, Any]) -> str | None:
    """The key of the phrases that `tag` added last."""
    return max(our_columns(record), key=len, default=None)


def suggestion_column(ours: str) -> str:
    """The key of the suggestions that go with one of `our_columns`."""
    return SUGGESTED + ours.removeprefix(OURS)


def uri_column(ours: str) -> str:
    """The key of the URIs that go with one of `our_columns`."""
    return URIS + ours.removeprefix(OURS)


def named_roles(cells: Iterable[str], fields: Mapping[str, str]) -> set[str]:
    """The roles whose columns a row would name if it were the header."""
    keys = tuple(cell for cell in cells if len(cell) < 200)
    return {role for role in ("id", "title", "text", "keyphrases") if fields.get(role) in keys or _find(keys, role)[1]}


def header_rank(cells: Iterable[str], fields: Mapping[str, str]) -> int:
    """How much a row looks like a header: 2 if it names a text or title column, and 1 if it names any other."""
    roles = named_roles(cells, fields)
    return 2 if roles & {"title", "text"} else int(bool(roles))


@lru_cache(maxsize=1_024)
def plain(key: str) -> str:
    """A key in lower case, with spaces between its words."""
    return " ".join(key.lower().replace("_", " ").replace("-", " ").split())


@lru_cache(maxsize=1_024)
def _export(keys: tuple[str, ...]) -> Export:
    names = set(map(plain, keys))
    return next((export for export in EXPORTS if any(marks <= names for marks in export.marks)), _NO_EXPORT)


@lru_cache(maxsize=1_024)
def _find(keys: tuple[str, ...], role: str) -> tuple[bool, tuple[str, ...]]:
    """Whether the keys that fit are to be tried in turn, and those keys."""
    export = _export(keys)
    own, other = (
        tuple(key for name in names for key in keys if plain(key) == name)
        for names in (export.roles.get(role, ()), _OTHER[role])
    )
    # Web of Science's ID is Keywords Plus.
    usual = tuple(key for key in keys if plain(key) in _USUAL[role] and not (key == "ID" and export is WOS))
    if own and not (usual and role == "id" and export is not RIS):
        return True, own
    return (True, other) if role == "year" else (False, usual or other[:1])
