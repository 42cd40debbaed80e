"""The results of a run so far, kept beside its output until that is whole.

Each process has a file: a first line that says what the run is, and then a line of phrases for each of its documents.
"""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from keyphrasekit.errors import InputError
from keyphrasekit.store.files import cache_folder
from keyphrasekit.text.document import Keyphrase

_SYNC_SECONDS = 5  # the most that a power cut can cost


@dataclass(frozen=True)
class Shard:
    """This process takes every `count`th document that needs tagging, from the one at `index` on."""

    index: int = 0
    count: int = 1


class Progress:
    """One process's part of a run."""

    def __init__(self, output: Path, shard: Shard) -> None:
        self._output = output
        self.folder = output.with_name(f".{output.name}.progress")
        self._parts = [self.folder / f"{n + 1}-of-{shard.count}" for n in range(shard.count)]
        self._own, self._synced = self._parts[shard.index], time.monotonic()
        # What a finished run was, so that resuming it once more does no harm.
        self._receipt = cache_folder() / "finished" / hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:24]
        self.done = 0

    def owns_output(self) -> bool:
        """Whether a run of ours wrote the output, so that it is no input though it lies among them."""
        size = json.loads(next(_lines(self._receipt), "{}")).get("size")
        return self.folder.is_dir() or (self._output.is_file() and size == self._output.stat().st_size)

    def check(self, resume: bool, overwrite: bool) -> None:
        """Refuse to start where something would be lost."""
        if overwrite or (resume and (self._own.is_file() or self._receipt.is_file() or self._strays())):
            return
        if self._own.is_file() or self._strays():
            raise InputError(f"{self._output} is unfinished; pass --resume to go on, or --overwrite to start afresh")
        if self._output.is_file() and not any(part.is_file() for part in self._parts):
            raise InputError(
                f"{self._output} exists{', and no run of it was stopped' * resume}; pass --overwrite to replace it"
            )

    def is_finished(self, identity: dict[str, Any], overwrite: bool) -> bool:
        """Whether this very run has ended already, and its output is as it left it."""
        if self.folder.is_dir() or not (self._output.is_file() and self._receipt.is_file()):
            return False
        receipt = json.loads(next(_lines(self._receipt), "{}"))
        if receipt.get("size") == self._output.stat().st_size and not (overwrite and receipt["run"] != identity):
            self._compare(receipt["run"], identity)
            return True
        if not overwrite:
            raise InputError(f"{self._output} has changed since its run ended; pass --overwrite to replace it")
        return False

    @contextmanager
    def opened(self, identity: dict[str, Any], resume: bool) -> Iterator[None]:
        """Take up the part where it stopped, or start it."""
        self.folder.mkdir(exist_ok=True)
        try:
            lock = FileLock(f"{self._own}.lock", timeout=0).acquire()
        except Timeout:
            raise InputError(f"another run is writing {self._output}") from None
        with lock:
            if resume and (strays := self._strays()):
                raise InputError(
                    f"{self._output} was begun in {strays[0].name.rpartition('-')[2]} shards; resume with as many"
                )
            for stray in self._strays():
                stray.unlink(missing_ok=True)
            size = 0
            for number, line in enumerate(_lines(self._own) if resume else ()):
                size, self.done = size + len(line), number
                if not number:
                    self._compare(json.loads(line), identity)
            with self._own.open("ab", buffering=0) as self._file:
                self._file.truncate(size)
                if not size:
                    self._append(identity)
                yield

    def add(self, keyphrases: list[Keyphrase]) -> None:
        """Keep the next document's phrases."""
        self._append(keyphrases)
        self.done += 1

    def results(self) -> Iterator[list[Keyphrase]]:
        """What every process has kept, in the documents' order, up to the first gap."""
        readers = [map(json.loads, _lines(part)) for part in self._parts]
        for reader in readers:
            next(reader, None)
        for reader in itertools.cycle(readers):
            if (found := next(reader, None)) is None:
                return
            yield found

    @contextmanager
    def merging(self, identity: dict[str, Any], total: int) -> Iterator[bool]:
        """Whether it falls to this process to write the output, since it is the last to end."""
        os.fsync(self._file.fileno())
        try:
            lock = FileLock(self.folder / "merge.lock").acquire()
        except OSError:  # the folder has just gone, so another has done it
            yield False
            return
        with lock:
            begun = [json.loads(line) for part in self._parts for line in itertools.islice(_lines(part), 1)]
            is_last = len(begun) == len(self._parts) and sum(1 for _ in self.results()) == total
            for other in begun if is_last else ():
                self._compare(other, identity)
            yield is_last

    def finish(self, identity: dict[str, Any]) -> None:
        """The output is whole, so once it is on the disk, the results can go."""
        with self._output.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):
            self._receipt.parent.mkdir(parents=True, exist_ok=True)
            self._receipt.write_text(
                json.dumps({"run": identity, "size": self._output.stat().st_size}) + "\n", encoding="utf-8"
            )
        self._file.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _strays(self) -> list[Path]:
        """Parts of a run with another number of shards."""
        return [path for path in self.folder.glob("*-of-*") if not path.suffix and path not in self._parts]

    def _compare(self, before: dict[str, Any], now: dict[str, Any]) -> None:
        if changed := [name for name in now | before if now.get(name) != before.get(name)]:
            raise InputError(
                f"{self._output} was begun with another {', '.join(changed)}: restore that to resume, "
                "or pass --overwrite alone to start afresh"
            )

    def _append(self, value: object) -> None:
        data = (json.dumps(value) + "\n").encode()
        while data:
            data = data[self._file.write(data) :]
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()


def _lines(path: Path) -> Iterator[bytes]:
    """The lines that were written whole."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        yield from itertools.takewhile(lambda line: line.endswith(b"\n") and b"\0" not in line, file)
