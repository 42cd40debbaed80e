"""Exports in which each line starts with a tag: RIS, Web of Science's plain text, and PubMed's.

rispy is not used, since it drops a repeated tag's values and a last record that was cut short, both in silence.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import OURS
from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.corpora.lines import BadLine, Broken, Records

ADDED = "Keywords added by keyphrasekit: "  # starts a note in a RIS record


class Dialect(NamedTuple):
    """`line` finds a tag and its value. In a field of `lists`, a line without a tag is another item."""

    name: str
    line: re.Pattern[str]
    start: str
    end: str | None
    lists: tuple[str, ...]
    between: re.Pattern[str]  # what may stand between records


RIS = Dialect("RIS", re.compile(r"([A-Z][A-Z0-9])  ?-(?: |$)(.*)", re.S), "TY", "ER", ("KW", "AU", "A1", "AD"),
              re.compile(r"(?![A-Z][A-Z0-9]  -)"))  # fmt: skip
WOS = Dialect("Web of Science", re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)", re.S), "PT", "ER",
              ("AU", "AF", "BA", "BE", "BF", "C1", "CR"), re.compile(r"(?:FN|VR|EF)\b|EFFN"))  # fmt: skip
PUBMED = Dialect(
    "PubMed", re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)", re.S), "PMID", None, (), re.compile("$")
)
_TITLE_AND_DATE = (("TI", "T1"), ("PY", "Y1", "DP"))
_KEYWORDS = ("KW", "OT")


class RisRecord(dict[str, Any]):
    """Keeps its `lines`, without the last, so that a copy can be exact."""

    lines: list[str]


def tagged_records(lines: Iterable[str], name: str, dialect: Dialect, limit: int) -> Records:
    """A record's keys are its tags. A repeated tag's values are joined with semicolons, and keywords are a list."""
    held: list[str] = []
    place = name
    problem = ""
    size = 0

    def finish(ended: bool) -> tuple[str, Any]:
        fault = problem or ("" if ended else f"{place}: the record has no {dialect.end} line, so it may be cut short")
        return place, Broken(fault, "\n".join(held)) if fault else _record(held, dialect, place)

    for number, raw in enumerate(lines, 1):
        line = raw.lstrip("\ufeff").rstrip()
        tag = found[1] if (found := dialect.line.fullmatch(line)) else None
        if tag == dialect.start:
            if held:
                yield finish(ended=dialect.end is None)
            held = []
            place = f"{name}, line {number}"
            problem = ""
            size = 0
        elif not held:
            if line and not dialect.between.match(line):
                held = [line]
                place = f"{name}, line {number}"
                problem = f"{place}: a {dialect.name} record must start with {dialect.start}"
            continue
        size += len(line)
        problem = problem or (raw.problem if isinstance(raw, BadLine) else "")
        if size > limit:
            yield place, Broken(size_problem(place, limit))
            held = [line[:80]]
            problem = f"{place}: the rest of an oversized record"
            size = 0
        elif tag and tag == dialect.end:
            yield finish(ended=True)
            held = []
        elif line:
            held.append(line)
    if held:
        yield finish(ended=dialect.end is None)


def _record(lines: list[str], dialect: Dialect, place: str) -> dict[str, Any] | Broken:
    items: dict[str, list[list[str]]] = {}
    tag = dialect.start
    for line in lines:
        if found := dialect.line.fullmatch(line):
            tag = found[1]
        if found or tag in dialect.lists:
            items.setdefault(tag, []).append([])
        items[tag][-1].append((found[2] if found else line).strip())
    fields = {tag: [value for parts in values if (value := " ".join(parts).strip())] for tag, values in items.items()}
    doubled = [len({value for tag in tags for value in fields.get(tag, ())}) > 1 for tags in _TITLE_AND_DATE]
    if all(doubled) if dialect is RIS else any(doubled):  # RIS may give a title in two languages
        return Broken(f"{place}: two records run together, so a {dialect.start} line is missing", "\n".join(lines))
    notes = fields.get("N1", [])
    added = [phrase for note in notes if note.startswith(ADDED) for phrase in note.removeprefix(ADDED).split("; ")]

    record = RisRecord() if dialect is RIS else {}
    for tag, values in fields.items():
        if tag in _KEYWORDS:
            record[tag] = [p for value in values for p in map(str.strip, value.split(";")) if p and p not in added]
        else:
            record[tag] = (" " if tag in ("AB", "N2") else "; ").join(values)
    if added:
        record[OURS] = added
    if isinstance(record, RisRecord):
        record.lines = lines
    return record
