"""The rows of a CSV or TSV file, as records. Cells are read as text."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from keyphrasekit.corpora.columns import OURS, SOURCE, header_rank, named_roles
from keyphrasekit.corpora.lines import FENCE, BadLine, Broken, Records, can_reread, read_pieces, suffix, whole_lines
from keyphrasekit.corpora.readers.tables import HEADER_ROWS, NumberedRow, best_header, table_records
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError

# A cell that a spreadsheet would run, or that looks like one that was escaped. A signed number is no formula.
FORMULA = re.compile(r"'*+(?![+-]?\d+(?:[.,]\d+)?\Z)\s*[=+\-@]")
_SAMPLE = 1_000  # lines of a pipe that show whether quotes mean anything
_SNIFFED = 6  # rows that show whether a text is a table
_RESCANS = 1_000_000  # lines that may be read again after faults


def delimited_records(source: Source) -> Records:
    """The separator is the one that shows a header. Outside a .csv file, a tab wins a tie."""
    name = source.name
    fields = source.fields
    csv.field_size_limit(min(source.limit, 2**31 - 1))
    lines = (line if isinstance(line, BadLine) else line.lstrip("\ufeff") for line in source.lines())
    head = list(itertools.islice(lines, _SAMPLE))
    starts = [line[:10_000] for line in head[:HEADER_ROWS]]
    marks = ",;\t|" if suffix(source.path) == ".csv" else "\t,;|"
    delimiter = max(marks, key=lambda mark: best_header(csv.reader(starts, delimiter=mark), fields))
    source.delimiter = delimiter
    source.format = "TSV" if delimiter == "\t" else "CSV"
    again = whole_lines(read_pieces(source.path), name, source.limit) if can_reread(source.path) else head
    quoting = csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(again) else csv.QUOTE_MINIMAL
    spaced = delimiter != "\t" and _is_spaced(starts, delimiter, fields)
    options = {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": spaced, "strict": True}
    return _unescaped(table_records(name, _rows(itertools.chain(head, lines), name, options), fields, wraps=True))


def starts_with_header(source: Source) -> bool:
    """Whether a text's first row names a title or text column, and another that we know."""
    return any(_has_sure_header(rows, source) for rows in _first_rows(source))


def is_table(source: Source) -> bool:
    """Whether one of a text's first rows is such a header, or those rows are all as wide as a first of short names."""
    if any(_has_sure_header(rows[start:], source) for rows in _first_rows(source) for start in range(len(rows))):
        return True
    for header, *rows in filter(None, _first_rows(source)):
        is_named = _is_header(header, source)
        is_terse = all(name and name == name.lstrip() and len(name.split()) <= 3 for name in header)
        is_even = len(header) > 1 and all(len(row) == len(header) for row in rows)
        if is_even and (len(rows) >= 1 if is_named else len(rows) >= 2 and is_terse):
            return True
    return False


def _first_rows(source: Source) -> list[list[list[str]]]:
    """Under each separator. Markdown is never a table."""
    lines = [] if suffix(source.path) in (".md", ".markdown") else source.head(_SNIFFED).splitlines(keepends=True)
    tables = []
    for mark in "\t,;":
        with suppress(csv.Error):
            tables.append(list(itertools.islice(filter(None, csv.reader(lines, delimiter=mark)), _SNIFFED)))
    return tables


def _has_sure_header(rows: list[list[str]], source: Source) -> bool:
    """A line of prose may list "title, abstract, keywords" too, but the next line is then no row to match."""
    if not (rows and _is_header(rows[0], source) and len(named_roles(rows[0], source.fields)) > 1):
        return False
    return not _has_spaces(rows[0]) or any(len(row) >= len(rows[0]) for row in rows[1:2])


def _is_header(cells: Sequence[str], source: Source) -> bool:
    words = 3 if _has_spaces(cells) else 6
    is_prose = any(len(cell.split()) > words for cell in cells) or cells[-1].rstrip().endswith((".", "?", ":"))
    return not is_prose and header_rank(cells, source.fields) == 2


def _has_spaces(cells: Sequence[str]) -> bool:
    """Whether a space follows each separator, as in prose."""
    filled = list(filter(None, cells[1:]))
    return bool(filled) and all(cell.startswith(" ") for cell in filled)


def _rows(lines: Iterator[str], name: str, options: dict[str, Any]) -> Iterator[NumberedRow]:
    """After a fault only the row's first line is given up, since a quote that is never closed takes in good rows."""
    again: deque[str] = deque()
    taken: list[str] = []
    rescanned = 0

    def next_line() -> str | None:
        line = again.popleft() if again else next(lines, None)
        taken.extend([] if line is None else [line])
        return line

    for number in itertools.count(1):
        taken.clear()
        try:
            cells = next(csv.reader(iter(next_line, None), **options), None)
        except csv.Error as error:
            if (rescanned := rescanned + len(taken)) > _RESCANS + 10 * number:
                raise InputError(f"{name}, row {number}: too many quotes are out of place or never closed") from None
            again.extendleft(reversed(taken[1:]))
            advice = "; or raise max_chars (--max-chars)" if "limit" in str(error) else ""
            problem = f"{name}, row {number}: a quote is out of place or never closed ({error}){advice}"
            yield number, Broken(getattr(taken[0], "problem", problem), taken[0])
            continue
        if cells is None:
            return
        if bad := next((line for line in taken if isinstance(line, BadLine)), None):
            yield number, Broken(bad.problem, "".join(taken))
        elif not FENCE.fullmatch(taken[0]):
            yield number, cells


def _unescaped(records: Records) -> Records:
    """In our own output, take off the apostrophe that keeps a cell from being run as a formula."""

    def restore(cell: str) -> str:
        return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell

    for place, record in records:
        if isinstance(record, dict) and (OURS in record or SOURCE in record):
            record = {restore(name): restore(cell) for name, cell in record.items()}
        yield place, record


def _is_spaced(lines: Sequence[str], delimiter: str, fields: Mapping[str, str]) -> bool:
    """Whether the header has a space after each separator. Then a quote may follow one too."""
    header = max(csv.reader(lines, delimiter=delimiter), key=lambda row: header_rank(row, fields), default=[])
    return len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Many TSV files quote nothing. Then every line is as wide, and a cell may open a quote and leave it open."""
    filled = (line for line in lines if line.strip())
    header = next(filled, "")
    widths = set()
    stray = False
    for line in filled:
        if header.endswith("\r\n") and line.endswith("\n") and not line.endswith("\r\n"):
            return False  # spreadsheets end a row in one way, and a line within a cell in another
        cells = line.rstrip("\r\n").split("\t")
        widths.add(len(cells) - header.count("\t") - 1)
        stray = stray or any(cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells)
    # Web of Science ends each row but the header with a tab.
    return (widths == {1} and header.startswith("PT\t")) or (stray and widths == {0} and "\t" in header)
