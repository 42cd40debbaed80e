"""What the RIS and BibTeX writers share."""

import re
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import column, plain, with_readable_keys
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.readers.tagged_text import RisRecord
from keyphrasekit.corpora.records import doi_of, our_phrases
from keyphrasekit.corpora.writers.authors import author_names
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.text.keys import product_key

# What reference managers have a field for, and its usual column names.
_KNOWN = {
    "author": "author full names|authors|author|author names|authors primary|author/s|author(s)|authorships"
    "|authorships.author.display name",
    "journal": "source title|publication title|journal|booktitle|container title|periodical full|journal/book"
    "|primary location.source.display name",
    "doi": "doi|item doi",
    "volume": "volume|journal volume",
    "number": "issue|journal issue|number",
    "pages": "pages|page",
    "first page": "start page|page start",
    "last page": "end page|page end",
    "publisher": "publisher",
    "url": "url|link",
}
_TYPE_COLUMNS = (
    "document type|item type|reference type|content type|type|entrytype|publication type|document identifier"
)


class Kind(NamedTuple):
    """A kind of work: what services call it, and its names in RIS and BibTeX."""

    pattern: str
    ris: str
    bibtex: str


_ARTICLE = Kind("article|book review|^jour$|^j$", "JOUR", "article")
_KINDS = (
    Kind("^(?:conf|cpaper)|^(?:in)?proceedings|paper-conference|ieee conferences|^congress", "CONF", "inproceedings"),
    Kind("chap|book,? ?section|incollection|inbook", "CHAP", "incollection"),
    _ARTICLE,
    Kind("thes|dissertation", "THES", "phdthesis"),
    Kind("^(?:edited[ -]|e-?)?book|monograph", "BOOK", "book"),
    Kind("^(?:tech)?report|^rprt", "RPRT", "techreport"),
)


class Reference(NamedTuple):
    """A row from another format. `known` holds fields by their BibTeX names, and `others` the remaining columns."""

    kind: Kind
    authors: list[str]
    abstract: str
    known: dict[str, str]
    others: dict[str, str]

    @classmethod
    def of(cls, tagged: TaggedRow) -> "Reference":
        """Sort a row's columns. An abstract such as `NA` stays as typed."""
        row = tagged.row
        record = with_readable_keys(row.record, row.fields)
        fields = {role: key for role, key in row.fields.items() if key in record}
        keys = {role: column(record, role, fields, row.place) for role in ("id", "title", "text", "keyphrases", "year")}
        spelled = {plain(name): name for name, value in record.items() if as_text(value).strip()}
        found = {field: _first(spelled, names) for field, names in _KNOWN.items()}
        values: dict[str, Any] = {field: record[name] for field, name in found.items() if name}
        if as_text(record.get(keys["year"] or "")) != str(tagged.year):
            del keys["year"]  # a whole date says more than the year
        used = {*keys.values(), *found.values()}

        authors = author_names(values.pop("author", ""))
        known = {field: as_text(value) for field, value in values.items()}
        known.setdefault("doi", doi_of(record))
        pages = [known.pop(name, "") for name in ("first page", "last page")]
        known["pages"] = known.get("pages") or "-".join(filter(None, pages))
        stated = as_text(record.get(_first(spelled, _TYPE_COLUMNS) or "")).lower()
        return cls(
            kind=next((kind for kind in _KINDS if re.search(kind.pattern, stated)), _ARTICLE),
            authors=authors,
            abstract=row.document.text or as_text(record.get(keys["text"] or "")),
            known=known,
            others={name: as_text(record[name]) for name in spelled.values() if name not in used},
        )


class Additions(NamedTuple):
    """Those of our phrases that an entry does not have yet: all, those in the text, and the suggestions."""

    phrases: list[str]
    present: list[str]
    suggested: list[str]
    subjects: list[str]  # each phrase from a thesaurus with its URI, whether it is new or not

    @classmethod
    def of(cls, tagged: TaggedRow) -> "Additions":
        """Only those in the text become keywords, since a reference manager cannot mark a keyword as a guess."""
        row = tagged.row
        earlier = our_phrases(row.record, row.place) if isinstance(row.record, (RisRecord, BibRecord)) else []
        taken = set(map(product_key, [*row.document.labels, *earlier]))
        new = {p["keyphrase"]: p["present"] for p in tagged.found or () if product_key(p["keyphrase"]) not in taken}
        subjects = [f"{phrase['keyphrase']} <{phrase['uri']}>" for phrase in tagged.found or () if "uri" in phrase]
        return cls(list(new), [own for own in new if new[own]], [own for own in new if not new[own]], subjects)


def _first(spelled: dict[str, str], names: str) -> str | None:
    return next((spelled[name] for name in names.split("|") if name in spelled), None)
