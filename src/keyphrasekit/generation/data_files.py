"""What the builders take as `data_files`, turned into the patterns of files that `datasets` takes."""

import glob
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.in_memory import as_file, is_table
from keyphrasekit.corpora.readers.arrow import saved_files, saved_splits


def file_patterns(given: Any, scratch: Path) -> Any:
    """Tables are written to `scratch`. Of a `DatasetDict`, saved or not, only train and validation are taken."""
    splits = saved_splits(Path(given)) if isinstance(given, (str, os.PathLike)) else {}
    if splits or (isinstance(given, Mapping) and type(given) is not dict and all(map(is_table, given.values()))):
        given = {name: split for name, split in (splits or given).items() if name in ("train", "validation")}
    if type(given) is dict:
        return {split: _patterns(value, str(split), scratch) for split, value in given.items()}
    return given if given is None or isinstance(given, Mapping) else _patterns(given, "train", scratch)


def _patterns(value: Any, split: str, scratch: Path) -> list[str]:
    patterns = []
    for item in value if isinstance(value, (list, tuple)) else [value]:
        if is_table(item):
            patterns.append(glob.escape(as_file(item, split, scratch)))
        elif isinstance(item, (str, os.PathLike)):
            patterns += [glob.escape(str(Path(file).absolute())) for file in saved_files(Path(item))] or [str(item)]
        else:
            raise TypeError(f"data_files takes paths, Datasets or DataFrames, not {type(item).__name__}")
    return patterns
