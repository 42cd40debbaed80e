"""The rows of Arrow files, and of a folder that `datasets`' `save_to_disk` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import check_unpacked, is_too_deep, nesting_problem
from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line
from keyphrasekit.store.config import read_json, reading

MAGIC = b"\xff\xff\xff\xff"  # starts each message of a stream


def arrow_records(source: Source) -> Records:
    """The rows, with their values' own types."""
    yield from batch_records(source.name, "Arrow", _batches(source.name, source.binary()))


def batch_records(name: str, kind: str, batches: Iterator[Any]) -> Records:
    """The rows of pyarrow's record batches. `kind` names the file's format in an error."""
    import pyarrow

    try:
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            place = f"{name}, row {number}"
            yield place, Broken(nesting_problem(place)) if is_too_deep(row) else row
    except InputError:
        raise
    except (OSError, ValueError, OverflowError, pyarrow.ArrowException) as error:
        raise InputError(f"{name} cannot be read as {kind}: {first_line(error)}") from error


def _batches(name: str, stream: Any) -> Iterator[Any]:
    import pyarrow.ipc

    packed = stream.seek(0, 2)
    stream.seek(0)
    size = 0
    for batch in pyarrow.ipc.open_stream(stream):
        size += batch.nbytes
        check_unpacked(name, packed, size)
        yield batch


def saved_splits(folder: Path) -> dict[str, Path]:
    """The folder of each split of a saved `DatasetDict`. Any other folder has none."""
    if not (folder / "dataset_dict.json").is_file():
        return {}
    with reading(folder / "dataset_dict.json") as path:
        return {split: folder / split for split in read_json(path)["splits"]}


def saved_files(folder: Path) -> list[str]:
    """The shards of a saved `Dataset` in order, without the caches of `map` beside them. Any other folder has none."""
    if splits := saved_splits(folder):
        raise InputError(f"{folder} is a data set with splits; name one, such as {next(iter(splits.values()))}")
    if not all((folder / name).is_file() for name in ("state.json", "dataset_info.json")):
        return []
    with reading(folder / "state.json") as path:
        return [str(folder / Path(shard["filename"]).name) for shard in read_json(path)["_data_files"]]
