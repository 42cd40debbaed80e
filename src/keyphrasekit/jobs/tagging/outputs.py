"""Where `tag`'s rows go. After `close` a file is valid, however many rows it has. No edit to it is overwritten."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.writers.cells import TableColumns, encoded
from keyphrasekit.corpora.writers.parquet import ParquetWriter
from keyphrasekit.corpora.writers.xlsx import WorkbookWriter
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.formats import OutputFormat
from keyphrasekit.jobs.tagging.progress import Progress
from keyphrasekit.store.atomic import atomic_write


class TextOutput:
    """Each row is in the file, or on standard output, as soon as it is written.

    A resumed run gives every row again. What the file holds already is compared with them, and only the rest is added.
    """

    def __init__(self, path: Path | None, form: OutputFormat, columns: TableColumns, progress: Progress | None) -> None:
        self._path = path
        self._format = form
        self._names = columns.names
        self._comparing = bool(progress and not progress.is_replaceable())
        self._file: Any = path.open("rb+" if self._comparing else "wb", buffering=0) if path else None
        self._size = 0
        try:
            self._put(form.head(self._names, bool(path)))
        except BaseException:
            self.close(is_whole=False)
            raise

    def write(self, tagged: TaggedRow) -> None:
        """Add a row."""
        self._put(self._format.text(tagged, self._names, bool(self._path)))

    def close(self, is_whole: bool) -> None:
        """`is_whole` says that no further row belongs in the file."""
        if self._file:
            with self._file:
                if is_whole and self._comparing:
                    self._drop_padding()
                if is_whole and not os.path.samestat(os.fstat(self._file.fileno()), Path(self._file.name).stat()):
                    raise _edited(self._path)  # an editor has saved another file in its place

    def _put(self, text: str) -> None:
        data = encoded(text)
        if not self._file:
            sys.stdout.buffer.write(data) if hasattr(sys.stdout, "buffer") else sys.stdout.write(data.decode())
            sys.stdout.flush()
            return
        done = self._compare(data) if self._comparing else 0
        try:
            while done < len(data):
                done += self._file.write(data[done:])
        except OSError:
            with suppress(OSError):
                self._file.truncate(self._size)  # a full disk leaves no half of a row
            raise
        self._size += len(data)

    def _compare(self, data: bytes) -> int:
        """How many of these bytes the file has already."""
        there: bytes = self._file.read(len(data)).rstrip(b"\0")
        if not data.startswith(there):
            raise _edited(self._path)
        if len(there) < len(data):
            self._file.seek(self._size + len(there))
            self._drop_padding()
            self._comparing = False
        return len(there)

    def _drop_padding(self) -> None:
        """Make the file end here. A power cut may have left zeros, but anything else is someone's edit."""
        end = self._file.tell()
        while rest := self._file.read(1 << 20):
            if rest.strip(b"\0"):
                raise _edited(self._path)
        self._file.truncate(self._file.seek(end))


class BinaryOutput:
    """An xlsx or Parquet file. It is valid only once it is closed, so it takes the output's place only then."""

    def __init__(
        self,
        path: Path,
        form: OutputFormat,
        columns: TableColumns,
        progress: Progress | None,
        schema: Callable[[], Any],
    ) -> None:
        self._path = path
        self._format = form
        self._progress = progress
        self._check()
        # In the progress folder, what a kill leaves is cleared away with the rest.
        self._partial = progress.folder / "partial" if progress else path
        self._writer: WorkbookWriter | ParquetWriter
        if form.name == "xlsx":
            self._writer = WorkbookWriter(self._partial, columns)
        else:
            self._writer = ParquetWriter(self._partial, schema())

    def write(self, tagged: TaggedRow) -> None:
        """Add a row."""
        self._writer.write(self._format.records(tagged))

    def close(self, is_whole: bool) -> None:
        """Put the rows so far in the output's place, whether or not they are all."""
        self._writer.close()
        if self._progress:
            self._check()
            self._progress.mark_replaceable(self._partial)
            with atomic_write(self._path) as draft:
                shutil.move(self._partial, draft)

    def _check(self) -> None:
        if self._progress and not self._progress.is_replaceable():
            raise _edited(self._path)


def _edited(path: Path | None) -> InputError:
    return InputError(f"{path} has changed since its run wrote it: move it away and --resume, or add --overwrite")
