"""Read a file of predictions, and line it up with the gold documents."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from keyphrasekit.corpora.lines import read_lines, source_name
from keyphrasekit.corpora.readers.json_files import json_records
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

_BETWEEN = re.compile(r";|<(?:null|peos|eos|sep|/s|[pa]_start|[pa]_end)>")  # with the markers of One2Set and ExHiRD


def read_predictions(source: str, gold: Sequence[Document]) -> list[list[str]]:
    """Each gold document's predicted phrases.

    The file is `tag`'s JSON Lines, matched by id, or has a line of `;`-separated phrases for each document.
    """
    name, lines = source_name(source), list(read_lines(source))
    if next((line for line in lines if line.strip()), "").lstrip().startswith("{"):
        rows = [_row(record, place) for place, record in json_records(lines, name)]
    else:
        while len(lines) > len(gold) and not lines[-1].strip():
            lines.pop()
        rows = [(None, [phrase.strip().strip(".") for phrase in _BETWEEN.split(line)]) for line in lines]
    if len(rows) != len(gold):
        raise InputError(f"{name} has predictions for {len(rows):,} documents, but the gold file has {len(gold):,}")

    ids, wanted = [identifier for identifier, _ in rows], [str(document.id) for document in gold]
    # Output from before an export's own id column was known has positions for ids.
    by_position = ids == list(map(str, range(len(ids)))) and set(ids).isdisjoint(wanted)
    if ids == wanted or by_position or not any(ids):
        return [phrases for _, phrases in rows]
    known = set(wanted)
    for identifier in ids:
        if identifier not in known:
            raise InputError(f"{name}: the id {identifier!r} is not in the gold file")
    repeated, times = Counter(ids).most_common(1)[0]
    if times > 1:
        raise InputError(f"{name}: the id {repeated!r} occurs {times} times, so lines cannot be matched by id")
    by_id = dict(rows)
    return [by_id[identifier] for identifier in wanted]


def read_predictions_by_id(source: str) -> dict[str, list[str]]:
    """The phrases on each line of JSON Lines like `tag`'s. A line without an id has its position, as documents do."""
    predictions: dict[str, list[str]] = {}
    for position, (place, record) in enumerate(json_records(read_lines(source), source_name(source))):
        identifier, phrases = _row(record, place)
        if predictions.setdefault(identifier or str(position), phrases) != phrases:
            raise InputError(f"{place}: the id {identifier!r} is repeated, so lines cannot be matched by id")
    return predictions


def _row(record: Any, place: str) -> tuple[str | None, list[str]]:
    items = record.get("keyphrases") if isinstance(record, dict) else None
    phrases = [i.get("keyphrase") if isinstance(i, dict) else i for i in items] if isinstance(items, list) else [None]
    if not all(isinstance(phrase, str) for phrase in phrases):
        raise InputError(f"{place}: expected 'keyphrases', a list of strings or of the dicts that `tag` writes")
    return None if record.get("id") is None else str(record["id"]), [str(phrase) for phrase in phrases]
