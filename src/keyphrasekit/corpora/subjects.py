"""The subjects that indexers gave to records: in Annif's corpora, a column of labels or URIs, or PubMed's MeSH."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from keyphrasekit.corpora.columns import BY_US, SOURCE, column, export_of, our_column, plain
from keyphrasekit.corpora.documents import Row
from keyphrasekit.corpora.exports import PUBMED
from keyphrasekit.corpora.records import as_list, read_record
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import is_missing
from keyphrasekit.text.vocabulary import Vocabulary

_KEYS = ("subjects", "subject uris", "mesh terms", "mesh headings", "mh", "mesh", "subject headings", "subject", "uris")
_URIS = re.compile(r"\s*(?:<?[a-zA-Z][\w+.-]*:[^\s<>;|,]+>?[\s;|,]*)++")
LABEL_AND_URI = re.compile(r"(?P<label>.+) <(?P<uri>\w+:[^\s<>]+)>")
_SHOWN = 5
_MOST_COMMAS = 4  # in one heading


def read_subjects(rows: Sequence[Row], vocabulary: Vocabulary | None) -> tuple[list[list[str]], Counter[str]]:
    """Each row's subjects as URIs, or else as preferred labels, and the names that the vocabulary lacks.

    Without a vocabulary, names are taken as they are.
    """
    unknown: Counter[str] = Counter()
    subjects = []
    for row, keys in zip(rows, _subject_keys(rows), strict=True):
        found: list[str] = []
        for names in (own for key in keys for own in _names(row.record[key], vocabulary, row.place)):
            places = (vocabulary.resolve(name) for name in names) if vocabulary else ()
            place = next((place for place in places if place is not None), None)
            if vocabulary is None:
                found.append(names[0])
            elif place is None:
                unknown[names[-1]] += 1
            else:
                found.append(vocabulary.entries[place].uri or vocabulary.entries[place].label)
        subjects.append(list(dict.fromkeys(found)))
    return subjects, unknown


def _subject_keys(rows: Sequence[Row]) -> Iterator[list[str]]:
    """For each row: the key that the user named, or else one for subjects, or else that of the keywords."""
    named = rows[0].fields.get("keyphrases") if rows else None
    if named and not any(named in row.record for row in rows):
        column(rows[0].record, "keyphrases", rows[0].fields, rows[0].place)  # says which keys there are
    for row in rows:
        spelled = {plain(key): key for key in row.record}
        key = named or next((spelled[key] for key in _KEYS if key in spelled), None)
        if not key and export_of(row.record) is not PUBMED:  # where a record without MeSH has only authors' keywords
            key = column(row.record, "keyphrases", {}, row.place)
        if key not in row.record or _is_filled_in(row, key):
            yield []
        else:  # a table's repeated columns are numbered
            yield [own for own in row.record if re.fullmatch(rf"{re.escape(key)}(?: \(column \d+\)|[ _.]\d+)?", own)]


def _is_filled_in(row: Row, key: str) -> bool:
    """Whether the cell is still as `--fill-missing` wrote it. A model must not learn from its own output."""
    if row.record.get(SOURCE) != BY_US:
        return False
    if not our_column(row.record):
        return key == column(row.record, "keyphrases", row.fields, row.place)
    return not read_record(row.record, row.place, 0, {**row.fields, "keyphrases": key}, ";").keyphrases


def unknown_note(unknown: Counter[str]) -> str:
    """One line on the subjects that are left out."""
    commonest = "; ".join(f"{name} ({count:,})" for name, count in unknown.most_common(_SHOWN))
    return f"subjects that the vocabulary lacks are left out, {len(unknown):,} in all: {commonest}"


def _names(value: Any, vocabulary: Vocabulary | None, place: str) -> list[list[str]]:
    """Each subject's names: its URI, its label, or both."""
    value = as_list(value)
    if value is None or value != value or (isinstance(value, str) and is_missing(value)):
        return []
    if isinstance(value, str):
        value = _split(value, vocabulary)
    subjects = []
    for item in value if isinstance(value, list) else [value]:
        names = [item.get("uri"), item.get("label")] if isinstance(item, dict) else [item]
        if not all(name is None or isinstance(name, (str, int)) for name in names):
            raise InputError(f"{place}: a subject must be a URI, a label, or an object with 'uri' or 'label'")
        subjects.append([text for name in names if name is not None and (text := str(name).strip())])
        if len(subjects[-1]) == 1 and (both := LABEL_AND_URI.fullmatch(subjects[-1][0])):
            subjects[-1] = [both["uri"], both["label"]]
    return list(filter(None, subjects))


def _split(cell: str, vocabulary: Vocabulary | None) -> list[str]:
    """Headings hold commas. So in a cell with no other separator, the longest known heading is taken each time."""
    if _URIS.fullmatch(cell):
        return re.findall(r"[^\s<>;|,]+", cell)
    parts = re.split(r"[;|\n]", cell)
    if len(parts) > 1 or not vocabulary:
        return parts
    pieces = cell.split(",")
    headings = []
    while pieces:
        sizes = range(min(len(pieces), _MOST_COMMAS + 1), 0, -1)
        size = next((n for n in sizes if vocabulary.resolve(",".join(pieces[:n])) is not None), 1)
        headings.append(",".join(pieces[:size]))
        del pieces[:size]
    # "Asthma, Occupational" must not pass for "Asthma", and one known heading does not show that the cell is a list.
    return headings if sum(vocabulary.resolve(heading) is not None for heading in headings) > 1 else parts
