"""The formats that `tag` writes, and what a row becomes in each."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keyphrasekit.corpora import copies
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.writers.bibtex import bibtex_entry
from keyphrasekit.corpora.writers.delimited import BOM, DELIMITERS, delimited_text
from keyphrasekit.corpora.writers.json_lines import json_lines_text
from keyphrasekit.corpora.writers.ris import ris_entry
from keyphrasekit.corpora.writers.terminal import marked_pieces, text_block
from keyphrasekit.errors import InputError
from keyphrasekit.pages.shown_ids import shown_id
from keyphrasekit.text.document import FIELDS

BINARY = ("xlsx", "parquet")
_TABLES = (*DELIMITERS, *BINARY)
_BY_SUFFIX = {f".{name}": name for name in (*_TABLES, "ris", "html", "bibtex")} | {".bib": "bibtex", ".htm": "html"}
_NOT_WRITTEN = (".xls", ".nbib", ".pdf", ".gz")


@dataclass(frozen=True)
class OutputFormat:
    """A format, and which records a row becomes in it. `below_cut` and `uris` say that phrases may have those."""

    name: str
    long: bool = False
    keep_columns: bool = False
    below_cut: bool = False
    uris: bool = False
    semicolons: bool = False  # in CSV, because the input had them

    def __post_init__(self) -> None:
        if self.long and (self.keep_columns or self.name not in (*_TABLES, "jsonl")):
            raise InputError(f"--long conflicts with {'--keep-columns' if self.keep_columns else self.name}")

    @property
    def is_table(self) -> bool:
        """Whether the columns must be known before the first row."""
        return self.name in _TABLES

    @property
    def needs_labels(self) -> bool:
        """Whether the authors' keywords are written as keywords."""
        return self.name in ("ris", "bibtex")

    @property
    def _delimiter(self) -> str:
        return ";" if self.semicolons and self.name == "csv" else DELIMITERS[self.name]

    def records(self, tagged: TaggedRow) -> list[dict[str, Any]]:
        """What a row becomes in a table or in JSON Lines."""
        if self.long:
            return copies.long_records(tagged, self.below_cut and self.name in ("jsonl", "parquet"), self.uris)
        if self.is_table or self.keep_columns:
            return [copies.copied_record(tagged, self.is_table, self.uris)]
        return [copies.short_record(tagged)]

    def head(self, names: list[str], to_file: bool) -> str:
        """What comes before the first row, in a format that is text. `names` are a table's columns."""
        if self.name in DELIMITERS:
            return (BOM if to_file else "") + delimited_text([names], self._delimiter)
        return _render("tagged.html", title="Keyphrases") if self.name == "html" else ""

    def text(self, tagged: TaggedRow, names: list[str], to_file: bool) -> str:
        """A row, in a format that is text."""
        if self.name in DELIMITERS:
            rows = (map(record.get, names) for record in self.records(tagged))
            return delimited_text(rows, self._delimiter)
        if self.name == "jsonl":
            return json_lines_text(self.records(tagged))
        if self.name == "text":
            colour = not to_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            return text_block(tagged.row.document, tagged.keyphrases, colour)
        return {"ris": ris_entry, "bibtex": bibtex_entry, "html": _article}[self.name](tagged)


def format_name(given: str | None, path: Path | None, needs_records: bool) -> str:
    """`--format`, or else what the output's name says. A terminal gets text, unless `needs_records`."""
    ending = path.suffix.lower() if path else ""
    if ending in _NOT_WRITTEN:
        raise InputError(f"{path}: {ending} files are not written; there are .jsonl, {', '.join(_BY_SUFFIX)}")
    default = "text" if not path and not needs_records and sys.stdout.isatty() else "jsonl"
    name = given or _BY_SUFFIX.get(ending, default)
    if _BY_SUFFIX.get(ending, name) != name:
        raise InputError(f"--format {name} conflicts with the name {path}")
    if name in BINARY and not path:
        raise InputError(f"--format {name} needs a file: give -o OUT")
    return name


def _article(tagged: TaggedRow) -> str:
    document = tagged.row.document
    phrases = tagged.keyphrases
    pieces = {field: marked_pieces(getattr(document, field), field, phrases) for field in FIELDS}
    return _render("tagged_document.html", tagged=tagged, phrases=phrases, id=shown_id(document.id), **pieces)


def _render(template: str, **values: Any) -> str:
    from keyphrasekit.pages.templating import render  # Jinja is slow to import

    return render(template, **values)
