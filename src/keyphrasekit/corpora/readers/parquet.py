"""The rows of Parquet files."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked
from keyphrasekit.corpora.lines import Records
from keyphrasekit.corpora.readers.arrow import batch_records
from keyphrasekit.corpora.source import Source

_BATCH_BYTES = 200e6


def parquet_records(source: Source) -> Records:
    """The rows, with their values' own types."""
    yield from batch_records(source.name, "Parquet", _batches(source.name, source.binary()))


def _batches(name: str, stream: Any) -> Iterator[Any]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    sizes = [file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)]
    check_unpacked(name, stream.seek(0, 2), sum(sizes))
    # A value is stored once however often it recurs, so each row could be as large as its whole group.
    batch_size = max(1, min(256, int(_BATCH_BYTES / max([1, *sizes]))))
    yield from file.iter_batches(batch_size, use_threads=False)


def parquet_schema(files: Sequence[str], without: Callable[[list[str]], Collection[str | None]]) -> Any:
    """If the files are all Parquet, the columns and metadata on which they agree. `without` picks names to drop."""
    if not files or not all(map(_is_parquet, files)):
        return None
    import pyarrow.parquet

    first, *others = map(pyarrow.parquet.read_schema, files)
    dropped = without(first.names)
    shared = [field for field in first if field.name not in dropped and all(field in list(other) for other in others)]
    metadata = (first.metadata or {}).items()
    same = {key: value for key, value in metadata if all((other.metadata or {}).get(key) == value for other in others)}
    return pyarrow.schema(shared, same)


def _is_parquet(file: str) -> bool:
    if not Path(file).is_file():
        return False
    with Path(file).open("rb") as stream:
        return stream.read(4) == b"PAR1"
