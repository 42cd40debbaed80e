"""Records as an xlsx workbook, within Excel's limits. No cell becomes a formula."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.readers.tables import CONTINUED
from keyphrasekit.corpora.readers.workbooks import Cell
from keyphrasekit.corpora.writers.cells import Record, TableColumns, as_text
from keyphrasekit.errors import InputError

SHEET_ROWS = 1_048_575  # under the header
SHEET_COLUMNS = 16_384
_CELL_CHARS = 32_767 // 2  # a character may take two of Excel's
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def column_parts(longest: dict[str, int]) -> dict[str, int]:
    """How many of a sheet's columns each column takes, given its longest cell. Too many in all are refused."""
    parts = {name: max(1, -(-length // _CELL_CHARS)) for name, length in longest.items()}
    if (total := sum(parts.values())) > SHEET_COLUMNS:
        raise InputError(f"a sheet holds {SHEET_COLUMNS:,} columns, and this table has {total:,}; write CSV or Parquet")
    return parts


class WorkbookWriter:
    """Rows wait in a temporary file until `close`. A long cell goes on in further columns, a long table in sheets."""

    def __init__(self, path: Path, columns: TableColumns) -> None:
        from openpyxl import Workbook

        self._path = path
        self._book = Workbook(write_only=True)
        self._longest = {name: columns.longest[name] for name in columns.names}
        self._parts: dict[str, int] = {}
        self._free_rows = 0

    def write(self, records: Iterable[Record]) -> None:
        """Add rows."""
        for record in records:
            texts = {name: as_text(record.get(name)) for name in self._longest}
            if not self._free_rows or any(len(texts[name]) > n * _CELL_CHARS for name, n in self._parts.items()):
                self._longest = {name: max(self._longest[name], len(text)) for name, text in texts.items()}
                self._add_sheet()
            self._sheet.append([cell for name in texts for cell in self._cells(name, record.get(name), texts[name])])
            self._free_rows -= 1

    def close(self) -> None:
        """Write the workbook."""
        if not self._book.worksheets:
            self._add_sheet()
        self._book.save(self._path)

    def _add_sheet(self) -> None:
        from openpyxl.utils import get_column_letter

        self._parts = column_parts(self._longest)
        self._free_rows = SHEET_ROWS
        number = len(self._book.worksheets) + 1
        self._sheet: Any = self._book.create_sheet("Documents" if number == 1 else f"Documents {number}")
        self._sheet.freeze_panes = "A2"
        names = [name + CONTINUED * n for name, parts in self._parts.items() for n in range(parts)]
        for column, name in enumerate(names, 1):
            width = min(50, 2 + max(len(name), self._longest.get(name, 50)))
            self._sheet.column_dimensions[get_column_letter(column)].width = width
        self._sheet.append([self._text_cell(name) for name in names])

    def _cells(self, name: str, value: Any, text: str) -> list[Any]:
        parts = self._parts[name]
        if isinstance(value, Cell) or (isinstance(value, (int, float)) and abs(value) < 1e15):
            return [getattr(value, "value", value), *[None] * (parts - 1)]
        return [self._text_cell(text[n * _CELL_CHARS : (n + 1) * _CELL_CHARS]) for n in range(parts)]

    def _text_cell(self, text: str) -> Any:
        from openpyxl.cell import WriteOnlyCell

        if not text:
            return None
        cell: Any = WriteOnlyCell(self._sheet)
        # Set directly: the setter would make a formula of "=1", and cut a long text short.
        cell._value = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        cell.data_type = "s"
        return cell
