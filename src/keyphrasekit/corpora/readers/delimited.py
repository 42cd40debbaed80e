"""The rows of a CSV or TSV file, as records. Cells are read as text."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.columns import OURS, SOURCE, header_rank
from keyphrasekit.corpora.lines import FENCE, BadLine, Broken, Records
from keyphrasekit.corpora.readers.tables import HEADER_ROWS, NumberedRow, best_header, table_records
from keyphrasekit.errors import InputError

# A cell that a spreadsheet would run, or that looks like one that was escaped. A signed number is no formula.
FORMULA = re.compile(r"'*+(?![+-]?\d+(?:[.,]\d+)?\Z)\s*[=+\-@]")
_SAMPLE = 1_000  # lines of a pipe that show whether quotes mean anything
_RESCANS = 1_000_000  # lines that may be read again after faults


def delimited_records(
    lines: Iterator[str], again: Iterable[str] | None, name: str, tabs: bool, fields: Mapping[str, str], limit: int
) -> Records:
    """The separator is the one that shows a header. With `tabs`, a tab wins a tie. `again` is the same lines."""
    csv.field_size_limit(min(limit, 2**31 - 1))
    head = list(itertools.islice(lines, _SAMPLE))
    starts = [line[:10_000] for line in head[:HEADER_ROWS]]
    marks = "\t,;|" if tabs else ",;\t|"
    delimiter = max(marks, key=lambda mark: best_header(csv.reader(starts, delimiter=mark), fields))
    quoting = csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(again or head) else csv.QUOTE_MINIMAL
    spaced = delimiter != "\t" and _is_spaced(starts, delimiter, fields)
    options = {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": spaced, "strict": True}
    return _unescaped(table_records(name, _rows(itertools.chain(head, lines), name, options), fields))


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
