"""Records as CSV, TSV, xlsx, Parquet or JSON Lines, one at a time. No cell becomes a formula."""

from __future__ import annotations

import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.copies import Columns, as_text
from keyphrasekit.corpora.readers.tables import CONTINUED, FORMULA
from keyphrasekit.corpora.readers.workbooks import Cell

SHEET_ROWS = 1_048_575  # under the header
BOM = "\ufeff"  # without it, Excel guesses another encoding
Record = Mapping[str, Any]
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CELL_CHARS = 32_767
_GROUP_ROWS = 1_000


def write_table(path: Path, records: Sequence[Record]) -> None:
    """The format follows the name: CSV, TSV, xlsx, or else JSON Lines."""
    columns = Columns()
    columns.add(records)
    if path.suffix == ".xlsx":
        sheet = SheetWriter(path, columns)
        sheet.write(records)
        sheet.close()
        return
    if path.suffix in (".csv", ".tsv"):
        rows: list[Any] = [columns.names, *([record.get(name) for name in columns.names] for record in records)]
        text = BOM + delimited(rows, "\t" if path.suffix == ".tsv" else ",")
    else:
        text = json_lines(records)
    path.write_bytes(text.encode(errors="backslashreplace"))


def json_lines(records: Iterable[Record]) -> str:
    """A line for each record."""
    return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)


def delimited(rows: Iterable[Iterable[Any]], delimiter: str) -> str:
    """A cell that a spreadsheet would run gets an apostrophe in front."""
    text = io.StringIO()
    cells = (["'" + cell if FORMULA.match(cell) else cell for cell in map(as_text, row)] for row in rows)
    csv.writer(text, delimiter=delimiter).writerows(cells)
    return text.getvalue()


class SheetWriter:
    """Rows wait in a temporary file until `close`. A cell too long for Excel goes on in further columns."""

    def __init__(self, path: Path, columns: Columns) -> None:
        from openpyxl import Workbook
        from openpyxl.utils import get_column_letter

        self._path, self._book = path, Workbook(write_only=True)
        self._sheet: Any = self._book.create_sheet("Documents")
        self._sheet.freeze_panes = "A2"
        self._size = _CELL_CHARS // 2  # a character may take two of Excel's
        self._parts = {name: max(1, -(-columns.longest[name] // self._size)) for name in columns.names}
        names = [name + CONTINUED * n for name, parts in self._parts.items() for n in range(parts)]
        for number, name in enumerate(names, 1):
            width = min(50, 2 + max(len(name), columns.longest.get(name, 50)))
            self._sheet.column_dimensions[get_column_letter(number)].width = width
        self._sheet.append([self._text(name) for name in names])

    def write(self, records: Iterable[Record]) -> None:
        """Add rows."""
        for record in records:
            self._sheet.append([c for name, parts in self._parts.items() for c in self._cells(record.get(name), parts)])

    def close(self) -> None:
        """Write the workbook."""
        self._book.save(self._path)

    def _cells(self, value: Any, parts: int) -> list[Any]:
        if isinstance(value, Cell) or (isinstance(value, (int, float)) and abs(value) < 1e15):
            return [getattr(value, "value", value), *[None] * (parts - 1)]
        text = as_text(value)
        ends = [*range(0, parts * self._size, self._size), None]
        return [self._text(text[start:end]) for start, end in itertools.pairwise(ends)]

    def _text(self, text: str) -> Any:
        from openpyxl.cell import WriteOnlyCell

        if not text:
            return None
        cell: Any = WriteOnlyCell(self._sheet)
        # Set directly: the setter would make a formula of "=1", and cut a long text short.
        cell._value, cell.data_type = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _encodable(text)), "s"
        return cell


class ParquetWriter:
    """A column keeps the type that `known` gives it, or that all its values share. Any other is text."""

    def __init__(self, path: Path, columns: Columns, known: Mapping[str, Any]) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        span = pa.struct({"field": pa.string(), "start": pa.int64(), "end": pa.int64()})
        phrase = {"keyphrase": pa.string(), "score": pa.float64(), "present": pa.bool_(), "spans": pa.list_(span)}
        types = {
            ("Found",): pa.list_(pa.struct(phrase)),
            ("strings",): pa.list_(pa.string()),
            ("bool",): pa.bool_(),
            ("int",): pa.int64(),
            ("float",): pa.float64(),
            ("float", "int"): pa.float64(),
        }
        own = {name: known.get(name) or types.get(tuple(sorted(columns.kinds[name]))) for name in columns.names}
        self._as_text = {name for name, kind in own.items() if kind is None}
        self._schema = pa.schema({_encodable(name): kind or pa.string() for name, kind in own.items()})
        self._writer, self._rows = pyarrow.parquet.ParquetWriter(path, self._schema), list[Record]()

    def write(self, records: Iterable[Record]) -> None:
        """Add rows."""
        self._rows += (
            {_encodable(name): self._value(name, value) for name, value in record.items()} for record in records
        )
        if len(self._rows) >= _GROUP_ROWS:
            self._flush()

    def close(self) -> None:
        """Write what is left, and the file's footer."""
        self._flush()
        self._writer.close()

    def _value(self, name: str, value: Any) -> Any:
        if name in self._as_text and value is not None:
            return _encodable(as_text(value))
        return [_encodable(item) if isinstance(item, str) else item for item in value] if type(value) is list else value

    def _flush(self) -> None:
        import pyarrow as pa

        rows, self._rows = self._rows, []
        if rows:
            self._writer.write_table(pa.Table.from_pylist(rows, self._schema))


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
