"""The subjects that indexers gave to records: in Annif's corpora, a column of labels or URIs, or PubMed's MeSH."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from keyphrasekit.corpora.columns import BY_US, SOURCE, column, plain
from keyphrasekit.corpora.documents import Row
from keyphrasekit.corpora.records import as_list
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import is_missing
from keyphrasekit.text.vocabulary import Vocabulary

_KEYS = ("subjects", "subject uris", "mesh terms", "mesh headings", "mh", "mesh", "subject headings", "subject", "uris")
_URIS = re.compile(r"\s*(?:<?[a-zA-Z][\w+.-]*:[^\s<>;|,]+>?[\s;|,]*)++")
_SHOWN = 5


def subject_key(record: Mapping[str, Any], fields: Mapping[str, str], place: str) -> str | None:
    """The key that the user named, or else one for subjects, or else that of the keywords."""
    if "keyphrases" in fields:
        if fields["keyphrases"] not in record:
            return None
        return fields["keyphrases"]
    spelled = {plain(key): key for key in record}
    return next((spelled[key] for key in _KEYS if key in spelled), None) or column(record, "keyphrases", {}, place)


def read_subjects(rows: Sequence[Row], vocabulary: Vocabulary | None) -> tuple[list[list[str]], Counter[str]]:
    """Each row's subjects as URIs, or else as preferred labels, and the names that the vocabulary lacks.

    Without a vocabulary, names are taken as they are.
    """
    keys = [subject_key(row.record, row.fields, row.place) for row in rows]
    # A PubMed record that has not been indexed yet has only its authors' keywords, which are no subjects.
    has_own = any(key and plain(key) in _KEYS for key in keys)
    unknown: Counter[str] = Counter()
    subjects = []
    for row, key in zip(rows, keys, strict=True):
        is_indexed = key and (plain(key) in _KEYS or not has_own) and row.record.get(SOURCE) != BY_US
        found: list[str] = []
        for names in _names(row.record[key], vocabulary, row.place) if key and is_indexed else ():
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
    return list(filter(None, subjects))


def _split(cell: str, vocabulary: Vocabulary | None) -> list[str]:
    """Headings hold commas, so a comma separates them only where that gives known ones and nothing else does."""
    if _URIS.fullmatch(cell):
        return re.findall(r"[^\s<>;|,]+", cell)
    parts = re.split(r"[;|\n]", cell)
    if len(parts) == 1 and vocabulary and vocabulary.resolve(cell) is None:
        pieces = cell.split(",")
        return pieces if all(vocabulary.resolve(piece) is not None for piece in pieces) else parts
    return parts
