"""The File tab: an upload of any format that `tag` reads, and its tagged copy."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import OURS, suggestion_column, uri_column, with_readable_keys
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import Row, read_rows
from keyphrasekit.corpora.limits import limited
from keyphrasekit.corpora.readers.workbooks import unpacked_size
from keyphrasekit.corpora.reading_log import logging_reads, reads_so_far
from keyphrasekit.corpora.writers.cells import encoded
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.formats import OutputFormat
from keyphrasekit.serving.demo.service import MAX_FILE_CHARS, MAX_ROWS, MAX_UNPACKED_MB
from keyphrasekit.text.languages.detection import detect

_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl")
_REFERENCES = {".ris": "ris", ".bib": "bibtex"}
_FLAG_ADVICE = re.compile(r"; [^;]* --\S+-field$|: pass --text-field .*|: raise max_\w+ \(--[\w-]+\)")


class TaggedFile(NamedTuple):
    """The rows, what `tag` would say of them, and the copy's path."""

    rows: list[TaggedRow]
    notes: list[str]
    copy: Path


def tag_upload(
    path: Path, tag: Callable[[Any], Any], folder: Path, progress: Callable[[list[Row]], Iterable[Row]], absent: bool
) -> TaggedFile:
    """Write a copy in `folder`. It has the upload's format if we write that, and is CSV otherwise.

    Args:
        path: The upload.
        tag: Gives a document's phrases.
        folder: An empty folder.
        progress: Shows how far the rows are.
        absent: Whether a table gets a column for suggestions.
    """
    name = Path(path.name.removesuffix(".gz"))
    suffix = name.suffix.lower() if name.suffix.lower() in (*_TABLES, *_REFERENCES) else ".csv"
    try:
        rows, read = _read(path, labelled=suffix in _REFERENCES)
    except InputError as error:  # without the server's folder, and the advice on flags
        raise InputError(_FLAG_ADVICE.sub("", str(error).replace(str(path), path.name))) from None
    tagged = [TaggedRow(row, tag(row.document), filling=False) for row in progress(rows)]
    copy = folder / f"{name.stem}-tagged{suffix}"
    if suffix in _REFERENCES:
        copy.write_bytes(encoded("".join(OutputFormat(_REFERENCES[suffix]).text(row, [], True) for row in tagged)))
    else:
        write_table(copy, _records(tagged, path, suffix != ".jsonl", absent))
    counts = {
        "got no phrase": sum(not row.found for row in tagged),
        "in a language other than English": sum(detect(row.document) != "en" for row in rows),
    }
    summary = "; ".join(
        [f"Documents tagged: {len(rows):,}", *(f"{count:,} {what}" for what, count in counts.items() if count)]
    )
    return TaggedFile(tagged, [read.replace(str(path), path.name), f"{summary}."], copy)


def _read(path: Path, labelled: bool) -> tuple[list[Row], str]:
    if unpacked_size(path) > MAX_UNPACKED_MB * 1e6:
        raise InputError(f"{path} unpacks to more than the {MAX_UNPACKED_MB} MB that this demo takes.")
    rows: list[Row] = []
    size = 0
    with limited({"max_unpacked": MAX_UNPACKED_MB}), logging_reads():
        for row in islice(read_rows([path], labelled=labelled, max_chars=MAX_FILE_CHARS), MAX_ROWS + 1):
            rows.append(row)
            size += len(row.document.title) + len(row.document.text)
            if size > MAX_FILE_CHARS:
                raise InputError(
                    f"{path} has more than the {MAX_FILE_CHARS:,} characters of text that this demo takes."
                )
        if not 0 < len(rows) <= MAX_ROWS:
            raise InputError(
                f"{path} must have 1 to {MAX_ROWS} rows. For more, run keyphrasekit tag on your own machine."
            )
        return rows, reads_so_far()


def _records(tagged: list[TaggedRow], path: Path, is_table: bool, absent: bool) -> list[dict[str, Any]]:
    column = OURS
    while any(column in row.record for row, *_ in tagged):
        column += "_2"
    records = []
    for row, found, *_ in tagged:
        cells: dict[str, Any] = {column: [phrase["keyphrase"] for phrase in found or ()]}
        if absent:
            cells[suggestion_column(column)] = [phrase["keyphrase"] for phrase in found or () if not phrase["present"]]
        if uris := [phrase["uri"] for phrase in found or () if "uri" in phrase]:
            cells[uri_column(column)] = uris
        record = with_readable_keys(row.record, row.fields) if is_table else row.record
        if record.get("id") == str(path):  # a file that is one document is known by its path
            record = record | {"id": path.name}
        records.append(record | ({name: "; ".join(own) for name, own in cells.items()} if is_table else cells))
    return records
