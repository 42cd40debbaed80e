"""The rows of a CSV, TSV, xlsx or Parquet file, as records. A spreadsheet's cells are read as text."""

from __future__ import annotations

import csv
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.lines import read_lines, suffix
from keyphrasekit.corpora.records import names_role
from keyphrasekit.errors import InputError, first_line

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
Record = tuple[str, dict[str, Any]]  # with its place, for messages
_Row = tuple[int, list[str]]
_HEAD = 20  # rows in which the header is looked for


def read_table(source: str, fields: Mapping[str, str]) -> Iterator[Record]:
    """Blank rows, and title rows above the header, are passed over."""
    if suffix(source) == ".parquet":
        return _parquet(source)
    rows = _sheet(source, fields) if suffix(source) == ".xlsx" else _delimited(source, fields)
    return _records(source, (row for row in rows if any(map(str.strip, row[1]))), fields)


def unpacked_size(source: str | Path) -> int:
    """How many bytes an xlsx file holds once it is unzipped. Any other file has its own size."""
    if not zipfile.is_zipfile(source):
        return Path(source).stat().st_size
    with zipfile.ZipFile(source) as archive:
        return sum(entry.file_size for entry in archive.infolist())


def _records(source: str, rows: Iterator[_Row], fields: Mapping[str, str]) -> Iterator[Record]:
    head = list(itertools.islice(rows, _HEAD))
    if not head:
        return
    start = max(range(len(head)), key=lambda n: _rank(head[n][1], fields))
    names: list[str] = []
    for n, name in enumerate(head[start][1], 1):
        if name in names and _rank([name], fields):
            raise InputError(f"{source}: two columns are called {name!r}; rename one")
        names.append(name if name.strip() and name not in names else f"{name} (column {n})".strip())
    for number, cells in itertools.chain(head[start + 1 :], rows):
        place = f"{source}, row {number}"
        if any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"{place}: {len(cells)} cells under {len(names)} column names, so its cells cannot be matched to them"
            )
        yield place, dict(itertools.zip_longest(names, cells[: len(names)], fillvalue=""))


def _rank(cells: Sequence[str], fields: Mapping[str, str]) -> int:
    """How much a row looks like the header: 2 if it names a text or title column, and 1 if it names any other."""
    named = [fields.get("text"), fields.get("title")]
    if any(cell in named or names_role(cell, ["text", "title"]) for cell in cells):
        return 2
    return int(any(cell in fields.values() or names_role(cell) for cell in cells))


def _best(rows: Iterable[Sequence[str]], fields: Mapping[str, str]) -> tuple[int, int]:
    return max(((_rank(row, fields), len(row)) for row in itertools.islice(rows, _HEAD)), default=(0, 0))


def _delimited(source: str, fields: Mapping[str, str]) -> Iterator[_Row]:
    csv.field_size_limit(2**31 - 1)
    lines = read_lines(source)
    head = list(itertools.islice(lines, _HEAD))
    marks = "\t,;" if suffix(source) == ".tsv" else ",;\t"  # the first wins a tie
    delimiter = max(marks, key=lambda mark: _best(csv.reader(head, delimiter=mark), fields))
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(source) else csv.QUOTE_MINIMAL
    reader, number = csv.reader(itertools.chain(head, lines), delimiter=delimiter, quoting=quoting, strict=True), 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise InputError(f"{source}, row {number + 1}: a quote is out of place or never closed ({error})") from None


def _quotes_are_text(source: str) -> bool:
    """Many TSV files quote nothing. Then every line is as wide, and a cell may open a quote and leave it open."""
    widths, stray = set(), False
    for cells in (line.rstrip("\r\n").split("\t") for line in read_lines(source) if line.strip()):
        widths.add(len(cells))
        stray = stray or any(cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells)
    return stray and len(widths) == 1 and widths != {1}


def _sheet(source: str, fields: Mapping[str, str]) -> Iterator[_Row]:
    """The sheet that looks most like documents. A formula gives its value, or else itself as text."""
    from openpyxl import load_workbook

    try:
        with (
            closing(load_workbook(source, read_only=True, data_only=True)) as values,
            closing(load_workbook(source, read_only=True)) as formulas,
        ):

            def rows(n: int) -> Iterator[list[str]]:
                sheets: list[Any] = [values.worksheets[n], formulas.worksheets[n]]
                for sheet in sheets:
                    sheet.reset_dimensions()  # some programs write wrong ones
                for pair in zip(*(sheet.iter_rows(values_only=True) for sheet in sheets), strict=True):
                    cells = (formula if value is None else value for value, formula in zip(*pair, strict=True))
                    yield ["" if cell is None else str(cell) for cell in cells]

            yield from enumerate(rows(max(range(len(values.worksheets)), key=lambda n: _best(rows(n), fields)[0])), 1)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{source} cannot be read as an xlsx workbook: {first_line(error)}") from error


def _parquet(source: str) -> Iterator[Record]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(source) as file:
            rows = (row for batch in file.iter_batches(1_000) for row in batch.to_pylist())
            yield from ((f"{source}, row {number}", row) for number, row in enumerate(rows, 1))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{source} cannot be read as Parquet: {first_line(error)}") from error
