"""A tagged row as a RIS entry. One that came as RIS is copied as it was typed."""

from typing import Any

from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.tagged_text import ADDED, RisRecord
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.corpora.writers.references import author_names, new_phrases, other_columns

_TAGS = {"author": "AU", "journal": "T2", "doi": "DO", "volume": "VL", "url": "UR"}


def ris_entry(tagged: TaggedRow) -> str:
    """Our phrases follow the authors' keywords, and a note lists them. A column without a tag becomes a note."""
    record = tagged.row.record
    pairs = [] if isinstance(record, RisRecord) else _converted(tagged)
    if added := new_phrases(tagged):
        pairs += [("KW", phrase) for phrase in added]
        pairs.append(("N1", ADDED + "; ".join(added)))
    lines = [f"{tag}  - {text}" for tag, value in pairs if (text := " ".join(as_text(value).split()))]
    return "\n".join([*getattr(record, "lines", ()), *lines, "ER  - ", "", ""])


def _converted(tagged: TaggedRow) -> list[tuple[str, Any]]:
    document = tagged.row.document
    known, others = other_columns(tagged)
    pairs = [("TY", "JOUR"), ("ID", document.id), ("TI", document.title), ("AB", document.text), ("PY", tagged.year)]
    for name, text in known.items():
        pairs += [(_TAGS[name], part) for part in (author_names(text) if name == "author" else [text])]
    pairs += [("N1", f"{name}: {text}") for name, text in others.items()]
    return [*pairs, *(("KW", label) for label in document.labels)]
