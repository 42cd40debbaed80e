"""A run of `tag` whose output is a folder, with a file for each part. Each appears whole, and is not redone."""

import itertools
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import Row
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.formats import BINARY
from keyphrasekit.jobs.tagging.job import TaggingJob
from keyphrasekit.jobs.tagging.outputs import BinaryOutput, TextOutput
from keyphrasekit.jobs.tagging.progress import RUN_FILE, UNFINISHED
from keyphrasekit.store.atomic import atomic_write, write_text
from keyphrasekit.store.resume import check_same_run

logger = logging.getLogger(__name__)
_PART_NAME = re.compile(r"part-\d{6,}\.\w+")
_SUFFIXES = {"bibtex": "bib", "text": "txt"}


@dataclass
class FolderJob(TaggingJob):
    """The parts are runs of `part_size` rows, so the files in the order of their names hold the input in its order."""

    part_size: int = 1000

    def run(self, load_tagger: Callable[[], Any]) -> None:
        """All that can be refused is refused before the model loads."""
        from filelock import FileLock, Timeout

        assert self.output
        folder = self.output
        self._check(folder)
        self._survey()
        tagger = load_tagger()
        self.settings |= {"--part-size": self.part_size} | self._tagger_settings(tagger)
        folder.mkdir(exist_ok=True)
        try:
            with FileLock(folder / ".lock", timeout=0):
                self._begin(folder)
                self._write_parts(folder, tagger)
                (folder / UNFINISHED).unlink()
        except Timeout:
            raise InputError(f"another run is writing {folder}") from None
        except KeyboardInterrupt:
            logger.info("%s parts are done, and kept. Add --resume to go on.", f"{len(_parts(folder)):,}")
            raise
        self._report()

    def _check(self, folder: Path) -> None:
        is_ours = (folder / RUN_FILE).is_file()
        for path in folder.glob("*"):
            if not path.name.startswith(".") and not (is_ours and _PART_NAME.fullmatch(path.name)):
                raise InputError(f"{folder} holds other files, such as {path.name}; give a new or empty folder")
        if is_ours and not (self.resume or self.overwrite):
            raise InputError(f"{folder} holds a run; pass --resume to go on, or --overwrite to start afresh")

    def _begin(self, folder: Path) -> None:
        if self.resume and (folder / RUN_FILE).is_file():
            before = json.loads((folder / RUN_FILE).read_bytes())
            check_same_run(folder, before, self.settings, "pass --overwrite alone")
        (folder / UNFINISHED).touch()
        for path in () if self.resume else _parts(folder):
            path.unlink()
        write_text(folder / RUN_FILE, json.dumps(self.settings))

    def _write_parts(self, folder: Path, tagger: Any) -> None:
        suffix = _SUFFIXES.get(self.format.name, self.format.name)
        done = set(_parts(folder))
        resumed: Counter[Path] = Counter()

        def rows_left() -> Iterator[tuple[Path, Row, int]]:
            for number, (row, repeats) in enumerate(self._with_repeats(self._reread())):
                path = folder / f"part-{number // self.part_size:06}.{suffix}"
                if path not in done:
                    yield path, row, repeats
                else:
                    resumed[path] += self._needs_tagging(row)

        to_tag, to_write = itertools.tee(rows_left())
        documents = (row.document for _, row, _ in to_tag if self._needs_tagging(row))
        results = self._tag(tagger, documents, self._total, min(len(done) * self.part_size, self._total or 0))
        for path, own in itertools.groupby(to_write, key=lambda item: item[0]):
            self._write_part(path, self._paired(((row, repeats) for _, row, repeats in own), results))
        next(results, None)  # ends the progress bar
        self._counts["resumed"] = resumed.total()
        self._counts["tagged"] += resumed.total()

    def _write_part(self, path: Path, rows: Iterator[TaggedRow]) -> None:
        with atomic_write(path) as draft:
            output: BinaryOutput | TextOutput
            if self.format.name in BINARY:
                output = BinaryOutput(draft, self.format, self._columns, None, self._schema)
            else:
                output = TextOutput(draft, self.format, self._columns, None)
            try:
                for row in rows:
                    output.write(row)
            finally:
                output.close(is_whole=False)


def _parts(folder: Path) -> list[Path]:
    return [path for path in folder.glob("part-*") if _PART_NAME.fullmatch(path.name)]
