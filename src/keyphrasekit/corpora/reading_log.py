"""Say in one line what a command has read, so that a user can see a wrong guess."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from keyphrasekit.corpora.columns import column
from keyphrasekit.corpora.source import Source
from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.errors import InputError

logger = logging.getLogger(__name__)
_ROLES = {"title": "title", "text": "text", "keyphrases": "keywords"}
_SAMPLE = 200  # records of a file, whose keys are looked at
_files: ContextVar[dict[str, "FileLog"] | None] = ContextVar("files that were read", default=None)


@dataclass
class FileLog:
    """One file's records so far, how many had no text, and the keys that each role took."""

    source: Source
    records: int = 0
    without_text: int = 0
    keys: dict[str, dict[str, None]] = field(default_factory=dict)

    def add(self, record: Mapping[str, Any] | None, has_text: bool) -> None:
        """Count a record. A whole file that is one text is None, since it has no keys of its own."""
        self.records += 1
        self.without_text += not has_text
        for role in _ROLES if record is not None and self.records <= _SAMPLE else ():
            own = self.keys.setdefault(role, {})
            with suppress(InputError):  # of a role that this command does not read
                if key := self.source.fields.get(role) or column(record or {}, role, {}, ""):
                    own[key] = None

    def finish(self) -> None:
        """Keep it for the command's line. Reading a file again changes nothing."""
        if (files := _files.get()) is not None:
            files.setdefault(self.source.path, self)

    @property
    def layout(self) -> str:
        """The format, and the keys that were taken."""
        roles = (f"{_ROLES[role]} {' or '.join(map(repr, keys)) or 'none'}" for role, keys in self.keys.items())
        return f"{self.source.format} ({', '.join(roles)})" if self.keys else self.source.format


@contextmanager
def logging_reads() -> Iterator[None]:
    """Note the files that are read within the block, and report them if it ends well."""
    token = _files.set({})
    try:
        yield
        report_reads()
    finally:
        _files.reset(token)


def report_reads() -> None:
    """Give the line now, if anything has been read, and not again."""
    if line := reads_so_far():
        logger.info("%s", line)


def reads_so_far() -> str:
    """The line, which is then not given again. It is empty if nothing has been read."""
    groups: dict[str, list[FileLog]] = {}
    for log in (_files.get() or {}).values():
        groups.setdefault(log.layout, []).append(log)
    if not groups:
        return ""
    _files.set(None)
    return f"Read {'; '.join(_clause(layout, logs) for layout, logs in groups.items())}."


def _clause(layout: str, logs: list[FileLog]) -> str:
    records = sum(log.records for log in logs)
    blank = sum(log.without_text for log in logs)
    where = printable(logs[0].source.name) if len(logs) == 1 else f"{len(logs):,} files"
    clause = f"{records:,} record{'' if records == 1 else 's'} from {where} as {layout}"
    return f"{clause}, {blank:,} without a text" if blank else clause
