"""A tagged row as a BibTeX entry. One that came as BibTeX is copied as it was typed."""

import re

from keyphrasekit.corpora.columns import OURS, SUGGESTED, URIS
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.corpora.writers.references import Additions, Reference

_RESERVED = (
    "id",
    "entrytype",
    "source",
    "author_keywords",
    "keyword",
    "article_title",
    "document_title",
    "author",
    "keywords",
    "type",
    OURS,
    SUGGESTED,
    URIS,
)
_LATEX = {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
          "^": r"\textasciicircum{}", **{sign: f"\\{sign}" for sign in "%&#$_"}}  # fmt: skip


def bibtex_entry(tagged: TaggedRow) -> str:
    """Our phrases follow the authors' in `keywords`, and fields of their own list them."""
    row = tagged.row
    record = row.record if isinstance(row.record, BibRecord) else _converted(tagged)
    fields = list(record.fields)
    added = Additions.of(tagged)
    if added.present:
        _add_keywords(fields, record, row.document.labels, added.present)
    for name, phrases in {OURS: added.phrases, SUGGESTED: added.suggested, URIS: added.subjects}.items():
        if phrases:
            _extend(fields, name, list(map(_latex, phrases)), "; ")
    body = "".join(f"  {name} = {value},\n" for name, value in fields)
    return f"{record.before}@{record['ENTRYTYPE']}{{{record['ID'] or _key(tagged)},\n{body}}}\n\n{record.after}"


def _converted(tagged: TaggedRow) -> BibRecord:
    document = tagged.row.document
    reference = Reference.of(tagged)
    texts = {"title": document.title, "abstract": reference.abstract, "year": as_text(tagged.year), **reference.known}
    if reference.kind.bibtex.startswith("in"):
        texts["booktitle"] = texts.pop("journal", "")
    if any("," in label for label in document.labels):  # which `keywords` would cut in two for some programs
        texts["author_keywords"] = "; ".join(document.labels)
    for name, text in reference.others.items():
        name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "column"
        while name in (*_RESERVED, *texts) or name[0].isdigit():
            name = f"other_{name}"
        texts[name] = text
    escaped = {name: _link(text) if name in ("url", "doi") else _latex(text) for name, text in texts.items()}
    escaped["author"] = " and ".join(
        _latex(name) if "," in name else f"{{{_latex(name)}}}" for name in reference.authors
    )
    escaped["keywords"] = ", ".join(map(_keyword, document.labels))
    record = BibRecord(ENTRYTYPE=reference.kind.bibtex, ID=_key(tagged), keywords=", ".join(document.labels))
    # Without a `keywords` field, even an empty one, index terms would be read back as the authors'.
    record.fields = [(name, f"{{{text}}}") for name, text in escaped.items() if text or name == "keywords"]
    return record


def _add_keywords(fields: list[tuple[str, str]], record: BibRecord, labels: list[str], ours: list[str]) -> None:
    """Zotero reads only `keywords`, so the authors' go there too. biblatex and JabRef split it only at commas."""
    there = record.get("keywords", "")
    joint = "; " if ";" in there and "," in there else ", "
    for n, (name, typed) in enumerate(fields):
        if name.lower() == "keywords" and joint == ", " and "&" not in typed and "\\;" not in typed:
            fields[n] = (name, typed.replace(";", ","))
        elif name.lower() == "keywords" and ";" in there:
            joint = "; "
    missing = [label for label in labels if label.lower() not in there.lower()]
    _extend(fields, "keywords", list(map(_keyword, missing + ours)), joint)


def _key(tagged: TaggedRow) -> str:
    key = re.sub(r"[^\w:./+-]", "_", str(tagged.row.document.id))
    return f"{key}_{tagged.repeats + 1}" if tagged.repeats else key


def _keyword(phrase: str) -> str:
    return f"{{{_latex(phrase)}}}" if "," in phrase else _latex(phrase)


def _extend(fields: list[tuple[str, str]], name: str, phrases: list[str], joint: str) -> None:
    text = joint.join(phrases)
    for n, (spelled, typed) in enumerate(fields):
        if spelled.lower() == name:
            if typed.endswith(("}", '"')):
                fields[n] = (spelled, typed[:-1] + (joint if typed[1:-1].strip() else "") + text + typed[-1])
            else:  # a macro
                fields[n] = (spelled, f"{typed} # {{{joint}{text}}}")
            return
    fields.append((name, f"{{{text}}}"))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in " ".join(text.split()))


def _link(text: str) -> str:
    """A link is read as it stands, so only what would end the field is changed."""
    return re.sub(r"[{}\\]", lambda found: f"%{ord(found[0]):02X}", " ".join(text.split()))
