"""Records as OpenAlex and Crossref send them: in pages, and with their texts packed."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from keyphrasekit.corpora.columns import header_rank
from keyphrasekit.corpora.lines import Records
from keyphrasekit.corpora.source import Source

_INDEX = "abstract_inverted_index"
_HEADING = re.compile(r"<((?:jats:)?title)\b[^<>]*>[^<]*</\1>")
_PARAGRAPH = re.compile(r"</?(?:jats:)?(?:p|sec|list-item)\b[^<>]*>")
_TAG = re.compile(r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>")


def unpacked(source: Source, records: Records) -> Records:
    """The records of each page, with plain titles, abstracts and keywords. Any other record stays as it is."""
    for place, record in records:
        items = _page(record)
        for number, item in enumerate([record] if items is None else items, 1):
            if isinstance(item, dict) and _INDEX in item:
                item = _openalex(item)
            elif isinstance(item, dict) and _is_packed_by_crossref(item):
                item = _crossref(item)
            yield place if items is None else f"{place}, item {number}", item


def _page(record: Any) -> list[Any] | None:
    if not isinstance(record, dict) or record.keys().isdisjoint(["message", "results", "items"]):
        return None
    if header_rank(record, {}):  # it is a document itself
        return None
    message = record.get("message")
    if isinstance(message, dict) and "DOI" in message:
        return [message]
    holder = message if isinstance(message, dict) else record
    return next((holder[key] for key in ("results", "items") if isinstance(holder.get(key), list)), None)


def _openalex(work: dict[str, Any]) -> dict[str, Any]:
    """The index gives each word's places, and so the abstract, which takes its place in a copy."""
    index = work[_INDEX] or {}
    try:
        index = json.loads(index) if isinstance(index, str) else index
        words = sorted((int(place), word) for word, places in index.items() for place in places or ())
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return work | {"abstract": work.get("abstract") or [index]}  # which is refused as no text
    plain = {key: value for key, value in work.items() if key != _INDEX}
    plain |= {key: _without_markup(work[key]) for key in ("title", "display_name") if isinstance(work.get(key), str)}
    return plain | {"abstract": work.get("abstract") or " ".join(word for _, word in words)}


def _is_packed_by_crossref(work: dict[str, Any]) -> bool:
    """A work may have no title, and doi.org gives it as a string. Our own copy is unpacked already."""
    is_packed = "title" not in work or "<jats:" in str(work.get("abstract"))
    is_whole = isinstance(work.get("indexed"), dict)
    return "DOI" in work and (isinstance(work.get("title"), list) or (is_whole and is_packed))


def _crossref(work: dict[str, Any]) -> dict[str, Any]:
    titles = [*_strings(work.get("title")), *_strings(work.get("subtitle"))]
    plain = {"title": ": ".join(map(_without_markup, map(str, titles)))}
    if isinstance(abstract := work.get("abstract") or "", str):
        plain["abstract"] = _without_markup(abstract)
    return {"id": work["DOI"]} | work | plain


def _strings(value: Any) -> Iterator[str]:
    with suppress(TypeError):
        yield from [value] if isinstance(value, str) else filter(None, value[:1])


def _without_markup(text: str) -> str:
    paragraphs = (html.unescape(_TAG.sub("", own)) for own in _PARAGRAPH.split(_HEADING.sub("<p>", text)))
    return "\n\n".join(" ".join(own.split()) for own in paragraphs if own.strip())
