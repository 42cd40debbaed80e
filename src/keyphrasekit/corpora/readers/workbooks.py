"""The cells of xlsx and xls workbooks, and the rows of Parquet files."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime, time
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked, is_too_deep, nesting_problem
from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.errors import InputError, first_line

Sheet = Callable[[], Iterator[list[str]]]
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|[Ff]{3}[EeFf])_")
_BATCH_BYTES = 200e6


class Cell(str):
    """A number, date or truth value as text. A copy in a workbook gets its `value` back."""

    value: Any


def unpacked_size(source: str | Path) -> int:
    """How many bytes an xlsx file holds once it is unzipped. Any other file has its own size."""
    if not zipfile.is_zipfile(source):
        return Path(source).stat().st_size
    with zipfile.ZipFile(source) as archive:
        return sum(entry.file_size for entry in archive.infolist())


@contextmanager
def sheets(source: str, stream: Any) -> Iterator[list[Sheet]]:
    """A function for each sheet, which gives its rows. The kind of workbook is told from its first bytes."""
    try:
        with ExitStack() as stack:
            old = stream.read(4) == b"\xd0\xcf\x11\xe0"
            stream.seek(0)
            yield _xls(stream) if old else _xlsx(source, stream, stack)
    except InputError:
        raise
    except Exception as error:  # the readers pass on whatever their zip, XML and record parsers raise
        raise InputError(f"{source} cannot be read as an xlsx or xls workbook: {first_line(error)}") from error


def parquet_records(source: str, stream: Any) -> Records:
    """The rows, with their values' own types."""
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        check_unpacked(source, stream.seek(0, 2), sum(group.total_byte_size for group in groups))
        # A value is stored once however often it recurs, so each row could be as large as its whole group.
        size = max(1, min(256, int(_BATCH_BYTES / max([1, *(group.total_byte_size for group in groups)]))))
        rows = (row for batch in file.iter_batches(size, use_threads=False) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            place = f"{source}, row {number}"
            yield place, Broken(nesting_problem(place)) if is_too_deep(row) else row
    except InputError:
        raise
    except (OSError, ValueError, OverflowError, pyarrow.ArrowException) as error:
        raise InputError(f"{source} cannot be read as Parquet: {first_line(error)}") from error


def _xlsx(source: str, stream: Any, stack: ExitStack) -> list[Sheet]:
    """A formula gives its value, or else itself as text."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(stream) as archive:
        check_unpacked(source, stream.seek(0, 2), sum(entry.file_size for entry in archive.infolist()))
    books = [stack.enter_context(closing(load_workbook(stream, read_only=True, data_only=d))) for d in (True, False)]

    def rows(*pair: Any) -> Iterator[list[str]]:
        for sheet in pair:
            sheet.reset_dimensions()  # some programs write wrong ones
        for values, formulas in zip(*(sheet.iter_rows(values_only=True) for sheet in pair), strict=True):
            yield [_cell(formula if value is None else value) for value, formula in zip(values, formulas, strict=True)]

    return [partial(rows, *pair) for pair in zip(*(book.worksheets for book in books), strict=True)]


def _xls(stream: Any) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=stream.read(), logfile=StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(sheet: Any) -> Iterator[list[str]]:
        return ([_cell(value(cell)) for cell in row] for row in sheet.get_rows())

    return [partial(rows, sheet) for sheet in book.sheets()]


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value or "")
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    day = isinstance(value, datetime) and value.time() == time()
    cell = Cell(int(value) if whole else value.date() if day else value)
    cell.value = value
    return cell
