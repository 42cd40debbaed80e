"""The one way to write a whole file or folder: it appears complete, or what was there stays."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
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


@contextmanager
def replacing(output: Path, stale: Iterable[str] = (), marker: str = "config.json") -> Iterator[Path]:
    """Give a folder to write in. Once it is whole, its entries replace those of `output`, and the others stay.

    Args:
        output: The folder, which need not exist.
        stale: Entries that go even if nothing takes their place. It is read after the block.
        marker: The file without which the folder does not open. It leaves first and arrives last, so a kill never
            leaves a mix that opens. An error puts the old entries back.
    """
    if not output.exists():
        with atomic_write(output) as draft:
            draft.mkdir()
            yield draft
            _set_default_modes(draft)
        return
    with tempfile.TemporaryDirectory(prefix=".keyphrasekit-", dir=output) as scratch:
        draft = Path(scratch) / "new"
        draft.mkdir()
        yield draft
        _set_default_modes(draft)
        moves = [(output / marker, Path(scratch) / "marker")]
        for name in sorted({*(new.name for new in draft.iterdir()), *stale} - {marker}):
            moves += [(output / name, Path(scratch) / f"old-{name}"), (draft / name, output / name)]
        for new in draft.iterdir():
            if new.is_file() and (output / new.name).is_file():
                shutil.copymode(output / new.name, new)
        _move_all([*moves, (draft / marker, output / marker)])


def _set_default_modes(folder: Path) -> None:
    """safetensors writes files that only their owner can read."""
    for path in filter(Path.is_file, folder.rglob("*")):
        path.chmod(folder.stat().st_mode & 0o666)


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """Move each source that exists, or none."""
    done = []
    try:
        for source, target in moves:
            if os.path.lexists(source):
                source.replace(target)
                done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
