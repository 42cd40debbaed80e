"""A tagged row as a RIS entry. One that came as RIS is copied as it was typed."""

import re
from typing import Any

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.tagged_text import ADDED, RisRecord
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.corpora.writers.references import Additions, Reference

_SUGGESTED = "Suggested by keyphrasekit, and not in the text: "
_SUBJECTS = "Subjects from keyphrasekit: "
_TAGS = {"journal": "T2", "doi": "DO", "volume": "VL", "number": "IS", "publisher": "PB", "url": "UR"}


def ris_entry(tagged: TaggedRow) -> str:
    """Our phrases follow the authors' keywords, and notes list them. A column without a tag becomes a note."""
    record = tagged.row.record
    pairs = [] if isinstance(record, RisRecord) else _converted(tagged)
    added = Additions.of(tagged)
    pairs += [("KW", phrase) for phrase in added.present]
    notes = {ADDED: added.phrases, _SUGGESTED: added.suggested, _SUBJECTS: added.subjects}
    pairs += [("N1", start + "; ".join(phrases)) for start, phrases in notes.items() if phrases]
    lines = [f"{tag}  - {text}" for tag, value in pairs if (text := " ".join(as_text(value).split()))]
    return "\n".join([*getattr(record, "lines", ()), *lines, "ER  - ", "", ""])


def _converted(tagged: TaggedRow) -> list[tuple[str, Any]]:
    document = tagged.row.document
    reference = Reference.of(tagged)
    pairs: list[tuple[str, Any]] = [("TY", reference.kind.ris), ("ID", document.id), ("TI", document.title)]
    pairs += [("AU", name) for name in reference.authors]
    pairs += [("AB", reference.abstract), ("PY", tagged.year)]
    pairs += [(tag, reference.known.get(name)) for name, tag in _TAGS.items()]
    pairs += zip(("SP", "EP"), re.split(r"\s*[-–]+\s*", reference.known["pages"], maxsplit=1), strict=False)
    pairs += [("N1", f"{name}: {text}") for name, text in reference.others.items()]
    return [*pairs, *(("KW", label) for label in document.labels)]
