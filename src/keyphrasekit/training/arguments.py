"""Checks of the arguments that the workflows take from Python."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.in_memory import as_file, is_table


def strings(option: str, value: Any) -> list[str]:
    """One item or a list of them. A function stands for its `package:function`."""
    names = [
        f"{i.__module__}:{i.__qualname__}" if option == "learners" and hasattr(i, "__qualname__") else i
        for i in _items(value)
    ]
    for name in names:
        if not isinstance(name, (str, os.PathLike)):
            raise TypeError(f"{option} takes a path or name, or a list of them, not {type(name).__name__}")
    return [str(name) for name in names]


@contextmanager
def as_paths(**options: Any) -> Iterator[list[list[str]]]:
    """The paths of each option's documents. A `Dataset` or a DataFrame is a file until the block ends."""
    with tempfile.TemporaryDirectory() as scratch:
        yield [[_path(option, item, Path(scratch)) for item in _items(value)] for option, value in options.items()]


def _items(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (list, tuple)) else [value]


def _path(option: str, item: Any, scratch: Path) -> str:
    if is_table(item):
        return as_file(item, option, scratch)
    if isinstance(item, Mapping) and item and all(map(is_table, item.values())):
        raise TypeError(f"{option} has splits: pass one of them, such as data[{next(iter(item))!r}]")
    if not isinstance(item, (str, os.PathLike)):
        raise TypeError(
            f"{option} takes a path, a Dataset or a DataFrame, or a list of them, not {type(item).__name__}"
        )
    return str(item)
