"""A tagged row as a RIS or BibTeX entry. One that came in that format is copied as it was typed."""

from __future__ import annotations

import re
from typing import Any

from keyphrasekit.corpora.columns import OURS, column, keyword_column
from keyphrasekit.corpora.copies import Tagged, as_text
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.readers.tagged_text import ADDED, RisRecord
from keyphrasekit.corpora.records import our_phrases
from keyphrasekit.text.keys import product_key

# What reference managers have a field for: its usual column names, its RIS tag and its BibTeX name.
_KNOWN = (
    (("authors", "author", "author names", "fau", "af", "au", "a1"), "AU", "author"),
    (("source title", "publication title", "journal", "so", "jt", "jf", "t2"), "T2", "journal"),
    (("doi", "di", "do"), "DO", "doi"),
    (("volume", "vl", "vi"), "VL", "volume"),
    (("url", "link", "ur"), "UR", "url"),
)
_RESERVED = ("id", "entrytype", "source", "author_keywords", "keyword", "article_title", "document_title", OURS)
_LATEX = {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
          "^": r"\textasciicircum{}", **{sign: f"\\{sign}" for sign in "%&#$_"}}  # fmt: skip


def ris_entry(tagged: Tagged) -> str:
    """Our phrases follow the authors' keywords, and a note lists them. A column without a tag becomes a note."""
    record, document, added = tagged.row.record, tagged.row.document, _added(tagged)
    pairs: list[tuple[str, Any]] = []
    if not isinstance(record, RisRecord):
        known, others = _other_columns(tagged)
        pairs = [
            ("TY", "JOUR"),
            ("ID", document.id),
            ("TI", document.title),
            ("AB", document.text),
            ("PY", tagged.year),
        ]
        pairs += [(tag, part) for tag, _, text in known for part in (_names(text) if tag == "AU" else [text])]
        pairs += [*(("N1", f"{name}: {text}") for name, text in others), *(("KW", p) for p in document.labels)]
    pairs += [*(("KW", phrase) for phrase in added), ("N1", ADDED + "; ".join(added) if added else "")]
    lines = [f"{tag}  - {text}" for tag, value in pairs if (text := " ".join(as_text(value).split()))]
    return "\n".join([*getattr(record, "lines", ()), *lines, "ER  - ", "", ""])


def bibtex_entry(tagged: Tagged) -> str:
    """Our phrases follow the authors' keywords, and `predicted_keyphrases` lists them."""
    row, added = tagged.row, list(map(_latex, _added(tagged)))
    record, document = row.record, row.document
    if isinstance(record, BibRecord):
        kind, key, fields = record["ENTRYTYPE"], record["ID"], list(record.fields)
        name = column(record, "keyphrases", row.fields, row.place) or keyword_column(record)
        joint = ", " if row.separator == "," else "; "
    else:
        known, others = _other_columns(tagged)
        texts = [("title", document.title), ("abstract", document.text), ("year", as_text(tagged.year))]
        texts += [(name, " and ".join(_names(text)) if name == "author" else text) for _, name, text in known]
        texts += [("keywords", "; ".join(document.labels))]
        for name, text in others:
            name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "column"
            while name in (*_RESERVED, *dict(texts)) or name[0].isdigit():
                name = f"other_{name}"
            texts.append((name, text))
        kind, key, name, joint = "article", re.sub(r"[^\w:./+-]", "_", str(document.id)), "keywords", "; "
        fields = [(n, "{" + (_link(t) if n in ("url", "doi") else _latex(t)) + "}") for n, t in texts if t.strip()]
    if added:
        _extend(fields, name, joint.join(added), joint)
        _extend(fields, OURS, "; ".join(added), "; ")
    body = "".join(f"  {name} = {value},\n" for name, value in fields)
    return f"{getattr(record, 'before', '')}@{kind}{{{key},\n{body}}}\n\n{getattr(record, 'after', '')}"


def _added(tagged: Tagged) -> list[str]:
    """Those of our phrases that the entry does not have yet."""
    row = tagged.row
    earlier = our_phrases(row.record, row.place) if isinstance(row.record, (RisRecord, BibRecord)) else []
    taken = set(map(product_key, [*row.document.labels, *earlier]))
    return [phrase["keyphrase"] for phrase in tagged.found or () if product_key(phrase["keyphrase"]) not in taken]


def _extend(fields: list[tuple[str, str]], name: str, text: str, joint: str) -> None:
    n = next((n for n, (other, _) in enumerate(fields) if other.lower() == name), None)
    if n is None:
        fields.append((name, f"{{{text}}}"))
    elif (typed := fields[n][1]).endswith(("}", '"')):
        fields[n] = fields[n][0], typed[:-1] + joint * bool(typed[1:-1].strip()) + text + typed[-1]
    else:  # a macro
        fields[n] = fields[n][0], f"{typed} # {{{joint}{text}}}"


def _other_columns(tagged: Tagged) -> tuple[list[tuple[str, str, str]], list[tuple[str, str]]]:
    """The columns that have a field of their own, as its two names and their text, and the rest."""
    row = tagged.row
    used = {column(row.record, role, row.fields, row.place) for role in ("id", "title", "text", "keyphrases")}
    rest = {name: as_text(value) for name, value in row.record.items() if name not in used and as_text(value).strip()}
    spelled, known = {name.strip().lower(): name for name in rest}, []
    for names, tag, field in _KNOWN:
        if name := next((spelled[name] for name in names if name in spelled), None):
            known.append((tag, field, rest.pop(name)))
    return known, [
        (name, text)
        for name, text in rest.items()
        if not (text == str(tagged.year) and name == column(row.record, "year", row.fields, row.place))
    ]


def _names(text: str) -> list[str]:
    """Authors stand between semicolons, between `and`s, or as in Scopus's "Kalé L., Skeel R.D."."""
    return [
        name.strip()
        for name in re.split(";" if ";" in text else r" and |(?<=\.), (?=[^,]{2,40} [A-Z])", text)
        if name.strip()
    ]


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in " ".join(text.split()))


def _link(text: str) -> str:
    """A link is read as it stands, so only what would end the field is changed."""
    return re.sub(r"[{}\\]", lambda found: f"%{ord(found[0]):02X}", " ".join(text.split()))
