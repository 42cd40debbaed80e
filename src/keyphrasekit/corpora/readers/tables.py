"""Rows of cells as records: find the header, and match each row to it. CSV and workbooks share this."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.columns import header_rank, named_roles
from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.errors import InputError

CONTINUED = " (continued)"  # ends the name of a column that holds the rest of a cell too long for Excel
HEADER_ROWS = 20  # the header is looked for among this many rows
NumberedRow = tuple[int, Any]  # the row's number, and its cells or else a `Broken`
_FUNDING = re.compile(r"Funding Text (\d+)")


def best_header(rows: Iterable[Sequence[str]], fields: Mapping[str, str]) -> tuple[int, int]:
    """The `header_rank` and the width of the row that looks most like a header."""
    return max(((header_rank(row, fields), len(row)) for row in itertools.islice(rows, HEADER_ROWS)), default=(0, 0))


def table_records(source: str, rows: Iterable[NumberedRow], fields: Mapping[str, str], wraps: bool = False) -> Records:
    """Blank rows and title rows above the header are passed over. Where files were joined, the later header applies.

    With `wraps`, a line break in a cell without quotes would start a row, so a short row may be the rest of a cell.
    """
    filled = (row for row in rows if isinstance(row[1], Broken) or any(map(str.strip, row[1])))
    head = list(itertools.islice(filled, HEADER_ROWS))
    if not head:
        return
    start = _header_place([[] if isinstance(cells, Broken) else cells for _, cells in head], fields)
    if isinstance(header := head[start][1], Broken):
        raise InputError(header.problem)
    names = _names(source, _trimmed(header), fields)
    before: list[str] = []
    after_fault = False
    for number, cells in itertools.chain(head[start + 1 :], filled):
        place = f"{source}, row {number}"
        after_fault = isinstance(cells, Broken) or (after_fault and len(cells) < len(names))
        if after_fault:
            yield place, cells if isinstance(cells, Broken) else Broken(f"{place}: the rest of a broken row", cells)
        elif _is_header_again(cells, header, fields):
            header = cells
            names = _names(source, _trimmed(header), fields)
        elif wraps and _is_rest_of_cell(cells, before, names, fields):
            yield place, Broken(f"{place}: too few cells; put a cell with a line break in quotes", cells)
        else:
            yield place, _record(names, cells, len(header), place)
            before = cells


def _is_header_again(cells: list[str], header: list[str], fields: Mapping[str, str]) -> bool:
    """Whether most of a row's cells are the header's, in any order, or it names a title and a text, or three roles."""
    if len(header) == 1 or any(len(cell) > 200 for cell in cells):
        return False
    own = {cell.strip().lower() for cell in _trimmed(cells)}
    shared = own & {name.strip().lower() for name in header if name.strip()}
    roles = named_roles(cells, fields)
    is_alike = (len(shared) > 1 and 2 * len(shared) > len(own)) or roles >= {"title", "text"}
    return len(roles) > 2 or (is_alike and not any(map(str.isdecimal, own - shared)))


def _is_rest_of_cell(cells: list[str], before: list[str], names: list[str], fields: Mapping[str, str]) -> bool:
    """Some programs leave out a row's last blank cells. Such a row still starts as the one before it does."""
    if len(cells) >= len(names) or not before:
        return False
    if header_rank(names, fields) > header_rank(names[: len(cells)], fields):  # it has neither title nor text
        return True
    if before[0].isdecimal() and cells[0][:1].islower() and not any(map(str.isdigit, cells[0])):  # words for a number
        return True
    own, other = ((len(row[0].split()) > 2, row[0][:1].islower(), row[0][:1].isdigit()) for row in (cells, before))
    return own != other and (len(cells) == 1 or len(before) + len(cells) - 1 <= len(names))


def _header_place(rows: list[list[str]], fields: Mapping[str, str]) -> int:
    """The first row with two known names. One may be a title above the table, so then the row must be the widest."""
    known = {place: count for place, cells in enumerate(rows) if (count := len(named_roles(cells, fields)))}
    widest = max((len(_trimmed(rows[place])) for place in known), default=0)
    return next((place for place, count in known.items() if count > 1 or len(_trimmed(rows[place])) == widest), 0)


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
    if len(cells) > len(names):
        names = _with_funding_columns(names, cells) or [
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


def _with_funding_columns(names: list[str], cells: list[str]) -> list[str] | None:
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
