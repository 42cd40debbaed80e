"""Rows as CSV or TSV."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from keyphrasekit.corpora.readers.delimited import FORMULA
from keyphrasekit.corpora.writers.cells import as_text

BOM = "\ufeff"  # without it, Excel guesses another encoding
DELIMITERS = {"csv": ",", "tsv": "\t"}


def delimited_text(rows: Iterable[Iterable[Any]], delimiter: str) -> str:
    """A line for each row. A cell that a spreadsheet would run gets an apostrophe in front."""
    text = io.StringIO()
    cells = (["'" + cell if FORMULA.match(cell) else cell for cell in map(as_text, row)] for row in rows)
    csv.writer(text, delimiter=delimiter).writerows(cells)
    return text.getvalue()
