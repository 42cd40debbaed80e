"""Write a whole table at once."""

from collections.abc import Sequence
from pathlib import Path

from keyphrasekit.corpora.writers.cells import Record, TableColumns, encoded
from keyphrasekit.corpora.writers.delimited import BOM, DELIMITERS, delimited_text
from keyphrasekit.corpora.writers.json_lines import json_lines_text
from keyphrasekit.corpora.writers.xlsx import WorkbookWriter
from keyphrasekit.store.atomic import atomic_write


def write_table(path: Path, records: Sequence[Record]) -> None:
    """The format follows the name: CSV, TSV, xlsx, or else JSON Lines."""
    columns = TableColumns()
    columns.add(records)
    kind = path.suffix.lower().removeprefix(".")
    with atomic_write(path) as draft:
        if kind == "xlsx":
            workbook = WorkbookWriter(draft, columns)
            workbook.write(records)
            workbook.close()
        elif kind in DELIMITERS:
            rows = ([record.get(name) for name in columns.names] for record in records)
            draft.write_bytes(encoded(BOM + delimited_text([columns.names, *rows], DELIMITERS[kind])))
        else:
            draft.write_bytes(encoded(json_lines_text(records)))
