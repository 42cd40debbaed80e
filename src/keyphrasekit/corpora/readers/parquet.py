"""The rows of Parquet files."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked, is_too_deep, nesting_problem
from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

_BATCH_BYTES = 200e6


def parquet_records(given: Source) -> Records:
    """The rows, with their values' own types."""
    import pyarrow.parquet

    source = given.name
    stream = given.binary()
    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        sizes = [file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)]
        check_unpacked(source, stream.seek(0, 2), sum(sizes))
        # A value is stored once however often it recurs, so each row could be as large as its whole group.
        batch_size = max(1, min(256, int(_BATCH_BYTES / max([1, *sizes]))))
        rows = (row for batch in file.iter_batches(batch_size, use_threads=False) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            place = f"{source}, row {number}"
            yield place, Broken(nesting_problem(place)) if is_too_deep(row) else row
    except InputError:
        raise
    except (OSError, ValueError, OverflowError, pyarrow.ArrowException) as error:
        raise InputError(f"{source} cannot be read as Parquet: {first_line(error)}") from error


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
