"""The one way to write a whole file or folder: it appears complete, or what was there stays."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a path to write a file or a new folder at. It takes the place of `path` when the block ends without error.

    A file that is replaced keeps its permissions, and a symbolic link keeps pointing at it.
    """
    if path.exists() and not (path.is_file() or path.is_dir()):  # a device or a pipe cannot be replaced
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".keyphrasekit-", dir=target.parent) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically. Half of a surrogate pair is written as its escape."""
    with atomic_write(path) as draft:
        draft.write_bytes(text.encode(errors="backslashreplace"))
