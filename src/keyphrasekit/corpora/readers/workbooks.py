"""The rows of xlsx and xls workbooks, as records."""

import itertools
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import datetime, time
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked, reading_options
from keyphrasekit.corpora.lines import Formula, Records
from keyphrasekit.corpora.readers.tables import HEADER_ROWS, best_header, table_records
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

_Sheets = dict[str, Callable[[], Iterator[list[str]]]]  # by a sheet's name, a function that gives its rows
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|[Ff]{3}[EeFf])_")


class Cell(str):
    """A number, date or truth value as text. A copy in a workbook gets its `value` back."""

    value: Any


def unpacked_size(source: str | Path) -> int:
    """How many bytes an xlsx file holds once it is unzipped. Any other file has its own size."""
    if not zipfile.is_zipfile(source):
        return Path(source).stat().st_size
    with zipfile.ZipFile(source) as archive:
        return sum(entry.file_size for entry in archive.infolist())


def workbook_records(given: Source) -> Records:
    """The rows of every sheet that holds documents. The kind of workbook is told from its first bytes."""
    source = given.name
    fields = given.fields
    stream = given.binary()
    try:
        with ExitStack() as stack:
            is_xls = stream.read(4) == b"\xd0\xcf\x11\xe0"
            stream.seek(0)
            sheets = _xls_sheets(stream) if is_xls else _xlsx_sheets(source, stream, stack)
            for name in _chosen(source, sheets, fields):
                place = f"{source}, sheet {name!r}" if len(sheets) > 1 else source
                yield from table_records(place, enumerate(sheets[name](), 1), fields)
    except InputError:
        raise
    except Exception as error:  # the readers pass on whatever their zip, XML and record parsers raise
        raise InputError(f"{source} cannot be read as an xlsx or xls workbook: {first_line(error)}") from error


def _chosen(source: str, sheets: _Sheets, fields: Mapping[str, str]) -> list[str]:
    """The sheets that the user named, or else those with a title or text column. Notes and figures are passed over."""
    if named := reading_options().sheet:
        if not set(named) <= set(sheets):
            raise InputError(f"{source} has the sheets {list(sheets)}, and --sheet names {list(named)}")
        return [name for name in sheets if name in named]
    heads = {name: list(itertools.islice(rows(), HEADER_ROWS)) for name, rows in sheets.items()}
    ranks = {name: best_header(head, fields)[0] for name, head in heads.items()}
    chosen = [name for name, rank in ranks.items() if rank == 2] or [max(ranks, key=ranks.__getitem__)]
    for name, head in heads.items():
        if name not in chosen and _is_table_of_prose(head):
            raise InputError(
                f"{source}: the sheet {name!r} holds texts but no title or text column. "
                f"Name its columns, or choose among {list(sheets)} with --sheet"
            )
    return chosen


def _is_table_of_prose(rows: list[list[str]]) -> bool:
    """Whether most rows have running text beside other cells, or alone a text that is too long for a note."""
    filled = [cells for row in rows if (cells := list(filter(str.strip, row)))]
    prose = sum(any(len(cell.split()) > (7 if len(cells) > 1 else 40) for cell in cells) for cells in filled)
    return prose > 0 and 2 * prose >= len(filled)


def _xlsx_sheets(source: str, stream: Any, stack: ExitStack) -> _Sheets:
    from openpyxl import load_workbook

    with zipfile.ZipFile(stream) as archive:
        check_unpacked(source, stream.seek(0, 2), sum(entry.file_size for entry in archive.infolist()))
    results: Any = stack.enter_context(closing(load_workbook(stream, read_only=True, data_only=True)))
    formulas: Any = stack.enter_context(closing(load_workbook(stream, read_only=True)))

    def text(result: Any, typed: Any) -> str:
        # A formula whose result is "" has no value either, but it has the type of a calculated string.
        if result.value is None and result.data_type != "str" and typed.value is not None:
            return Formula(getattr(typed.value, "text", typed.value))
        return _cell(result.value)

    def rows(name: str) -> Iterator[list[str]]:
        results[name].reset_dimensions()  # some programs write wrong ones
        formulas[name].reset_dimensions()
        for result_row, typed_row in zip(results[name].rows, formulas[name].rows, strict=True):
            yield list(map(text, result_row, typed_row))

    return {sheet.title: partial(rows, sheet.title) for sheet in results.worksheets}


def _xls_sheets(stream: Any) -> _Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=stream.read(), logfile=StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(sheet: Any) -> Iterator[list[str]]:
        return ([_cell(value(cell)) for cell in row] for row in sheet.get_rows())

    return {sheet.name: partial(rows, sheet) for sheet in book.sheets()}


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value or "")
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    day = isinstance(value, datetime) and value.time() == time()
    cell = Cell(int(value) if whole else value.date() if day else value)
    cell.value = value
    return cell
