"""Records as Parquet."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.writers.cells import Record, as_text
from keyphrasekit.corpora.writers.column_types import ColumnTypes

_GROUP_ROWS = 1_000


def table_schema(names: Sequence[str], types: ColumnTypes, kept: Any) -> Any:
    """A column keeps its field in the input's schema, `kept`, or else has its values' type. Any other is text."""
    import pyarrow as pa

    kept = kept or pa.schema([])
    fields = [kept.field(name) if name in kept.names else (name, types.get(name) or pa.string()) for name in names]
    return pa.schema(fields, kept.metadata)


class ParquetWriter:
    """Any value in a column of strings is written as text."""

    def __init__(self, path: Path, schema: Any) -> None:
        import pyarrow.parquet

        self._schema = schema
        self._as_text = {field.name for field in schema if field.type == pyarrow.string()}
        self._floats = {
            field.name for field in schema if pyarrow.types.is_floating(field.type)
        }  # elsewhere NaN is a blank
        self._writer = pyarrow.parquet.ParquetWriter(path, self._schema)
        self._rows: list[Record] = []

    def write(self, records: Iterable[Record]) -> None:
        """Add rows."""
        for record in records:
            own = {
                name: value
                for name, value in record.items()
                if value is not None and (value == value or name in self._floats)
            }
            self._rows.append(own | {name: as_text(own[name]) for name in self._as_text & own.keys()})
        if len(self._rows) >= _GROUP_ROWS:
            self._flush()

    def close(self) -> None:
        """Write what is left, and the file's footer."""
        with self._writer:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        if self._rows:
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._schema))
        self._rows = []
