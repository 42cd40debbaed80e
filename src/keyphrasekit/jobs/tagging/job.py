"""Check a collection whole, tag it, and write each row as it is done."""

import hashlib
import itertools
import logging
import sys
import time
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import OnError, Row
from keyphrasekit.corpora.lines import Broken
from keyphrasekit.corpora.reading_log import report_reads
from keyphrasekit.corpora.records import year_of
from keyphrasekit.corpora.writers.cells import TableColumns, as_text
from keyphrasekit.corpora.writers.column_types import ColumnTypes
from keyphrasekit.corpora.writers.parquet import table_schema
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.corpora.writers.xlsx import column_parts
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.interrupts import Interrupts
from keyphrasekit.jobs.tagging.formats import BINARY, OutputFormat
from keyphrasekit.jobs.tagging.outputs import BinaryOutput, TextOutput
from keyphrasekit.jobs.tagging.progress import Progress, Shard
from keyphrasekit.jobs.tagging.shares import Share
from keyphrasekit.text.document import Document, Keyphrase

logger = logging.getLogger(__name__)
Results = Iterator[list[Keyphrase]]
_LONG_RUN = 50  # documents
# It shows the columns what is to come.
_SAMPLE = [Keyphrase(keyphrase="x" * 60, score=0.5, present=False, spans=[], uri="x" * 60, notation="x")]


@dataclass
class TaggingJob:
    """One process's run of `tag`."""

    read: Callable[[OnError | None], Iterator[Row]]  # reads the input from its start
    rereadable: bool  # whether `read` may be called more than once
    format: OutputFormat
    output: Path | None
    settings: dict[str, Any]  # what a resumed run must match
    schema: Callable[[], Any]  # gives that of the columns that came from Parquet, if any did
    shard: Shard
    signature: object = None  # changes whenever the input may have, and is known without reading it
    workers: Any = None  # other processes that do the tagging
    fill_missing: bool = False
    skip_errors: bool = False
    resume: bool = False
    overwrite: bool = False

    def __post_init__(self) -> None:
        self._started = time.monotonic()
        self._columns = TableColumns()
        self._types = ColumnTypes(self.format.below_cut, self.format.uris) if self.format.name == "parquet" else None
        self._skipped: list[Broken] = []
        self._row_digests = array("Q")
        self._total: int | None = None  # of the documents to tag
        self._counts: Counter[str] = Counter()

    def run(self, load_tagger: Callable[[], Any]) -> None:
        """Unless it is a shard, it reads and checks the whole input before the model loads."""
        progress = None
        if self.output and (self.output.is_file() or not self.output.exists()):  # and not a device or a named pipe
            progress = Progress(self.output, self.shard)
            progress.check(self.resume, self.overwrite)
        in_shards = progress is not None and self.shard.total > 1
        if not in_shards:
            to_tag, to_write = self._rows_twice()
            documents: Iterator[Document] = (row.document for row in to_tag if self._needs_tagging(row))
            total = self._total
        tagger = load_tagger()
        if not progress:
            self._write(to_write, self._tag(tagger, documents, total), None)
            return
        self.settings |= self._tagger_settings(tagger)
        if self.resume and progress.has_ended():
            if in_shards:
                self._survey()
            if progress.is_finished(self.settings, self.overwrite):
                logger.info("%s is finished already.", self.output)
                return
        if in_shards:
            share = self._share(progress)
            documents, total, to_write = iter(share), len(share), self._reread()
        try:
            with progress.opened(self.settings, self.resume, self.overwrite):
                results = self._tag(tagger, itertools.islice(documents, progress.done, None), total, progress.done)
                self._finish_shard(to_write, map(progress.add, results), progress)
        except KeyboardInterrupt:
            logger.info("%s documents are done, and kept. Add --resume to go on.", f"{progress.done:,}")
            raise
        except OSError as error:
            raise InputError(
                f"cannot write {self.output} ({error.strerror or error}). {progress.done:,} documents are done, and "
                "kept: make room, and add --resume"
            ) from error

    def _rows_twice(self) -> tuple[Iterator[Row], Iterator[Row]]:
        """The rows to tag, and the same to write. An input that can be read again is checked whole first."""
        if self.rereadable:
            self._survey()
            return self._reread(), self._reread()
        to_tag, to_write = itertools.tee(self.read(self._skipped.append if self.skip_errors else None))
        return itertools.chain(list(itertools.islice(to_tag, 1)), to_tag), to_write

    def _share(self, progress: Progress) -> Share:
        """This shard's documents. Only the first shard to come here reads the input."""

        def survey(on_document: Callable[[Document], object]) -> list[Any]:
            self._survey(on_document)
            return [self.settings["input"], self._total]

        with progress.tidying():
            progress.make_folder()
            share = Share(progress.folder, self.shard, self.signature, survey)
        self.settings["input"], self._total = share.summary
        return share

    def _finish_shard(self, rows: Iterable[Row], results: Results, progress: Progress) -> None:
        if self.shard.total == 1:
            self._counts["resumed"] = progress.done
            kept = progress.results() if progress.done else ()
            self._write(rows, itertools.chain(kept, results), progress)
            progress.finish(self.settings)
            return
        deque(results, maxlen=0)
        with progress.merging(self.settings, self._total or 0) as is_last:
            if is_last:
                self._survey_for_merging()
                self._write(rows, progress.results(), progress)
                progress.finish(self.settings)
            else:
                shard = f"{self.shard.position + 1} of {self.shard.total}"
                logger.info("Shard %s is done. The last one to end writes %s.", shard, self.output)

    def _survey_for_merging(self) -> None:
        if not self._row_digests:
            tagged = self.settings["input"]
            self._survey()
            if self.settings["input"] != tagged:
                raise InputError("the input has changed during the run: restore it, or start afresh")

    def _needs_tagging(self, row: Row) -> bool:
        return not (self.fill_missing and row.document.keyphrases)

    def _survey(self, on_document: Callable[[Document], object] | None = None) -> None:
        """A first pass finds a broken row at once, and notes the columns and each row's digest."""
        self._total = 0
        self._row_digests = array("Q")
        self._skipped = []
        for row in self.read(self._skipped.append if self.skip_errors else None):
            self._total += self._needs_tagging(row)
            self._row_digests.append(_row_digest(row))
            if on_document and self._needs_tagging(row):
                on_document(row.document)
            if self.format.is_table:
                sample = TaggedRow(row, _SAMPLE if self._needs_tagging(row) else None, self.fill_missing)
                records = self.format.records(sample)
                self._columns.add(records)
                if self._types:
                    self._types.add(records)
            if row.delimiter == ";":
                self.format = replace(self.format, semicolons=True)
        if self._skipped and not self._row_digests:
            raise InputError(self._skipped[0].problem)
        if self.format.name == "xlsx":
            column_parts(self._columns.longest)
        self.settings["input"] = hashlib.sha256(self._row_digests).hexdigest()

    def _reread(self) -> Iterator[Row]:
        """The rows that the survey saw. Any other is refused, so that no result lands on the wrong row."""
        rows = self.read((lambda broken: None) if self.skip_errors else None)
        for row, digest in itertools.zip_longest(rows, self._row_digests):
            if row is None or _row_digest(row) != digest:
                where = f"at {row.place}" if row else "and is shorter"
                raise InputError(f"the input has changed during the run, {where}: restore it, or start afresh")
            yield row

    def _tag(self, tagger: Any, documents: Iterator[Document], total: int | None, done: int = 0) -> Results:
        """The one place where documents are tagged, whoever shares the work. `done` of the `total` came before."""
        if (total or 0) - done > _LONG_RUN:  # so that a wrong column shows while there is time to stop
            report_reads()
        # On a terminal the results themselves show the progress.
        hidden = (not self.output and sys.stdout.isatty()) or total == 1 or self.shard.position > 0
        with tqdm(desc="Tagging", total=total, initial=done, unit="doc", smoothing=0.02, disable=hidden or None) as bar:
            for keyphrases in self.workers.tag(tagger, documents) if self.workers else tagger(documents):
                bar.update()
                yield keyphrases

    def _tagger_settings(self, tagger: Any) -> dict[str, str]:
        return {"model": _model_digest(tagger), "version": version("keyphrasekit")}

    def _with_repeats(self, rows: Iterable[Row]) -> Iterator[tuple[Row, int]]:
        """Each row, and how often its id came before, where the format needs distinct ones."""
        ids: Counter[str] = Counter()
        for row in rows:
            name = str(row.document.id).lower()
            yield row, ids[name]
            if self.format.name == "bibtex":
                ids[name] += 1

    def _paired(self, rows: Iterable[tuple[Row, int]], results: Results) -> Iterator[TaggedRow]:
        for row, repeats in rows:
            found = next(results) if self._needs_tagging(row) else None
            yield TaggedRow(row, found, self.fill_missing, repeats)
            self._counts["kept" if found is None else "tagged"] += 1
            self._counts["empty"] += found == []

    def _write(self, rows: Iterable[Row], results: Results, progress: Progress | None) -> None:
        paired = self._paired(self._with_repeats(rows), results)
        first = list(itertools.islice(paired, 1))  # an earlier output stays until there is a row to replace it
        if not first:
            deque(results, maxlen=0)
        output: BinaryOutput | TextOutput
        if self.output and self.format.name in BINARY:
            output = BinaryOutput(self.output, self.format, self._columns, progress, self._schema)
        else:
            output = TextOutput(self.output, self.format, self._columns, progress)
        is_whole = False
        with Interrupts() as interrupts:
            try:
                for tagged in itertools.chain(first, paired):
                    with interrupts.held():
                        output.write(tagged)
                deque(results, maxlen=0)  # a pipe's broken line is raised by whichever reader came to it first
                is_whole = True
            finally:
                with interrupts.held():
                    output.close(is_whole)
        self._report()

    def _schema(self) -> Any:
        assert self._types
        return table_schema(self._columns.names, self._types, None if self.format.long else self.schema())

    def _report(self) -> None:
        """List what was skipped, and say the counts."""
        report_reads()
        where = "listed above"
        if self.output and self.skip_errors:
            where = f"see {error_report(self.output)}"
            rows = [{"error": broken.problem, "start": as_text(broken.content)[:500]} for broken in self._skipped]
            if rows:
                write_table(error_report(self.output), rows)
            else:
                error_report(self.output).unlink(missing_ok=True)
        for broken in () if self.output else self._skipped:
            logger.warning("Skipped %s", printable(broken.problem))
        tagged = self._counts["tagged"]
        notes = {
            "were done before": self._counts["resumed"],
            "got no phrase": self._counts["empty"],
            "more kept their authors' keywords": self._counts["kept"],
            f"could not be read ({where})": len(self._skipped),
        }
        if self.output or self._skipped or tagged + self._counts["kept"] != 1:
            elapsed = tqdm.format_interval(time.monotonic() - self._started)
            parts = [f"Tagged {tagged:,} document{'' if tagged == 1 else 's'} in {elapsed}"]
            parts += [f"{count:,} {what}" for what, count in notes.items() if count]
            logger.info("%s.%s", "; ".join(parts), f" Wrote {self.output}." if self.output else "")


def error_report(output: Path) -> Path:
    """Where `--skip-errors` lists what it left out."""
    return output.with_name(f"{output.name}.errors.jsonl")


def _row_digest(row: Row) -> int:
    content = (row.document.id, row.document.keyphrases, row.record, year_of(row.record, row.fields, row.place))
    return int.from_bytes(hashlib.sha256(ascii(content).encode()).digest()[:8])


def _model_digest(tagger: Any) -> str:
    """With what it runs on, since int8 and float32 differ."""
    runtime = tagger.model.runtime
    return f"{tagger.digest} {runtime.backend} {runtime.device.partition(':')[0]}"
