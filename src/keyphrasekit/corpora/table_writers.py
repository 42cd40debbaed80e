"""Records as CSV, TSV, xlsx or JSON Lines. No cell becomes a formula."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA = re.compile(r"(?![+-]?\d+(?:[.,]\d+)?\Z)\s*[=+\-@]")  # a signed number is none


def write_table(path: Path, records: Sequence[Mapping[str, Any]]) -> None:
    """The format follows the name. Except in JSON Lines, the records' values are strings under the same keys."""
    if path.suffix not in (".csv", ".tsv", ".xlsx"):
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.write_text("".join(lines), encoding="utf-8", errors="backslashreplace")
        return
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    if path.suffix == ".xlsx":
        _write_sheet(path, rows)
        return
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel guesses another encoding
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerows(["'" + cell if _FORMULA.match(cell) else cell for cell in row] for row in rows)


def _write_sheet(path: Path, rows: Sequence[Sequence[str]]) -> None:
    from openpyxl import Workbook

    book = Workbook()
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            book.worksheets[0].cell(number, column, text).data_type = "s"
    book.save(path)
