"""The table of formats, and how a source's is told: by what it holds, and only then by its name."""

import re
import zipfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple

from keyphrasekit.corpora.exports import EXPORTS
from keyphrasekit.corpora.lines import Records, reading_bytes, suffix
from keyphrasekit.corpora.readers import (
    arrow,
    bibtex,
    delimited,
    docx,
    endnote_xml,
    json_files,
    layouts,
    marc_xml,
    parquet,
    pdf,
    plain_text,
    pubmed_xml,
    services,
    workbooks,
)
from keyphrasekit.corpora.readers.jats import jats_records
from keyphrasekit.corpora.readers.tagged_text import tagged_records
from keyphrasekit.corpora.readers.xml_elements import root_name
from keyphrasekit.corpora.source import Reader, Source
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS

Sign = Callable[[Source], object]
_HEAD = 60  # lines
_MARKDOWN = (".md", ".markdown")
_EXPORT = "export RIS, CSV or BibTeX instead"
_SAVE = "save it as docx, PDF or plain text"


class Format(NamedTuple):
    """`sign` says whether a source's content is in this format. Failing all signs, one of the `suffixes` decides."""

    name: str
    read: Reader
    sign: Sign
    suffixes: tuple[str, ...] = ()


def _magic(*starts: bytes) -> Sign:
    return lambda source: source.magic.startswith(starts)


def _zip_with(pattern: str) -> Sign:
    def sign(source: Source) -> bool:
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            names = zipfile.ZipFile(source.binary()).namelist() if source.magic.startswith(b"PK\x03\x04") else ()
            return any(re.fullmatch(pattern, name) for name in names)
        return False

    return sign


def _starts(pattern: str) -> Sign:
    """A pattern that begins with `(?m)^` may match on any line."""
    find = re.search if pattern.startswith("(?m)^") else re.match
    return lambda source: suffix(source.path) not in _MARKDOWN and find(pattern, source.head(_HEAD))


def _root(*names: str) -> Sign:
    return lambda source: suffix(source.path) not in _MARKDOWN and root_name(source.head(_HEAD)) in names


def _is_other_xml(source: Source) -> object:
    """A text may start with a tag such as <p>, but not with a declaration, or with two tags of its own making."""
    own = r"<(?!(?:p|b|i|em|strong|div|span|ul|ol|h\d|script|jats:\w+|sec|abstract)\b)[\w:-]+(?:\s[^<>]*)?>"
    return _starts(rf"\s*(?:.{{0,9}}<\?xml|<!DOCTYPE|(?:[^<\n]{{0,60}}>)?{own}\s*<\w)")(source)


def _is_workbook(source: Source) -> bool:
    is_packed = source.magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    is_xls = source.magic.startswith(b"\xd0") and suffix(source.path) not in (".doc", ".ppt", ".msg")
    return is_packed and (is_xls or suffix(source.path) == ".xlsx" or bool(_zip_with(r"xl/workbook\.xml")(source)))


def _refused(what: str, advice: str, sign: Sign, suffixes: str = "") -> Format:
    def read(source: Source) -> Records:
        raise InputError(f"{source.name} is {what}, which is not read: {advice}")

    return Format("", read, sign, tuple(suffixes.split()))


def _never(source: Source) -> bool:
    return False


TEXT = Format("plain text", plain_text.text_records, _never, (".txt", ".text", *_MARKDOWN))
_PDF = Format("PDF", pdf.pdf_records, _magic(b"%PDF-"), (".pdf",))
_DOCX = Format("docx", docx.docx_records, _zip_with(docx.MAIN_PART), (".docx",))
# The first sign that holds decides. Those that look at bytes come before those that look at text.
FORMATS = (
    _PDF,
    _DOCX,
    Format("Parquet", parquet.parquet_records, _magic(b"PAR1"), (".parquet",)),
    Format("Arrow", arrow.arrow_records, _magic(arrow.MAGIC), (".arrow",)),
    Format("a workbook", workbooks.workbook_records, _is_workbook, (".xlsx", ".xls")),
    _refused(
        "an archive or an office file",
        f"unpack it, or {_SAVE}, or a table as xlsx",
        _magic(b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
        ".doc .odt .epub .xlsb .ods .ppt .pptx",
    ),
    Format("line pairs", layouts.paired_records, layouts.is_paired, (".src",)),
    Format("JSON", json_files.json_file_records, json_files.is_json, (".jsonl", ".ndjson", ".json")),
    _refused("RTF", _SAVE, _magic(b"{\\rtf"), ".rtf"),
    Format("TREC", layouts.trec_records, _starts(r"\s*<DOC>\s*\n"), (".trec",)),
    Format("PubMed XML", pubmed_xml.pubmed_records, _root(*pubmed_xml.ROOTS)),
    Format("JATS", jats_records, _root("article", "pmc-articleset", "articles")),
    Format("EndNote XML", endnote_xml.endnote_records, _root("xml")),
    Format("MARCXML", marc_xml.marc_records, _root("collection", "record")),
    _refused(
        "a web page",
        f"if a download failed, log in and {_EXPORT}; or else {_SAVE}",
        _starts(r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|table|meta)\b"),
        ".html .htm",
    ),
    _refused("XML of an unknown kind", _EXPORT, _is_other_xml),
    Format("Annif's TSV", layouts.annif_records, _starts(layouts.ANNIF_LINE)),
    Format("CSV", delimited.delimited_records, delimited.starts_with_header, (".csv", ".tsv", ".tab")),
    *(
        Format(export.name, partial(tagged_records, export), _starts(export.tagging.sign), export.tagging.suffixes)
        for export in EXPORTS
        if export.tagging
    ),
    Format("BibTeX", bibtex.bibtex_records, _starts(bibtex.SIGN), (".bib", ".bibtex")),
    Format("CSV", delimited.delimited_records, delimited.is_table),
    _refused("a database's report in plain text", _EXPORT, _starts(plain_text.REPORT)),
    _refused("MARC", f"export MARCXML, or {_EXPORT}", _starts(r"\d{5}[a-z]{3}[ a][ a]22\d{5}|=LDR  "), ".mrc .mrk"),
    _refused("XML of an unknown kind", _EXPORT, _never, ".xml .nxml .rdf"),
    TEXT,
)
TEXTS = (*TEXT.suffixes, *_PDF.suffixes, *_DOCX.suffixes)  # each file of these is one document
DATA = (*(name for own in FORMATS if own.name for name in own.suffixes if name not in TEXTS), ".xml", ".nxml")


def read_records(path: str, fields: Mapping[str, str], max_chars: int = MAX_CHARS) -> Records:
    """One source's records with their places. A text, a docx file or a PDF is one record, whose id is its path."""
    return source_records(Source(path, fields, max_chars))


def source_records(source: Source) -> Records:
    """`read_records`, which also leaves the format's name in the source."""
    if layouts.is_key_folder(source.path):
        source.format = "texts with key files"
        yield from layouts.key_folder_records(source.path)
        return
    with ExitStack() as stack, reading_bytes(source.name):
        source.open(stack)
        chosen = _format(source)
        source.format = chosen.name
        yield from services.unpacked(source, chosen.read(source))


def plain_text_advice(source: Source) -> str:
    """The way out for a file that is named as a text, but fails as the format that it looks like."""
    is_guessed = source.format != TEXT.name and suffix(source.path) in (".txt", ".text")
    return "; if it is one text, name it .md" if is_guessed else ""


def _format(source: Source) -> Format:
    named = (own for own in FORMATS if suffix(source.path) in own.suffixes)
    return next((own for own in FORMATS if own.sign(source)), None) or next(named, TEXT)
