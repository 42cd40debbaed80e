"""Records as Parquet."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.writers.cells import PhraseList, Record, TableColumns, as_text

_GROUP_ROWS = 1_000


class ParquetWriter:
    """A column keeps the type that `known` gives it, or that all its values share. Any other is text.

    With `below_cut`, each of our phrases has that field too.
    """

    def __init__(self, path: Path, columns: TableColumns, known: Mapping[str, Any], below_cut: bool) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        span = pa.struct({"field": pa.string(), "start": pa.int64(), "end": pa.int64()})
        phrase = {"keyphrase": pa.string(), "score": pa.float64(), "present": pa.bool_(), "spans": pa.list_(span)}
        if below_cut:
            phrase["below_cut"] = pa.bool_()
        types = {
            (PhraseList.__name__,): pa.list_(pa.struct(phrase)),
            ("strings",): pa.list_(pa.string()),
            ("bool",): pa.bool_(),
            ("int",): pa.int64(),
            ("float",): pa.float64(),
            ("float", "int"): pa.float64(),
        }
        own = {name: known.get(name) or types.get(tuple(sorted(columns.kinds[name]))) for name in columns.names}
        self._as_text = {name for name, kind in own.items() if kind is None}
        self._schema = pa.schema({name: kind or pa.string() for name, kind in own.items()})
        self._writer = pyarrow.parquet.ParquetWriter(path, self._schema)
        self._rows: list[Record] = []

    def write(self, records: Iterable[Record]) -> None:
        """Add rows."""
        for record in records:
            texts = {name: as_text(record[name]) for name in self._as_text if record.get(name) is not None}
            self._rows.append({**record, **texts})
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
