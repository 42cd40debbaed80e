"""The rows of a CSV, TSV or workbook, as records. Cells are read as text."""

from __future__ import annotations

import csv
import itertools
import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.columns import OURS, SOURCE, header_rank
from keyphrasekit.corpora.lines import BadLine, Broken, Records
from keyphrasekit.corpora.readers.json_files import FENCE
from keyphrasekit.corpora.readers.workbooks import sheets
from keyphrasekit.errors import InputError

CONTINUED = " (continued)"  # ends the name of a column that holds the rest of a cell too long for Excel
FORMULA = re.compile(r"(?![+-]?\d+(?:[.,]\d+)?\Z)\s*[=+\-@]")  # a signed number is none
_Row = tuple[int, Any]  # its cells, or else a `Broken`
_HEAD = 20  # rows in which the header is looked for
_SAMPLE = 1_000  # lines of a pipe that show whether quotes mean anything
_RESCANS = 1_000_000  # lines that may be read again after faults
_FUNDING = re.compile(r"Funding Text (\d+)")


def workbook_records(source: str, stream: Any, fields: Mapping[str, str]) -> Records:
    """The sheet that looks most like documents."""
    with sheets(source, stream) as found:
        ranks = [_best(sheet(), fields)[0] for sheet in found]
        best = ranks.index(max(ranks))
        if others := [str(n + 1) for n, rank in enumerate(ranks) if rank == 2 and n != best]:
            warnings.warn(f"{source}: only sheet {best + 1} is read, not {', '.join(others)}", stacklevel=2)
        yield from _records(source, enumerate(found[best](), 1), fields)


def delimited_records(
    lines: Iterator[str], again: Iterable[str] | None, name: str, tabs: bool, fields: Mapping[str, str], limit: int
) -> Records:
    """The separator is the one that shows a header. With `tabs`, a tab wins a tie. `again` is the same lines."""
    csv.field_size_limit(min(limit, 2**31 - 1))
    head = list(itertools.islice(lines, _SAMPLE))
    starts = [line[:10_000] for line in head[:_HEAD]]
    delimiter = max("\t,;|" if tabs else ",;\t|", key=lambda mark: _best(csv.reader(starts, delimiter=mark), fields))
    quoting = csv.QUOTE_NONE if delimiter == "\t" and _quotes_are_text(again or head) else csv.QUOTE_MINIMAL
    spaced = delimiter != "\t" and _is_spaced(starts, delimiter, fields)
    options = {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": spaced, "strict": True}
    return _records(name, _rows(itertools.chain(head, lines), name, options), fields)


def _rows(lines: Iterator[str], name: str, options: dict[str, Any]) -> Iterator[_Row]:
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


def _records(source: str, rows: Iterable[_Row], fields: Mapping[str, str]) -> Records:
    """Blank rows, title rows above the header, and the header again where files were joined, are passed over."""
    filled = (row for row in rows if isinstance(row[1], Broken) or any(map(str.strip, row[1])))
    head = list(itertools.islice(filled, _HEAD))
    if not head:
        return
    start = max(
        range(len(head)), key=lambda n: 0 if isinstance(head[n][1], Broken) else header_rank(head[n][1], fields)
    )
    if isinstance(header := head[start][1], Broken):
        raise InputError(header.problem)
    header = _trimmed(header)
    names, after_fault = _names(source, header, fields), False
    for number, cells in itertools.chain(head[start + 1 :], filled):
        place = f"{source}, row {number}"
        after_fault = isinstance(cells, Broken) or (after_fault and len(cells) < len(header))
        if after_fault:
            yield place, cells if isinstance(cells, Broken) else Broken(f"{place}: the rest of a broken row", cells)
        elif len(header) == 1 or [cells[0].lstrip("\ufeff"), *_trimmed(cells[1:])] != header:
            yield place, _record(names, cells, len(head[start][1]), place)


def _names(source: str, header: Sequence[str], fields: Mapping[str, str]) -> list[str]:
    names: dict[str, None] = {}
    for n, name in enumerate(header, 1):
        if name in names and header_rank([name], fields):
            raise InputError(f"{source}: two columns are called {name!r}; rename one")
        names[str(name) if name.strip() and name not in names else f"{name} (column {n})".strip()] = None
    return list(names)


def _record(names: list[str], cells: list[str], width: int, place: str) -> Any:
    """`width` counts the header's blank cells at its end too. Such a column is kept where it is filled in."""
    cells = _trimmed(cells)
    if OURS in names or SOURCE in names:  # `tag` put the apostrophe there
        cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in cells]
    if len(cells) > len(names):
        names = _widened(names, cells) or [
            *names,
            *(f"(column {n + 1})" for n in range(len(names), min(len(cells), width))),
        ]
    if len(cells) > len(names):
        problem = f"{place}: {len(cells)} cells under {len(names)} column names, so its cells cannot be matched to them"
        return Broken(problem, cells)
    record = dict(itertools.zip_longest(names, cells, fillvalue=""))
    for name in reversed(names):
        if name.endswith(CONTINUED) and name.removesuffix(CONTINUED) in record:
            record[name.removesuffix(CONTINUED)] += record.pop(name)
    return record


def _widened(names: list[str], cells: list[str]) -> list[str] | None:
    """Scopus writes a cell for each paragraph on funding, but may name fewer in the header. The EID is still last."""
    funding = [(n, int(found[1])) for n, name in enumerate(names, 1) if (found := _FUNDING.fullmatch(name))]
    if not (funding and names[-1] == "EID" and cells[-1].startswith("2-s2.0-")):
        return None
    end, last = funding[-1]
    return [*names[:end], *(f"Funding Text {last + n + 1}" for n in range(len(cells) - len(names))), *names[end:]]


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _best(rows: Iterable[Sequence[str]], fields: Mapping[str, str]) -> tuple[int, int]:
    ranked = [(header_rank(row, fields), len(row)) for row in itertools.islice(rows, _HEAD)]
    return max(ranked, default=(0, 0))


def _is_spaced(lines: Sequence[str], delimiter: str, fields: Mapping[str, str]) -> bool:
    """Whether the header has a space after each separator. Then a quote may follow one too."""
    header = max(csv.reader(lines, delimiter=delimiter), key=lambda row: header_rank(row, fields), default=[])
    return len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Many TSV files quote nothing. Then every line is as wide, and a cell may open a quote and leave it open."""
    filled = (line for line in lines if line.strip())
    header = next(filled, "")
    widths, stray = set(), False
    for line in filled:
        if header.endswith("\r\n") and line.endswith("\n") and not line.endswith("\r\n"):
            return False  # spreadsheets end a row in one way, and a line within a cell in another
        cells = line.rstrip("\r\n").split("\t")
        widths.add(len(cells) - header.count("\t") - 1)
        stray = stray or any(cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells)
    # Web of Science ends each row but the header with a tab.
    return (widths == {1} and header.startswith("PT\t")) or (stray and widths == {0} and "\t" in header)
