"""The results of a run so far, kept in a hidden folder beside its output until that is whole.

Each shard has a journal there: first the run's settings, and then the phrases of each of its documents. An empty
`replaceable-DIGEST` file marks an output that the run wrote itself, or was told to overwrite.
"""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.errors import InputError
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import cache_folder
from keyphrasekit.store.journal import Journal
from keyphrasekit.store.resume import check_same_run
from keyphrasekit.text.document import Keyphrase

RUN_FILE = ".run.json"  # has the settings of a folder of parts
UNFINISHED = ".unfinished"  # marks such a folder
_AFRESH = "pass --overwrite alone"


class Shard(NamedTuple):
    """This process takes one of `total` runs of documents, the one at `position`."""

    position: int = 0
    total: int = 1


def check_finished(file: str) -> None:
    """Refuse to take part of an output for all of it."""
    for folder in (Path(file), Path(file).parent):
        if (folder / UNFINISHED).exists():
            raise InputError(f"{folder} is unfinished: end its run with tag --resume first")
    if _is_unfinished(Path(file)):
        raise InputError(f"{file} is unfinished: end its run with tag --resume first")


def file_digest(path: Path) -> str:
    """The SHA-256 of what a file holds."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Progress:
    """One process's part of a run."""

    def __init__(self, output: Path, shard: Shard) -> None:
        self.folder = _folder(output)
        self.done = 0
        self._output = output
        self._paths = [self.folder / f"{n + 1}-of-{shard.total}" for n in range(shard.total)]
        self._own = self._paths[shard.position]
        self._open_journal = ExitStack()
        # Tells a later --resume that the run has ended. It holds only digests, salted with the output's own.
        self._receipt = cache_folder() / "finished" / hashlib.sha256(os.fsencode(output.resolve())).hexdigest()[:24]

    def owns_output(self) -> bool:
        """Whether a run of ours wrote the output, so that it is no input though it lies among them."""
        return _is_unfinished(self._output) or self._valid_receipt() is not None

    def check(self, resume: bool, overwrite: bool) -> None:
        """Refuse to start where something would be lost."""
        begun = self._own.is_file() or self._strays()
        if overwrite or (resume and begun):
            return
        if begun:
            raise InputError(f"{self._output} is unfinished; pass --resume to go on, or --overwrite to start afresh")
        if self._output.is_file() and not _journal_paths(self._output) and not (resume and self._valid_receipt()):
            why = ", and is neither a stopped run's output nor as a finished run left it" if resume else ""
            raise InputError(f"{self._output} exists{why}; pass --overwrite to replace it")

    def has_ended(self) -> bool:
        """Whether some run has ended with this output, and none has begun since."""
        return not _journal_paths(self._output) and self._valid_receipt() is not None

    def make_folder(self) -> None:
        """It holds phrases, and in shards texts too, so it is as private as the output."""
        is_private = self._output.is_file() and not self._output.stat().st_mode & 0o077
        self.folder.mkdir(0o700 if is_private else 0o777, exist_ok=True)

    @contextmanager
    def tidying(self) -> Iterator[None]:
        """If the input is refused before any shard has begun, leave no folder behind."""
        try:
            yield
        except InputError:
            self._remove_if_unused()
            raise

    def is_finished(self, settings: dict[str, Any], overwrite: bool) -> bool:
        """Whether this very run has ended already, and its output is as it left it."""
        receipt = None if _journal_paths(self._output) else self._valid_receipt()
        if receipt is None:
            return False
        expected = self._receipt_for(settings)
        if not overwrite:
            check_same_run(self._output, receipt, expected, _AFRESH)
        return receipt == expected

    @contextmanager
    def opened(self, settings: dict[str, Any], resume: bool, overwrite: bool) -> Iterator[None]:
        """Take up this shard's journal where it stopped, or start it."""
        from filelock import FileLock, Timeout

        self.make_folder()
        try:
            lock = FileLock(f"{self._own}.lock", timeout=0).acquire()
        except Timeout:
            raise InputError(f"another run is writing {self._output}") from None
        try:
            with lock, self._open_journal:
                self._start(settings, resume)
                if overwrite and self._output.is_file():
                    self.mark_replaceable(self._output)
                yield
        finally:
            self._remove_if_unused()  # only now: on Windows and NFS, a folder that holds an open file cannot go

    def add(self, keyphrases: list[Keyphrase]) -> list[Keyphrase]:
        """Keep the next document's phrases, and pass them on."""
        self._append(keyphrases)
        self.done += 1
        return keyphrases

    def results(self) -> Iterator[list[Keyphrase]]:
        """What every shard has kept. Once all are done, that is in the documents' order."""
        return (keyphrases for path in self._paths for keyphrases in itertools.islice(Journal(path), 1, None))

    def mark_replaceable(self, file: Path) -> None:
        """Note that an output with this file's content may be replaced."""
        self._marker(file).touch()

    def is_replaceable(self) -> bool:
        """Whether nothing is lost if the output is written afresh."""
        return not self._output.is_file() or self._marker(self._output).exists()

    @contextmanager
    def merging(self, settings: dict[str, Any], total: int) -> Iterator[bool]:
        """Whether it falls to this process to write the output, since it is the last to end."""
        from filelock import FileLock

        self._open_journal.close()
        try:
            lock = FileLock(self.folder / "merge.lock").acquire()
        except FileNotFoundError:  # the folder has just gone, so another has done it
            yield False
            return
        with lock:
            begun = [first for path in self._paths for first in itertools.islice(Journal(path), 1)]
            if len(begun) == len(self._paths):
                for other in begun:
                    check_same_run(self._output, other, self._heading(settings), _AFRESH)
            yield len(begun) == len(self._paths) and sum(1 for _ in self.results()) == total

    def finish(self, settings: dict[str, Any]) -> None:
        """The output is whole, so once it is on the disk, the journals can go."""
        with self._output.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # without a receipt, a later --resume is refused
            write_text(self._receipt, json.dumps(self._receipt_for(settings)))
        self._open_journal.close()
        for path in self._paths:
            path.unlink(missing_ok=True)

    def _remove_if_unused(self) -> None:
        if not _journal_paths(self._output):
            shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, settings: dict[str, Any], resume: bool) -> None:
        strays = self._strays()
        if resume and strays:
            shards = strays[0].name.rpartition("-")[2]
            raise InputError(f"{self._output} was begun in {shards} shards; resume with as many")
        for path in () if resume else (*strays, self._own):
            path.unlink(missing_ok=True)
        kept = iter(Journal(self._own))
        before = next(kept, None)
        self.done = sum(1 for _ in kept)
        if before is not None:
            check_same_run(self._output, before, self._heading(settings), _AFRESH)
        self._append = self._open_journal.enter_context(Journal(self._own).appending())
        if before is None:
            self._append(self._heading(settings))

    def _heading(self, settings: dict[str, Any]) -> dict[str, Any]:
        """A journal's first line. Its results are in the right places only if the shares are cut as they were."""
        return settings | {"way of sharing": "runs"} if len(self._paths) > 1 else settings

    def _strays(self) -> list[Path]:
        """The journals of a run with another number of shards."""
        return [path for path in _journal_paths(self._output) if path not in self._paths]

    def _marker(self, file: Path) -> Path:
        return self.folder / f"replaceable-{file_digest(file)}"

    def _receipt_for(self, settings: dict[str, Any]) -> dict[str, str]:
        salt = file_digest(self._output)
        values = {**settings, "output": None}
        return {name: hashlib.sha256(json.dumps([salt, value]).encode()).hexdigest() for name, value in values.items()}

    def _valid_receipt(self) -> dict[str, str] | None:
        """The receipt, unless the output has changed since."""
        with suppress(OSError, ValueError):
            receipt = json.loads(self._receipt.read_bytes())
            if isinstance(receipt, dict) and receipt.get("output") == self._receipt_for({})["output"]:
                return receipt
        return None


def _is_unfinished(output: Path) -> bool:
    return bool(_journal_paths(output) or _journal_paths(output.resolve()))


def _folder(output: Path) -> Path:
    return output.parent / f".{output.name}.progress"


def _journal_paths(output: Path) -> list[Path]:
    return [path for path in _folder(output).glob("[0-9]*-of-*") if not path.suffix]
