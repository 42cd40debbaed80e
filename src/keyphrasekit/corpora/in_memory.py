"""A `Dataset` or a DataFrame becomes a file, so that it is read and checked just as a file is."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError


def is_table(value: Any) -> bool:
    """Whether it is a pandas DataFrame, or a `Dataset` or `IterableDataset`. Neither library is imported for that."""
    kinds = [("pandas", "DataFrame"), ("datasets", "Dataset"), ("datasets", "IterableDataset")]
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for module, name in kinds)


def as_file(table: Any, name: str, scratch: Path) -> str:
    """Write a table as JSON Lines, within `scratch`. Messages and reports will call it by that `name`."""
    path = Path(tempfile.mkdtemp(dir=scratch)) / f"{name}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        if hasattr(table, "with_format"):
            file.writelines(json.dumps(row, default=str) + "\n" for row in table.with_format(None))
        elif len(table):
            has_own_index = any(table.index.names) and not set(table.index.names) & set(table.columns)
            frame = table.reset_index(drop=not has_own_index)
            if repeated := list(frame.columns[frame.columns.duplicated()]):
                raise InputError(f"{name}: two columns are called {repeated[0]!r}; rename one")
            frame = frame.astype(object).map(lambda cell: str(cell) if isinstance(cell, bytes) else cell)
            frame.to_json(file, orient="records", lines=True, date_format="iso", default_handler=str)
    return str(path)
