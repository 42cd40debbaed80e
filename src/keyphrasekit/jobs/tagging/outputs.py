"""The formats that `tag` writes, behind one interface."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from keyphrasekit.corpora import copies
from keyphrasekit.corpora.columns import column
from keyphrasekit.corpora.copies import Columns, Tagged
from keyphrasekit.corpora.writers import tables as table_writers
from keyphrasekit.corpora.writers.references import bibtex_entry, ris_entry
from keyphrasekit.corpora.writers.terminal import marked_pieces, text_block
from keyphrasekit.errors import InputError
from keyphrasekit.pages.html import element, page

_TABLES = ("csv", "tsv", "xlsx", "parquet")
_BY_SUFFIX = {f".{name}": name for name in (*_TABLES, "ris", "html")} | {
    ".bib": "bibtex",
    ".bibtex": "bibtex",
    ".htm": "html",
}
_NOT_WRITTEN = (".xls", ".nbib", ".pdf", ".gz")


class Output(Protocol):
    """After `close` the file is valid, however many rows it has."""

    def write(self, tagged: Tagged) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Layout:
    """A format, and which records a row becomes in it."""

    format: str
    long: bool = False
    keep_columns: bool = False

    @classmethod
    def choose(cls, given: str | None, path: Path | None, long: bool, keep_columns: bool) -> Layout:
        """`--format`, or else what the output's name says."""
        ending = path.suffix.lower() if path else ""
        if ending in _NOT_WRITTEN:
            raise InputError(f"{path}: {ending} files are not written; there are .jsonl, {', '.join(_BY_SUFFIX)}")
        name = given or _BY_SUFFIX.get(ending) or ("text" if not path and sys.stdout.isatty() else "jsonl")
        name = "jsonl" if name == "text" and not given and (long or keep_columns) else name
        if _BY_SUFFIX.get(ending, name) != name:
            raise InputError(f"--format {name} conflicts with the name {path}")
        if name in ("xlsx", "parquet") and not path:
            raise InputError(f"--format {name} needs a file: give -o OUT")
        if long and (keep_columns or name not in (*_TABLES, "jsonl")):
            raise InputError(f"--long conflicts with {'--keep-columns' if keep_columns else name}")
        return cls(name, long, keep_columns)

    @property
    def is_table(self) -> bool:
        """Whether the columns must be known before the first row."""
        return self.format in _TABLES

    @property
    def needs_labels(self) -> bool:
        """Whether the authors' keywords are written as keywords."""
        return self.format in ("ris", "bibtex")

    def records(self, tagged: Tagged) -> list[dict[str, Any]]:
        """What a row becomes in a table or in JSON Lines."""
        if self.long:
            return copies.long_records(tagged)
        return (copies.copied_records if self.is_table or self.keep_columns else copies.short_records)(tagged)

    def open(self, path: Path | None, columns: Columns, types: dict[str, Any]) -> Output:
        """Start the output afresh. `types` are those of the columns that came from Parquet."""
        if self.format in ("xlsx", "parquet"):
            assert path
            return _Whole(path, self, columns, {} if self.long else types)
        mark, names = "\t" if self.format == "tsv" else ",", columns.names
        colour = not path and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        head, render = {
            "jsonl": ("", lambda t: table_writers.json_lines(self.records(t))),
            "text": ("", lambda t: text_block(t.row.document, t.keyphrases, colour)),
            "ris": ("", ris_entry),
            "bibtex": ("", bibtex_entry),
            "html": (page("Keyphrases", [_LEGEND]).removesuffix("</html>\n"), _article),
        }.get(self.format) or (
            table_writers.BOM * bool(path) + table_writers.delimited([names], mark),
            lambda t: table_writers.delimited(([record.get(n) for n in names] for record in self.records(t)), mark),
        )
        return _Stream(path, head, render)


class _Stream:
    """Each row is in the file as soon as it is written. It is UTF-8 whatever the locale."""

    def __init__(self, path: Path | None, head: str, render: Callable[[Tagged], str]) -> None:
        self._file: Any = path.open("wb", buffering=0) if path else None
        self._render, self._size = render, 0
        self._put(head)

    def write(self, tagged: Tagged) -> None:
        self._put(self._render(tagged))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _put(self, text: str) -> None:
        data = text.encode(errors="backslashreplace")  # a lone surrogate comes out as its JSON escape
        if not self._file:
            sys.stdout.buffer.write(data) if hasattr(sys.stdout, "buffer") else sys.stdout.write(data.decode())
            sys.stdout.flush()
            return
        try:
            done = 0
            while done < len(data):
                done += self._file.write(data[done:])
        except OSError:
            with suppress(OSError):
                self._file.truncate(self._size)  # a full disk leaves no half of a row
            raise
        self._size += len(data)


class _Whole:
    """A format that is valid only once it is closed, so it gets its name only then."""

    def __init__(self, path: Path, layout: Layout, columns: Columns, types: dict[str, Any]) -> None:
        self._path, self._partial, self._layout = path, path.with_name(f".{path.name}.partial"), layout
        self._writer: Any = (
            table_writers.SheetWriter(self._partial, columns)
            if layout.format == "xlsx"
            else table_writers.ParquetWriter(self._partial, columns, types)
        )

    def write(self, tagged: Tagged) -> None:
        self._writer.write(self._layout.records(tagged))

    def close(self) -> None:
        try:
            self._writer.close()
            self._partial.replace(self._path)
        finally:
            self._partial.unlink(missing_ok=True)


def parquet_types(files: Sequence[str], fields: dict[str, str], filling: bool) -> dict[str, Any]:
    """The columns' types, if every input is Parquet and they agree. A column that gets filled in is left out."""
    if not files or not all(file.lower().endswith(".parquet") for file in files):
        return {}
    import pyarrow.parquet

    first, *others = (dict(zip(s.names, s.types, strict=True)) for s in map(pyarrow.parquet.read_schema, files))
    filled = column(first, "keyphrases", fields, files[0]) if filling else None
    return {name: kind for name, kind in first.items() if name != filled and all(o.get(name) == kind for o in others)}


_LEGEND = element("p", "Highlighted phrases are in the text. Those with a dashed outline are not.")


def _article(tagged: Tagged) -> str:
    document, phrases = tagged.row.document, tagged.keyphrases

    def marked(field: str) -> list[object]:
        pieces = marked_pieces(getattr(document, field), field, phrases)
        return [element("mark", piece) if is_marked else piece for is_marked, piece in pieces]

    by = "the authors' keywords" if tagged.found is None else None
    chips = [
        element(
            "li",
            p["keyphrase"],
            *([] if by else [" ", element("small", f"{p['score']:.2f}")]),
            class_="" if p["present"] else "absent",
        )
        for p in phrases
    ]
    about = " · ".join(str(part) for part in (document.id, tagged.year, by) if part is not None)
    parts = [element("h2", *marked("title"))] if document.title else []
    parts += [element("small", about), element("p", *marked("text")), element("ul", *chips, class_="chips")]
    return element("article", *parts) + "\n"
