"""The one journal: results that are kept as they come, so that a killed run loses none of them."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_SYNC_SECONDS = 5  # the most that a power cut can cost


class Journal:
    """A file with a checksum and a JSON value on each line. It ends at its first damaged line."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[Any]:
        return (json.loads(line[9:]) for line in self._whole_lines())

    @contextmanager
    def appending(self) -> Iterator[Callable[[Any], None]]:
        """Give a function that adds a value. Anything after the last whole line is dropped first."""
        size = sum(map(len, self._whole_lines()))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        synced = time.monotonic()

        def append(value: Any) -> None:
            nonlocal synced
            data = json.dumps(value).encode() + b"\n"
            file.write(_checksum(data) + data)
            file.flush()
            if time.monotonic() - synced > _SYNC_SECONDS:
                os.fsync(file.fileno())
                synced = time.monotonic()

        with self.path.open("ab") as file:
            file.truncate(size)
            yield append
            os.fsync(file.fileno())

    def _whole_lines(self) -> Iterator[bytes]:
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            return
        with file:
            for line in file:
                if line[:9] != _checksum(line[9:]):
                    return
                yield line


def _checksum(data: bytes) -> bytes:
    return b"%08x " % zlib.crc32(data)
