"""Read a tagged collection, in any form that `tag` writes, as documents with their phrases."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import BY_AUTHORS, BY_US, OURS, SOURCE
from keyphrasekit.corpora.documents import Row, read_rows
from keyphrasekit.corpora.lines import Broken
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.records import our_phrases, year_of
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.overview.acronyms import definitions


class Item(NamedTuple):
    """A document. `acronyms` maps those that its text defines to their long forms."""

    id: str
    title: str
    year: int | None
    phrases: list[str]
    acronyms: dict[str, str]


def read_items(
    files: Sequence[str], documents: Sequence[str], source: str, fields: Mapping[str, str], max_chars: int
) -> list[Item]:
    """`documents` supply titles, years and keywords, by id, for output that has only ids and phrases."""
    known = {
        item.id: item
        for row in read_rows(documents, fields, True, max_chars)
        for item in [_item(row, row.document.labels)]
    }
    items = []
    for file in files:
        first = next((record for _, record in read_records(file, fields, max_chars)), None)
        if _is_short(first) or _is_long(first):
            for item, by in _without_columns(file, max_chars):
                if documents and item.id not in known:
                    raise InputError(f"{file}: the id {item.id!r} is not in {documents[0]}")
                theirs = known[item.id].phrases if documents and source != BY_US else []
                own = item.phrases if source in ("all", by) else []
                items.append(known.get(item.id, item)._replace(phrases=[*theirs, *own]))
            continue
        for row in read_rows([file], fields, True, max_chars):
            phrases = {BY_AUTHORS: row.document.labels, BY_US: our_phrases(row.record, row.place)}
            items.append(_item(row, [phrase for by, own in phrases.items() if source in ("all", by) for phrase in own]))
    if not any(item.phrases for item in items):
        raise InputError(
            f"{files[0]} has no keyphrases{'' if source == 'all' else f' by {source}'}: run `tag` on it first"
        )
    return items


def _item(row: Row, phrases: list[str]) -> Item:
    document = row.document
    title = " ".join(document.title.split()) or " ".join(document.text[:120].split()) + "…" * (len(document.text) > 120)
    acronyms = definitions(f"{document.title}. {document.text}")
    return Item(str(document.id), title, year_of(row.record, row.fields, row.place), phrases, acronyms)


def _is_short(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and set(record) - {SOURCE} == {"id", "keyphrases"}
        and isinstance(record["keyphrases"], list)
    )


def _is_long(record: Any) -> bool:
    return isinstance(record, dict) and {"id", "rank", "keyphrase", SOURCE} <= set(record)


def _without_columns(file: str, max_chars: int) -> Iterator[tuple[Item, str]]:
    """Each document of the short or the long form, and who chose its phrases."""
    held: list[tuple[Item, str]] = []
    for place, record in read_records(file, {}, max_chars):
        if isinstance(record, Broken) or not (_is_short(record) or _is_long(record)):
            raise InputError(getattr(record, "problem", f"{place}: not like the lines before it"))
        listed = record["keyphrases"] if _is_short(record) else [record["keyphrase"] or ""]
        phrases = our_phrases({OURS: listed}, place)
        if held and str(record.get("rank") or 1) != "1":
            held[0][0].phrases.extend(phrases)
            continue
        yield from held
        item = Item(str(record["id"]), str(record.get("title") or ""), year_of(record, {}, place), phrases, {})
        held = [(item, record.get(SOURCE, BY_US))]
    yield from held
