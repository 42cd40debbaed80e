"""A tagged row as a BibTeX entry. One that came as BibTeX is copied as it was typed."""

import re

from keyphrasekit.corpora.columns import OURS, column, keyword_column
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.readers.bibtex import BibRecord
from keyphrasekit.corpora.writers.cells import as_text
from keyphrasekit.corpora.writers.references import author_names, new_phrases, other_columns

_RESERVED = ("id", "entrytype", "source", "author_keywords", "keyword", "article_title", "document_title", OURS)
_LATEX = {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
          "^": r"\textasciicircum{}", **{sign: f"\\{sign}" for sign in "%&#$_"}}  # fmt: skip


def bibtex_entry(tagged: TaggedRow) -> str:
    """Our phrases follow the authors' keywords, and `predicted_keyphrases` lists them."""
    row = tagged.row
    record = row.record if isinstance(row.record, BibRecord) else _converted(tagged)
    fields = list(record.fields)
    if added := list(map(_latex, new_phrases(tagged))):
        name = "keywords"
        joint = "; "
        if record is row.record:
            name = column(record, "keyphrases", row.fields, row.place) or keyword_column(record)
            joint = ", " if row.separator == "," else joint
        _extend(fields, name, added, joint)
        _extend(fields, OURS, added, "; ")
    body = "".join(f"  {name} = {value},\n" for name, value in fields)
    return f"{record.before}@{record['ENTRYTYPE']}{{{record['ID']},\n{body}}}\n\n{record.after}"


def _converted(tagged: TaggedRow) -> BibRecord:
    document = tagged.row.document
    known, others = other_columns(tagged)
    texts = {"title": document.title, "abstract": document.text, "year": as_text(tagged.year), **known}
    texts["keywords"] = "; ".join(document.labels)
    if "author" in texts:
        texts["author"] = " and ".join(author_names(texts["author"]))
    for name, text in others.items():
        name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_") or "column"
        while name in (*_RESERVED, *texts) or name[0].isdigit():
            name = f"other_{name}"
        texts[name] = text
    record = BibRecord(ENTRYTYPE="article", ID=re.sub(r"[^\w:./+-]", "_", str(document.id)))
    escaped = {name: _link(text) if name in ("url", "doi") else _latex(text) for name, text in texts.items()}
    # Without a `keywords` field, even an empty one, index terms would be read back as the authors'.
    record.fields = [(name, f"{{{text}}}") for name, text in escaped.items() if text or name == "keywords"]
    return record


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
