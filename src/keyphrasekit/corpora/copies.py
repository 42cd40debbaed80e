"""A tagged row as the records of an output: a copy with our phrases added, or one record for each phrase."""

from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import (
    BY_AUTHORS,
    BY_US,
    OURS,
    SOURCE,
    column,
    keyword_column,
    our_column,
    suggestion_column,
    uri_column,
    with_readable_keys,
)
from keyphrasekit.corpora.documents import Row
from keyphrasekit.corpora.records import year_of
from keyphrasekit.corpora.writers.cells import PhraseList
from keyphrasekit.text.document import Keyphrase, is_missing


class TaggedRow(NamedTuple):
    """A row with our phrases. `found` is None where `--fill-missing` (`filling`) keeps the authors' keywords."""

    row: Row
    found: list[Keyphrase] | None
    filling: bool
    repeats: int = 0  # of its id before it, counted where a format needs distinct ones

    @property
    def source(self) -> str:
        """Who chose the phrases."""
        return BY_AUTHORS if self.found is None else BY_US

    @property
    def keyphrases(self) -> list[Keyphrase]:
        """Ours, or else the authors' with their mentions and a score of 1."""
        if self.found is not None:
            return self.found
        from keyphrasekit.text.analysis import Analysis

        document = self.row.document
        found = zip(document.labels, map(Analysis(document).product.find, document.labels), strict=True)
        return [Keyphrase(keyphrase=label, score=1.0, present=bool(spans), spans=spans) for label, spans in found]

    @property
    def year(self) -> int | None:
        """When the document was published."""
        return year_of(self.row.record, self.row.fields, self.row.place)


def short_record(tagged: TaggedRow) -> dict[str, Any]:
    """The id and the phrases."""
    record = {"id": tagged.row.document.id, "keyphrases": tagged.keyphrases}
    return record | {SOURCE: tagged.source} if tagged.filling else record


def long_records(tagged: TaggedRow, below_cut: bool, uris: bool) -> list[dict[str, Any]]:
    """A record for each phrase, with `below_cut` and `uri` if asked. A document without phrases still has one."""
    document = tagged.row.document
    shared = {"id": str(document.id), "title": document.title, "year": tagged.year}
    phrases: list[Any] = tagged.keyphrases
    records = []
    for rank, phrase in enumerate(phrases or [{}], 1):
        record = shared | {"rank": rank if phrase else None}
        names = ("keyphrase", *(("uri", "notation") if uris else ()), "score", "present")
        record |= {name: phrase.get(name) for name in names}
        if below_cut:
            record["below_cut"] = phrase.get("below_cut", False)
        records.append(record | {SOURCE: tagged.source})
    return records


def copied_record(tagged: TaggedRow, readable: bool, uris: bool) -> dict[str, Any]:
    """Every column, and ours. With `readable`, an export's tags become names such as Title."""
    row = tagged.row
    found = tagged.found or []
    name = OURS
    record = dict(row.record)
    while name in record:
        name += "_2"
    if tagged.filling and record.get(SOURCE) in (BY_US, BY_AUTHORS):  # a second filling replaces the first
        name = our_column(record) or name
    if tagged.filling and tagged.found is not None:
        record |= _filled(row, [phrase["keyphrase"] for phrase in found if phrase["present"]])
    if readable:
        record = with_readable_keys(record, row.fields)
    record[name] = PhraseList(found)
    record[suggestion_column(name)] = [phrase["keyphrase"] for phrase in found if not phrase["present"]]
    if uris:
        record[uri_column(name)] = [phrase["uri"] for phrase in found if "uri" in phrase]
    return record | {SOURCE: tagged.source} if tagged.filling else record


def _filled(row: Row, phrases: list[str]) -> dict[str, Any]:
    """The authors' cell with those phrases. If there are none, a cell such as `NA` stays as typed."""
    key = column(row.record, "keyphrases", row.fields, row.place) or keyword_column(row.record)
    cell = row.record.get(key)
    if not phrases and isinstance(cell, str) and is_missing(cell):
        return {}
    joint = {"|": "|", "\n": "\n"}.get(row.separator or ";", f"{row.separator} ")
    return {key: phrases if isinstance(cell, list) else joint.join(phrases)}
