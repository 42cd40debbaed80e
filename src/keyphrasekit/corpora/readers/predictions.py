"""Read predicted phrases: any output of `tag`, JSON, or a line of phrases for each document."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import BY_AUTHORS, OURS, SOURCE, column, header_rank, our_column, uri_column
from keyphrasekit.corpora.lines import Broken, can_reread, read_lines, source_name, spooled, suffix
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.readers.layouts import usual_keys
from keyphrasekit.corpora.readers.tagged_text import RisRecord
from keyphrasekit.corpora.records import read_record, split_phrases
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import phrase_of

_MARKERS = r"<(?:null|peos|eos|sep|/s|[pa]_start|[pa]_end)>"  # One2Set and ExHiRD write these between phrases
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*["\[\]{])')
_ENTRY_START = re.compile(r"^TY  - |^@\w+\{", re.MULTILINE)  # of RIS or BibTeX
_STRAY_DOTS = re.compile(r"^\.+(?!\w)|(?<!\.\w)\.+$")  # but not those of .NET or U.S.
_SPACE = re.compile(r"\s*")
_PROSE_WORDS = 12  # a file whose typical phrase is longer holds texts


class Prediction(NamedTuple):
    """One document's phrases, and the record that held them. One from below the cut, or with a URI, is a dict."""

    place: str
    record: dict[str, Any]
    phrases: list[Any]


def read_prediction_file(source: str, fields: Mapping[str, str]) -> list[Prediction]:
    """The file's predictions, in its own order. A file of documents, whose columns `fields` may name, is refused."""
    if parts := sorted(Path(source).glob("part-*")):  # a folder that `tag` wrote
        return [prediction for part in parts for prediction in read_prediction_file(str(part), fields)]
    name = source_name(source)
    with spooled([] if can_reread(source) else [source]):
        is_binary = suffix(source) in (".xlsx", ".xls", ".parquet")
        text = "" if is_binary else "".join(read_lines(source))
        if _JSON_START.match(text):
            values = _json_values(text, name)
        elif is_binary or _ENTRY_START.search(text) or _has_header(source, text):
            values = list(read_records(source, {}))
        else:
            return _read_lines(text, name)
    records = [(place, _as_record(value, place)) for place, value in values]
    is_copy = any(our_column(record) for _, record in records)
    if not is_copy and all({"id", "rank", "keyphrase"} <= record.keys() for _, record in records):
        records = join_long_rows(records)
    # In a tagged copy only the column that `tag` added holds predictions.
    keys = [our_column(record) if is_copy else _phrase_key(record, place, fields) for place, record in records]
    cells = (record.get(key or "") for (_, record), key in zip(records, keys, strict=True))
    separator = ";" if is_copy else _separator("".join(cell for cell in cells if isinstance(cell, str)))
    return [
        Prediction(place, record, _phrases(record, key, separator, place))
        for (place, record), key in zip(records, keys, strict=True)
    ]


def _has_header(source: str, text: str) -> bool:
    header = re.split("[,;\t]", text.lstrip().partition("\n")[0].strip().replace('"', ""))
    is_table = suffix(source) in (".csv", ".tsv", ".tab") and (header_rank(header, {}) > 0 or "predictions" in header)
    return is_table or OURS in header or SOURCE in header


def _separator(text: str) -> str:
    """Semicolons separate the phrases, or else the bars or commas of a file that has none."""
    return next((mark for mark in ";|," if mark in text), ";")


def _without_dots(phrase: str) -> str:
    """Only capitals show that a dot belongs to a name. In lower-cased text, the published scorers drop it."""
    return (phrase.strip(".") if phrase == phrase.lower() else _STRAY_DOTS.sub("", phrase)).strip()


def _read_lines(text: str, name: str) -> list[Prediction]:
    lines = re.split(r"\r\n?|\n", re.sub(_MARKERS, ";", text))
    if not lines[-1]:
        lines.pop()
    separator = _separator("".join(lines))
    predictions = []
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if "\t" in line.strip() or line.startswith("<!doctype"):
            raise InputError(f"{place}: expected phrases with ';' between them, not HTML or a table without a header")
        parts = split_phrases(line, separator, place)
        phrases = [_without_dots(part.strip()) if isinstance(part, str) else part for part in parts]
        predictions.append(Prediction(place, {}, [_phrase(phrase, place) for phrase in phrases]))
    lengths = [len(str(phrase).split()) for prediction in predictions for phrase in prediction.phrases if phrase]
    if lengths and median(lengths) > _PROSE_WORDS:
        raise InputError(f"{name} holds texts: expected phrases with ';' between them")
    return predictions


def _json_values(text: str, name: str) -> list[tuple[str, Any]]:
    """A value for each document: those that follow each other, or the items of the file's one array."""
    values = list(_decode(text, name))
    whole = values[0][1]
    if len(values) > 1 or not isinstance(whole, list):
        return values
    if all(phrase_of(item) is not None for item in whole):
        return values  # the phrases of a single document
    return [(f"{name}, item {number}", item) for number, item in enumerate(whole, 1)]


def _decode(text: str, name: str) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    line = 1
    start = end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise InputError(f"{name}, line {getattr(error, 'lineno', line)}: not JSON ({reason})") from None
        yield f"{name}, line {line}", value


def _as_record(value: Any, place: str) -> dict[str, Any]:
    if isinstance(value, Broken):
        raise InputError(value.problem)
    if not isinstance(value, (dict, list)):
        raise InputError(f"{place}: expected a list of phrases, or an object with 'keyphrases'")
    return value if isinstance(value, dict) else {"keyphrases": value}


def join_long_rows(rows: list[tuple[str, dict[str, Any]]]) -> list[tuple[str, dict[str, Any]]]:
    """A record for each document of `tag --long`, even if the rows were sorted. Two documents may share an id."""
    documents = []
    ranks_by_id: dict[tuple[str, str], dict[float, Any]] = {}
    for place, row in rows:
        try:
            rank = float(row["rank"] or 1)
        except (TypeError, ValueError):
            raise InputError(f"{place}: the rank must be a number, not {row['rank']!r}") from None
        identity = (str(row["id"]), str(row.get("title")))
        ranks = ranks_by_id.get(identity)
        if ranks is None or rank in ranks:
            ranks = ranks_by_id[identity] = {}
            documents.append((place, {key: row.get(key) for key in ("id", "title", "year", SOURCE)}, ranks))
        ranks[rank] = {
            "keyphrase": row["keyphrase"] or "",
            "uri": row.get("uri"),
            "present": str(row.get("present")).lower() not in ("false", "0"),
            "below_cut": str(row.get("below_cut")).lower() == "true",
        }
    return [(place, record | {"keyphrases": [ranks[n] for n in sorted(ranks)]}) for place, record, ranks in documents]


def _phrases(record: dict[str, Any], key: str | None, separator: str, place: str) -> list[Any]:
    value = record.get(key or "")
    if value is None or isinstance(value, str):
        parts = split_phrases(value or "", separator, place)
        value = list(filter(None, (part.strip() if isinstance(part, str) else part for part in parts)))
    if record.get(SOURCE) == BY_AUTHORS and not (our_column(record) and value):
        raise InputError(f"{place} has the authors' keywords and no predictions: tag without --fill-missing")
    if isinstance(record, (RisRecord, BibRecord)):
        if read_record(record, place, 0, {}, ";").keyphrases:
            raise InputError(f"{place}: RIS and BibTeX leave out predictions that the authors had; tag to JSON Lines")
    elif key is None:
        raise InputError(f"{place}: no predictions among the keys {list(record)}; name them {OURS!r}")
    if not isinstance(value, list):
        raise InputError(f"{place}: {key!r} is {type(value).__name__}, not a list of phrases")
    uris = record.get(uri_column(key)) if key and key == our_column(record) else None
    if isinstance(uris, str) and uris:
        return _with_uris(value, uris, place)
    return [_phrase(item, place) for item in value]


def _with_uris(labels: list[Any], cell: str, place: str) -> list[Any]:
    """A table has the URIs in a cell of their own, and BibTeX has each after its label."""
    uris = [uri.strip() for uri in split_phrases(cell, ";", place)]
    pairs = [re.fullmatch(r"(.+) <(\S+)>", uri) for uri in uris]
    if all(pairs):
        return [{"keyphrase": pair[1], "uri": pair[2]} for pair in pairs if pair]
    names = labels if len(labels) == len(uris) else uris  # a label may hold the separator
    return [{"keyphrase": label, "uri": uri} for label, uri in zip(names, uris, strict=True)]


def _phrase_key(record: dict[str, Any], place: str, fields: Mapping[str, str]) -> str | None:
    """Plain keyphrases that stand beside a title or a text are that document's labels."""
    if "predictions" in record:
        return "predictions"
    key = column(record, "keyphrases", {}, place)
    value = record.get(key or "")
    is_scored = isinstance(value, list) and all(
        not isinstance(own, str) and phrase_of(own) is not None for own in value
    )
    if not is_scored and header_rank(usual_keys(record), fields) == 2:
        raise InputError(f"{place} is a document, and has no predictions: beside a text, name them {OURS!r}")
    return key


def _phrase(item: Any, place: str) -> Any:
    if (phrase := phrase_of(item)) is None:
        raise InputError(
            f"{place}: a predicted phrase must be a string, a pair with its score, or a dict with 'keyphrase'"
        )
    marks = {name: item[name] for name in ("below_cut", "uri") if item.get(name)} if isinstance(item, dict) else {}
    return {"keyphrase": phrase, **marks} if marks else phrase
