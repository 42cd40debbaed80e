"""The rows of Parquet files."""

from collections.abc import Sequence
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked, is_too_deep, nesting_problem
from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.errors import InputError, first_line

_BATCH_BYTES = 200e6


def parquet_records(source: str, stream: Any) -> Records:
    """The rows, with their values' own types."""
    import pyarrow.parquet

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


def parquet_types(files: Sequence[str]) -> dict[str, Any]:
    """The types of the columns on which the files agree, if they are all Parquet."""
    if not files or not all(file.lower().endswith(".parquet") for file in files):
        return {}
    import pyarrow.parquet

    first, *others = ({field.name: field.type for field in pyarrow.parquet.read_schema(file)} for file in files)
    return {name: kind for name, kind in first.items() if all(other.get(name) == kind for other in others)}
