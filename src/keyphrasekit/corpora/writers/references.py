"""What the RIS and BibTeX writers share."""

import re

from keyphrasekit.corpora.columns import column
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.readers.tagged_text import RisRecord
from keyphrasekit.corpora.records import our_phrases
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.text.keys import product_key

# What reference managers have a field for, and its usual column names.
_KNOWN = {
    "author": ("authors", "author", "author names", "fau", "af", "au", "a1"),
    "journal": ("source title", "publication title", "journal", "so", "jt", "jf", "t2"),
    "doi": ("doi", "di", "do"),
    "volume": ("volume", "vl", "vi"),
    "url": ("url", "link", "ur"),
}


def new_phrases(tagged: TaggedRow) -> list[str]:
    """Those of our phrases that the entry does not have yet."""
    row = tagged.row
    earlier = our_phrases(row.record, row.place) if isinstance(row.record, (RisRecord, BibRecord)) else []
    taken = set(map(product_key, [*row.document.labels, *earlier]))
    return [phrase["keyphrase"] for phrase in tagged.found or () if product_key(phrase["keyphrase"]) not in taken]


def other_columns(tagged: TaggedRow) -> tuple[dict[str, str], dict[str, str]]:
    """The texts of the columns that have a field of their own, by its BibTeX name, and those of the rest."""
    row = tagged.row
    used = {column(row.record, role, row.fields, row.place) for role in ("id", "title", "text", "keyphrases")}
    rest = {name: as_text(value) for name, value in row.record.items() if name not in used and as_text(value).strip()}
    year_column = column(row.record, "year", row.fields, row.place)
    if year_column and rest.get(year_column) == str(tagged.year):
        del rest[year_column]
    spelled = {name.strip().lower(): name for name in rest}
    known = {}
    for field, names in _KNOWN.items():
        if name := next((spelled[name] for name in names if name in spelled), None):
            known[field] = rest.pop(name)
    return known, rest


def author_names(text: str) -> list[str]:
    """Authors stand between semicolons, between `and`s, or as in Scopus's "Kalé L., Skeel R.D."."""
    names = re.split(";" if ";" in text else r" and |(?<=\.), (?=[^,]{2,40} [A-Z])", text)
    return [name.strip() for name in names if name.strip()]
