"""Check a collection whole, tag it, and write each row as it is done."""

from __future__ import annotations

import hashlib
import itertools
import logging
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keyphrasekit.corpora.copies import Columns, Tagged, as_text
from keyphrasekit.corpora.documents import OnError, Row
from keyphrasekit.corpora.lines import Broken
from keyphrasekit.corpora.records import year_of
from keyphrasekit.corpora.writers.tables import SHEET_ROWS, write_table
from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.outputs import Layout
from keyphrasekit.jobs.tagging.progress import Progress, Shard
from keyphrasekit.text.document import Keyphrase

logger = logging.getLogger(__name__)
Results = Iterator[list[Keyphrase]]
_SAMPLE = [Keyphrase(keyphrase="x" * 60, score=0.5, present=False, spans=[])]  # shows the columns what is to come


@dataclass
class Job:
    """`rows` reads the input from its start, only once unless `rereadable`. A resume must match `identity`."""

    rows: Callable[[OnError | None], Iterator[Row]]
    rereadable: bool
    layout: Layout
    output: Path | None
    identity: dict[str, Any]
    types: Callable[[], dict[str, Any]]
    fill_missing: bool = False
    skip_errors: bool = False
    resume: bool = False
    overwrite: bool = False
    shard: Shard = field(default_factory=Shard)

    def __post_init__(self) -> None:
        self._columns, self._skipped = Columns(), list[Broken]()
        self._total: int | None = None
        self._counts = dict.fromkeys(("tagged", "resumed", "kept", "empty"), 0)

    def run(self, load_pipeline: Callable[[], Any]) -> None:
        """All that can be refused is refused before the model loads."""
        started = time.monotonic()
        # A device or a named pipe has no folder of its own to keep results in.
        progress = (
            Progress(self.output, self.shard)
            if self.output and (self.output.is_file() or not self.output.exists())
            else None
        )
        if progress:
            progress.check(self.resume, self.overwrite)
        if self.rereadable:
            self._survey()
            ahead, behind = self._read(), self._read()
        else:
            ahead, behind = itertools.tee(self.rows(self._skipped.append if self.skip_errors else None))
            ahead = itertools.chain(list(itertools.islice(ahead, 1)), ahead)
        pipeline = load_pipeline()
        if not progress:
            self._write(behind, self._tag(pipeline, ahead, None))
            self._close(started)
            return

        identity = self.identity | {"model": _model_digest(pipeline), "version": version("keyphrasekit")}
        if self.resume and progress.is_finished(identity, self.overwrite):
            logger.info("%s is finished already.", self.output)
            return
        with progress.opened(identity, self.resume), self._advice(progress):
            self._counts["resumed"] = progress.done
            results = self._tag(pipeline, ahead, progress)
            if self.shard.count == 1:
                self._write(behind, itertools.chain(itertools.islice(progress.results(), progress.done), results))
                self._close(started)
                progress.finish(identity)
                return
            deque(results, maxlen=0)
            with progress.merging(identity, self._total or 0) as is_last:
                if is_last:
                    self._write(behind, progress.results())
                    self._close(started)
                    progress.finish(identity)
                else:
                    logger.info(
                        "Shard %d of %d is done. The last one to end writes %s.",
                        self.shard.index + 1,
                        self.shard.count,
                        self.output,
                    )

    def _read(self) -> Iterator[Row]:
        return self.rows((lambda broken: None) if self.skip_errors else None)

    def _wanted(self, row: Row) -> bool:
        return not (self.fill_missing and row.document.keyphrases)

    def _survey(self) -> None:
        """A first pass finds a broken row at once, and what the columns are."""
        digest, rows, self._total = hashlib.sha256(), 0, 0
        for row in self.rows(self._skipped.append if self.skip_errors else None):
            rows, self._total = rows + 1, self._total + self._wanted(row)
            digest.update(ascii((row.document.id, row.record, year_of(row.record, row.fields, row.place))).encode())
            if self.layout.is_table:
                self._columns.add(
                    self.layout.records(Tagged(row, _SAMPLE if self._wanted(row) else None, self.fill_missing))
                )
        if self._skipped and not rows:
            raise InputError(self._skipped[0].problem)
        if self.layout.format == "xlsx" and self._columns.rows > SHEET_ROWS:
            raise InputError(f"{self.output}: a sheet holds {SHEET_ROWS:,} rows; write CSV or Parquet")
        self.identity = self.identity | {"input": digest.hexdigest()}

    def _tag(self, pipeline: Any, rows: Iterable[Row], progress: Progress | None) -> Results:
        """This shard's results that are not kept yet."""
        done, step = progress.done if progress else 0, self.shard.count
        documents = itertools.islice(
            (r.document for r in rows if self._wanted(r)), self.shard.index + done * step, None, step
        )
        total = None if self._total is None else len(range(self.shard.index, self._total, step))
        # On a terminal the results themselves show the progress.
        hidden = (not self.output and sys.stdout.isatty()) or total == 1 or self.shard.index > 0
        with tqdm(desc="Tagging", total=total, initial=done, unit="doc", smoothing=0.02, disable=hidden or None) as bar:
            for keyphrases in pipeline(documents):
                if progress:
                    progress.add(keyphrases)
                bar.update()
                yield keyphrases

    def _write(self, rows: Iterable[Row], results: Results) -> None:
        output = self.layout.open(self.output, self._columns, self.types() if self.layout.format == "parquet" else {})
        with _Interrupts() as interrupts:
            try:
                for row in rows:
                    found = next(results, None) if self._wanted(row) else None
                    if found is None and self._wanted(row):
                        raise InputError(f"{row.place}: the input has changed during the run")
                    with interrupts.held():
                        output.write(Tagged(row, found, self.fill_missing))
                    self._counts["kept" if found is None else "tagged"] += 1
                    self._counts["empty"] += found == []
                deque(results, maxlen=0)  # a pipe's broken line is raised by whichever reader came to it first
            finally:
                with interrupts.held():
                    output.close()

    @contextmanager
    def _advice(self, progress: Progress) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            logger.info("%s documents are done, and kept. Add --resume to go on.", f"{progress.done:,}")
            raise
        except OSError as error:
            raise InputError(
                f"cannot write {self.output} ({error.strerror or error}). {progress.done:,} documents are done, and "
                "kept: make room, and add --resume"
            ) from error

    def _close(self, started: float) -> None:
        """Report what was skipped, and say the counts."""
        where = "listed above"
        if self.output and self.skip_errors:
            where = f"see {error_report(self.output)}"
            error_report(self.output).unlink(missing_ok=True)
            if self._skipped:
                rows = [{"error": broken.problem, "start": as_text(broken.content)[:500]} for broken in self._skipped]
                write_table(error_report(self.output), rows)
        for broken in () if self.output else self._skipped:
            logger.warning("Skipped %s", printable(broken.problem))
        counts, elapsed = self._counts, tqdm.format_interval(time.monotonic() - started)
        notes = {
            "were done before": counts["resumed"] * (self.shard.count == 1),
            "got no phrase": counts["empty"],
            "more kept their authors' keywords": counts["kept"],
            f"could not be read ({where})": len(self._skipped),
        }
        if self.output or self._skipped or counts["tagged"] + counts["kept"] != 1:
            parts = [f"Tagged {counts['tagged']:,} document{'s' * (counts['tagged'] != 1)} in {elapsed}"]
            parts += [f"{count:,} {what}" for what, count in notes.items() if count]
            logger.info("%s.%s", "; ".join(parts), f" Wrote {self.output}." if self.output else "")


def error_report(output: Path) -> Path:
    """Where `--skip-errors` lists what it left out."""
    return output.with_name(f"{output.name}.errors.jsonl")


def _model_digest(pipeline: Any) -> str:
    """With the back end, since int8 and float32 differ."""
    from keyphrasekit.store.folders import folder_digest  # imports torch

    return folder_digest(pipeline.model.folder) + str(getattr(pipeline, "backend", ""))


class _Interrupts:
    """Makes a request to terminate act as Ctrl-C does, and makes both wait while a row is half written."""

    def __enter__(self) -> _Interrupts:
        self._holding = self._pending = False
        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        self._before = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._holding, self._pending = True, False
        try:
            yield
        finally:
            self._holding = False
        if self._pending:
            raise KeyboardInterrupt

    def _handle(self, *details: object) -> None:
        self._pending = True
        if not self._holding:
            raise KeyboardInterrupt
