"""The Parquet type of each column, from its values."""

from collections.abc import Iterable
from typing import Any

from keyphrasekit.corpora.writers.cells import PhraseList, Record

_LONGEST = 5_000  # characters in a type's description. Objects with ever new keys are written as JSON instead


class ColumnTypes:
    """A column has the type that all its values fit, or None if it must be written as text."""

    def __init__(self, below_cut: bool, uris: bool) -> None:
        import pyarrow as pa

        span = pa.struct({"field": pa.string(), "start": pa.int64(), "end": pa.int64()})
        phrase = {"keyphrase": pa.string(), "score": pa.float64(), "present": pa.bool_(), "spans": pa.list_(span)}
        phrase |= dict.fromkeys(("uri", "notation") if uris else (), pa.string())
        self._phrases = pa.list_(pa.struct(phrase | ({"below_cut": pa.bool_()} if below_cut else {})))
        self._types: dict[str, Any] = {}

    def add(self, records: Iterable[Record]) -> None:
        """Widen the types to fit these too."""
        import pyarrow as pa

        for name, value in (cell for record in records for cell in record.items()):
            before = self._types.get(name, pa.null())
            if before is None or value is None or value != value:
                continue
            try:
                own = self._type_of(value)
                if own != before:
                    schemas = [pa.schema({name: kind}) for kind in (before, own)]
                    own = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
                    own = own if len(str(own)) < _LONGEST else None
            except (pa.ArrowException, OverflowError, TypeError):
                own = None
            self._types[name] = own

    def get(self, name: str) -> Any:
        """A column's type, if Parquet can hold it."""
        import pyarrow as pa

        kind = self._types.get(name)
        if kind == pa.list_(pa.null()):
            return pa.list_(pa.string())
        return None if kind is None or "struct<>" in str(kind) else kind

    def _type_of(self, value: Any) -> Any:
        import pyarrow as pa

        if isinstance(value, PhraseList):
            return self._phrases
        if isinstance(value, int) and abs(value) >= 2**53:  # it would not survive beside a float
            raise OverflowError
        return pa.string() if isinstance(value, str) else pa.array([value]).type
