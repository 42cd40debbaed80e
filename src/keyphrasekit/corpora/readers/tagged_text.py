"""The one parser of exports in which each line starts with a tag. `corpora.exports` has a table for each.

rispy is not used, since it drops a repeated tag's values and a last record that was cut short, both in silence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import OURS
from keyphrasekit.corpora.exports import RIS, Export, Tagging
from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.corpora.lines import FENCE, BadLine, Broken, Records
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError

ADDED = "Keywords added by keyphrasekit: "  # starts a note in a RIS record
_PASTED = str.maketrans("\xa0–", " -")  # what a web page or a word processor makes of a tag's space and dash


class RisRecord(dict[str, Any]):
    """Keeps its `lines`, with TY first and without ER, so that a copy can be exact."""

    lines: list[str]


class _Line(NamedTuple):
    number: int
    text: str
    tag: str | None
    value: str
    problem: str


@dataclass
class _Group:
    """The lines of what may be a record."""

    lines: list[_Line] = field(default_factory=list)
    tags: set[str | None] = field(default_factory=set)
    size: int = 0
    problem: str = ""


def tagged_records(export: Export, source: Source) -> Records:
    """A record's keys are its tags. A repeated tag's values are joined with semicolons, and keywords are a list."""
    place = None
    for group in _groups(export, source):
        place = f"{source.name}, line {group.lines[0].number}"
        if problem := next((line.problem for line in group.lines if line.problem), group.problem):
            content = "\n".join(line.text for line in group.lines)
            yield place, Broken(problem if problem.startswith(source.name) else f"{place}: {problem}", content)
        else:
            yield place, _record(export, group.lines, place)
    if place is None and source.head(1).strip():
        raise InputError(f"{source.name} holds no record in {export.name}: export it again, as RIS or CSV")


def _lines(export: Export, source: Source) -> Iterator[_Line]:
    tagging = _tagging(export)
    sure = {*tagging.starts, tagging.end, *_tags(export, *export.roles)}
    is_wide = export is RIS and "TY  -" in source.head(1)
    for number, raw in enumerate(source.lines(), 1):
        text = "" if FENCE.fullmatch(raw) else raw.lstrip("\ufeff").rstrip()
        if (mended := text[:6].translate(_PASTED) + text[6:]) != text and tagging.line.fullmatch(mended):
            text = mended
        found = tagging.line.fullmatch(text)
        if found and is_wide and text[3] == "-" and found[1] not in sure:  # a wrapped line, as in "US - China trade"
            found = None
        problem = raw.problem if isinstance(raw, BadLine) else ""
        yield _Line(number, text, found and found[1], (found[2] if found else text).strip(), problem)


def _groups(export: Export, source: Source) -> Iterator[_Group]:
    """Tags before a record's opening one belong to it if they lead up to it. Others between records are passed over."""
    tagging = _tagging(export)
    substance = {*tagging.starts, *_tags(export, "title", "text")}
    cut_short = f"the record has no {tagging.end} line, so it may be cut short" if tagging.end else ""
    group = _Group()
    after_blank = False

    def closed(problem: str) -> Iterator[_Group]:
        if export is not RIS and group.lines and group.tags.isdisjoint(tagging.starts):
            problem = f"a record in {export.name} must start with {tagging.starts[0]}"
        elif group.tags.isdisjoint(substance) and not group.problem:
            return
        group.problem = group.problem or problem
        yield group

    for line in _lines(export, source):
        is_open = bool(group.lines) and (export is not RIS or not group.tags.isdisjoint(substance))
        is_astray = export is not RIS and group.tags.isdisjoint(tagging.starts)
        is_start = line.tag in tagging.starts and (line.tag in group.tags or after_blank or is_astray)
        if (is_start and is_open) or (not is_open and not line.tag):
            yield from closed(cut_short)
            group = _Group()
        after_blank = not line.text
        is_aside = not group.lines and (export is not RIS or not line.tag) and re.match(tagging.between, line.text)
        if line.tag and line.tag == tagging.end:
            yield from closed("")
            group = _Group()
        elif line.text and (line.tag in tagging.starts or not is_aside) and group.size <= source.limit:
            group.lines.append(line)
            group.tags.add(line.tag)
            group.size += len(line.text) + 40  # a line takes that much memory at least
            if group.size > source.limit:
                group.problem = size_problem("the record", source.limit)
    yield from closed(cut_short)


def _record(export: Export, lines: list[_Line], place: str) -> dict[str, Any] | Broken:
    tagging = _tagging(export)
    items: dict[str, list[list[str]]] = {}
    tag = tagging.starts[0]
    for line in lines:
        tag = line.tag or tag
        if line.tag or tag in tagging.lists:
            items.setdefault(tag, []).append([])
        items[tag][-1].append(line.value)
    fields = {tag: [value for parts in values if (value := " ".join(parts).strip())] for tag, values in items.items()}
    if _run_together(export, fields):
        problem = f"{place}: two records run together, so a {tagging.starts[0]} line is missing"
        return Broken(problem, "\n".join(line.text for line in lines))
    notes = fields.get("N1", [])
    added = [phrase for note in notes if note.startswith(ADDED) for phrase in note.removeprefix(ADDED).split("; ")]

    record = RisRecord(TY="GEN") if export is RIS else {}
    for tag, values in fields.items():
        if tag in _tags(export, "keyphrases"):
            record[tag] = [keyword for keyword in _keywords(values) if keyword and keyword not in added]
        else:
            record[tag] = (" " if tag in _tags(export, "text") else "; ").join(values)
    if added:
        record[OURS] = added
    if isinstance(record, RisRecord):
        record.lines = [f"TY  - {record['TY']}", *(line.text for line in lines if line.tag != "TY")]
    return record


def _run_together(export: Export, fields: dict[str, list[str]]) -> bool:
    """RIS may give a title in two languages, and a year both alone and in a date."""
    titles, dates = (
        {value for tag in _tags(export, role)[: 2 if export is RIS else 1] for value in fields.get(tag, ())}
        for role in ("title", "year")
    )
    if export is RIS:
        return len(titles) > 1 and len({date.partition("/")[0] for date in dates}) > 1
    return len(titles) > 1 or len(dates) > 1


def _keywords(values: list[str]) -> Iterator[str]:
    """Some services put them all on one line. One comma may be a heading's own, as in "Diabetes, Type 2"."""
    is_one_line = len(values) == 1 and ";" not in values[0] and values[0].count(", ") > 1
    return (keyword.strip() for value in values for keyword in value.split(", " if is_one_line else ";"))


def _tags(export: Export, *roles: str) -> list[str]:
    return [tag.upper() for role in roles for tag in export.roles[role]]


def _tagging(export: Export) -> Tagging:
    assert export.tagging
    return export.tagging
