"""Read documents from files of any format, folders, the Hub and standard input."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import column, is_export
from keyphrasekit.corpora.folders import folder_files, is_redirected_to
from keyphrasekit.corpora.hub_paths import local_paths
from keyphrasekit.corpora.lines import STDIN, Broken, Records, can_reread, source_name, suffix
from keyphrasekit.corpora.readers import layouts
from keyphrasekit.corpora.readers.arrow import saved_files
from keyphrasekit.corpora.readers.formats import plain_text_advice, source_records
from keyphrasekit.corpora.readers.plain_text import PlainText
from keyphrasekit.corpora.reading_log import FileLog
from keyphrasekit.corpora.records import label_separator, read_record
from keyphrasekit.corpora.source import Source
from keyphrasekit.corpora.unread import unread_problem, unread_text
from keyphrasekit.errors import InputError
from keyphrasekit.store.files import MANIFEST
from keyphrasekit.text.document import MAX_CHARS, Document, check_length

OnError = Callable[[Broken], None]


class Row(NamedTuple):
    """A document, the record that it came from, and the `fields` and keyword `separator` that it was read with.

    `delimiter` separated its cells, if it is from a CSV or TSV file.
    """

    document: Document
    record: dict[str, Any]
    place: str
    fields: Mapping[str, str]
    separator: str | None
    delimiter: str = ""


def read_documents(
    sources: Iterable[str | Path],
    fields: Mapping[str, str] | None = None,
    labelled: bool = False,
    max_chars: int = MAX_CHARS,
) -> Iterator[Document]:
    """Stream the documents of every source, in order.

    A text file is one document, whose id is its path. A record without an id gets its position in the input, from 0.
    """
    return (row.document for row in read_rows(sources, fields, labelled, max_chars))


def read_rows(
    sources: Iterable[str | Path],
    fields: Mapping[str, str] | None = None,
    labelled: bool = False,
    max_chars: int = MAX_CHARS,
    on_error: OnError | None = None,
) -> Iterator[Row]:
    """`read_documents`, with the records. With `on_error`, what cannot be read goes there, and the rest goes on."""
    position = itertools.count()
    given = fields or {}
    for path in list_files(sources):
        source = Source(path, given, max_chars)
        records: Iterable[tuple[str, Any]] = _records(source)
        separator = None
        if labelled and suffix(path) == ".pdf":  # it has no keywords, and is slow to read twice
            separator = ";"
        elif labelled:  # the whole column decides. A pipe can be read only once
            if not can_reread(path):
                records = list(records)
            again = records if isinstance(records, list) else _records(Source(path, given, max_chars))
            separator = label_separator(((place, layouts.usual_keys(record)) for place, record in again), given)
        rows = (_row(source, *found, number, separator) for found, number in zip(records, position, strict=False))
        for row in _checked(source, rows):
            if isinstance(row, Row):
                yield row
            elif on_error:
                on_error(row)
            else:
                raise InputError(row.problem)


def list_files(sources: Iterable[str | Path], without: Collection[Path] = ()) -> list[str]:
    """The files behind the sources. A missing one is refused before any is read. Folders leave out `without`."""
    files: list[str] = []
    for source in local_paths(map(str, sources)):
        path = Path(source)
        if source == STDIN or layouts.is_key_folder(source):
            files.append(source)
        elif (path / MANIFEST).is_file():
            example = next(path.rglob("*.parquet"), "")
            raise InputError(f"{source} is a data set with splits; name one of its files, such as {example}")
        elif path.is_dir():
            files.extend(saved_files(path) or folder_files(path, {other.resolve() for other in without}))
        elif path.exists():
            files.append(source)
        else:
            on_hub = len(path.parts) == 2 and not path.suffix and not path.is_absolute() and not path.parent.exists()
            advice = f"; on the Hub it is hf://datasets/{source}" if on_hub else ""
            raise InputError(f"{source}: no such file or folder{advice}")
    for file in files:
        if is_redirected_to(file, descriptor=1):
            raise InputError(f"{source_name(file)} is also where standard output goes; choose another output")
    labels = set(map(layouts.partner, files))  # they are read with their texts
    return [file for file in files if file not in labels]


def _records(source: Source) -> Records:
    """A fault that ends a file is its last record."""
    count = 0
    try:
        for count, found in enumerate(source_records(source), 1):  # noqa: B007
            yield found
    except InputError as error:
        yield source.name, Broken(f"{error}. Nothing after it is read" if count else str(error))


def _row(source: Source, place: str, record: Any, number: int, separator: str | None) -> Row | Broken:
    if isinstance(record, Broken):
        return record
    fields = {} if isinstance(record, PlainText) else source.fields
    try:
        document = read_record(layouts.usual_keys(record), place, number, fields, separator)
        check_length(document, place, source.max_chars)
    except InputError as error:
        return Broken(str(error), record)
    return Row(document, record, place, fields, separator, source.delimiter)


def _checked(source: Source, rows: Iterable[Row | Broken]) -> Iterator[Row | Broken]:
    """Note what is read. A file whose text column is blank throughout, beside one of running text, is refused."""
    log = FileLog(source)
    unread = None
    for row in rows:
        if isinstance(row, Row):
            record = layouts.usual_keys(row.record)
            log.add(None if isinstance(record, PlainText) else record, bool(row.document.text.strip()))
            if log.without_text == log.records and not (unread or "text" in row.fields or is_export(record)):
                title = column(record, "title", row.fields, row.place)
                key = unread_text(record, [title, column(record, "text", {}, row.place)])
                unread = key and unread_problem(row.place, key, title)
        elif not log.records:
            row = row._replace(problem=row.problem + plain_text_advice(source))
        yield row
    if unread and log.without_text == log.records:
        raise InputError(unread)
    log.finish()
