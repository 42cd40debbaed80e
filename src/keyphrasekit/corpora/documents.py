"""Read documents from files of any format, folders, the Hub and standard input."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.folders import folder_files, is_redirected_to
from keyphrasekit.corpora.hub_paths import local_paths
from keyphrasekit.corpora.lines import STDIN, Broken, Records, can_reread, source_name, suffix
from keyphrasekit.corpora.readers import layouts
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.readers.formats import PlainText, read_records
from keyphrasekit.corpora.records import label_separator, read_record
from keyphrasekit.errors import InputError
from keyphrasekit.store.files import MANIFEST
from keyphrasekit.text.document import MAX_CHARS, Document, check_length

OnError = Callable[[Broken], None]


class Row(NamedTuple):
    """A document, the record that it came from, and the `fields` and keyword `separator` that it was read with."""

    document: Document
    record: dict[str, Any]
    place: str
    fields: Mapping[str, str]
    separator: str | None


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
    for source in list_files(sources):
        records: Iterable[tuple[str, Any]] = _records(source, given, max_chars)
        separator = None
        if labelled and suffix(source) == ".pdf":  # it has no keywords, and is slow to read twice
            separator = ";"
        elif labelled:  # the whole column decides. A pipe can be read only once
            if not can_reread(source):
                records = list(records)
            again = records if isinstance(records, list) else _records(source, given, max_chars)
            separator = label_separator(((place, layouts.usual_keys(record)) for place, record in again), given)
        for (place, record), number in zip(records, position, strict=False):
            row = record if isinstance(record, Broken) else _row(record, place, number, given, separator, max_chars)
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
            files.extend(folder_files(path, {other.resolve() for other in without}))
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


def _records(source: str, fields: Mapping[str, str], max_chars: int) -> Records:
    """A fault that ends a file is its last record."""
    count = 0
    try:
        for count, found in enumerate(read_records(source, fields, max_chars), 1):  # noqa: B007
            yield found
    except InputError as error:
        yield source_name(source), Broken(f"{error}. Nothing after it is read" if count else str(error))


def _row(
    record: Any, place: str, number: int, fields: Mapping[str, str], separator: str | None, max_chars: int
) -> Row | Broken:
    own = {} if isinstance(record, PlainText) else fields
    if separator and isinstance(record, BibRecord) and record.get("keywords") and not record.get("author_keywords"):
        separator = ";" if ";" in record["keywords"] else ","  # a library's entries come from many places
    try:
        document = read_record(layouts.usual_keys(record), place, number, own, separator)
        check_length(document, place, max_chars)
    except InputError as error:
        return Broken(str(error), record)
    return Row(document, record, place, own, separator)
