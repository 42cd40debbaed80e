"""Pair a file's predictions with documents: by id, or by position where a side has no ids."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.columns import column
from keyphrasekit.corpora.lines import source_name
from keyphrasekit.corpora.readers.layouts import usual_keys
from keyphrasekit.corpora.readers.predictions import read_prediction_file
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document

Record = Mapping[str, Any]
_ID_NAME = re.compile(r"(?i:(.*[\W_]|doc|paper|u|uu|gu)?id|identifier|docno|doi|url|key|name|filename)|.*[a-z]I[dD]")


def read_predictions(
    source: str,
    gold: Sequence[Document],
    gold_records: Sequence[Record] = (),
    fields: Mapping[str, str] | None = None,
    by_position: bool = False,
) -> list[list[Any]]:
    """Each gold document's predicted phrases, as `score` takes them.

    Args:
        source: The file of predictions.
        gold: The documents. One without an id has its position.
        gold_records: The records that they were read from, which may hold ids under another key.
        fields: The keys that the user named. That of the ids applies to whichever file has it.
        by_position: Pair in order, whatever the ids.
    """
    name = source_name(source)
    id_field = (fields or {}).get("id")
    predictions = read_prediction_file(source, fields or {})
    while len(predictions) > len(gold) and not predictions[-1].record and not any(predictions[-1].phrases):
        predictions.pop()  # blank lines at the end
    if len(predictions) != len(gold):
        sizes = f"{len(predictions):,} documents, but the gold file has {len(gold):,}"
        raise InputError(f"{name} has predictions for {sizes}")
    records = [prediction.record for prediction in predictions]
    if id_field and gold_records and not any(id_field in record for record in (*records, *gold_records)):
        raise InputError(f"neither {name} nor the gold file has the key {id_field!r} (--id-field)")
    order = None if by_position else _order(records, gold, gold_records, id_field, name)
    return [predictions[n].phrases for n in order or range(len(gold))]


def read_predictions_by_id(source: str, id_field: str | None = None) -> dict[str, list[str]]:
    """Each id's whole ranking. A record without an id has its position, as documents do."""
    name = source_name(source)
    predictions = read_prediction_file(source, {})
    records = [prediction.record for prediction in predictions]
    ids = _ids(records, _id_key(records, id_field, name) or "id", name)
    by_id: dict[str, list[str]] = {}
    for identifier, prediction in zip(ids, predictions, strict=True):
        phrases = [item["keyphrase"] if isinstance(item, dict) else item for item in prediction.phrases]
        if by_id.setdefault(identifier, phrases) != phrases:
            raise InputError(f"{prediction.place}: the id {identifier!r} is repeated, so lines cannot be matched by id")
    return by_id


def _order(
    records: Sequence[Record], gold: Sequence[Document], gold_records: Sequence[Record], id_field: str | None, name: str
) -> list[int] | None:
    """For each gold document, the position of its record. None means that they pair in order.

    `tag` writes the documents' ids, which may be positions. Another tool may have copied any column, by any name.
    """
    key = _id_key(records, id_field, name)
    gold_key = _id_key(gold_records, id_field, "the gold file")
    document_ids = [str(document.id) for document in gold]
    columns = {other: _ids(gold_records, other, name) for other in _scalar_keys(gold_records)}
    choices = [document_ids] if key == gold_key == "id" else [document_ids, *columns.values()]
    for own in [key] if key else _scalar_keys(records):
        ids = _ids(records, own, name)
        positions = {identifier: position for position, identifier in enumerate(ids)}
        for choice in [columns[own]] if own != "id" and own in columns else choices:
            if len(positions) == len(ids) and positions.keys() == set(choice):
                return [positions[identifier] for identifier in choice]
    if key is None or (gold_key is None and [document.id for document in gold] == list(range(len(gold)))):
        return None

    ids = _ids(records, key, name)
    wanted = _ids(gold_records, gold_key, name) if gold_key else document_ids
    if ids == wanted:  # both repeat an id, in the same places
        return None
    odd = set(ids) - set(wanted)
    repeated, times = Counter(ids).most_common(1)[0]
    problem = f"{min(odd, key=ids.index)!r} is not in the gold file" if odd else f"{repeated!r} occurs {times} times"
    raise InputError(f"{name}: the id {problem}; use --id-field, or --by-position to pair in order")


def _id_key(records: Sequence[Record], id_field: str | None, name: str) -> str | None:
    """The named key; else "id", for wherever documents have their ids; else the likeliest key such as `doc_id`."""
    if any(id_field in record for record in records):
        return id_field
    if any(_value(record, "id", name) for record in records):
        return "id"
    keys = [key for key in dict.fromkeys(key for record in records for key in record) if _ID_NAME.fullmatch(key)]
    distinct = {key: len({_value(record, key, name) for record in records} - {""}) for key in keys}
    return max(filter(distinct.get, keys), key=distinct.__getitem__, default=None)


def _scalar_keys(records: Sequence[Record]) -> list[str]:
    return [key for record in records[:1] for key, value in record.items() if isinstance(value, (str, int))]


def _ids(records: Sequence[Record], key: str, name: str) -> list[str]:
    return [_value(record, key, name) or str(position) for position, record in enumerate(records)]


def _value(record: Record, key: str, name: str) -> str:
    if key == "id":
        record = usual_keys(record)
        key = column(record, "id", {}, name) or key
    value = record.get(key)
    if isinstance(value, float) and (value != value or value.is_integer()):  # as pandas writes ids
        value = int(value) if value == value else None
    return "" if value is None else str(value)
