"""Tell a file's format, by its name or else by how it starts, and give its records."""

import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack

from keyphrasekit.corpora.columns import header_rank
from keyphrasekit.corpora.limits import record_limit, size_problem
from keyphrasekit.corpora.lines import (
    FENCE,
    STDIN,
    Records,
    can_reread,
    checked_lines,
    open_bytes,
    path_id,
    read_pieces,
    source_name,
    suffix,
    whole_lines,
)
from keyphrasekit.corpora.readers import layouts
from keyphrasekit.corpora.readers.bibtex import bibtex_records
from keyphrasekit.corpora.readers.delimited import delimited_records
from keyphrasekit.corpora.readers.json_files import json_lines, json_values
from keyphrasekit.corpora.readers.parquet import parquet_records
from keyphrasekit.corpora.readers.pdf import read_pdf
from keyphrasekit.corpora.readers.tagged_text import PUBMED, RIS, WOS, tagged_records
from keyphrasekit.corpora.readers.workbooks import workbook_records
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS

TEXTS = (".txt", ".md", ".text", ".markdown", ".pdf")
_JSON = (".jsonl", ".ndjson", ".json")
_EXPORTS = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".parquet", ".bib", ".bibtex", ".ris", ".nbib", ".ciw")
DATA = (*_JSON, *_EXPORTS, ".trec", ".src")
_BINARY = (".pdf", ".xlsx", ".xls", ".parquet")
_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".bib": "bibtex",
    ".bibtex": "bibtex",
    ".ris": "ris",
    ".nbib": "pubmed",
}
_BY_START = {
    "wos": r"FN (?:Clarivate|Thomson|ISI)|PT [A-Z]\s*$",
    "ris": r"TY  - ",
    "pubmed": r"PMID- ",
    "tsv": r"PT\t",
    "bibtex": r"\s*@[A-Za-z]+\s*\{\s*[^\s,{}]+\s*[,=]",
    "trec": r"\s*<DOC>\s*$",
}
_DIALECTS = {"ris": RIS, "wos": WOS, "pubmed": PUBMED}


class PlainText(dict[str, str]):
    """A whole file as one record. The options that name columns do not apply to it."""


def read_records(source: str, fields: Mapping[str, str], max_chars: int = MAX_CHARS) -> Records:
    """One source's records with their places. A text or a PDF is one record, whose id is its path."""
    if layouts.is_key_folder(source):
        yield from layouts.key_folder_records(source)
    elif suffix(source) in _BINARY:
        yield from _binary_records(source, fields, max_chars)
    else:
        yield from _text_records(source, fields, max_chars)


def _binary_records(source: str, fields: Mapping[str, str], max_chars: int) -> Records:
    with ExitStack() as stack:
        try:
            stream = open_bytes(source, stack)
            if not stream.seekable():
                stream = io.BytesIO(stream.read())
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read {source}: {getattr(error, 'strerror', None) or error}") from None
        if suffix(source) == ".pdf":
            yield source, PlainText(id=path_id(source), **read_pdf(source, stream, max_chars))
        elif suffix(source) == ".parquet":
            yield from parquet_records(source, stream)
        else:
            yield from workbook_records(source, stream, fields)


def _text_records(source: str, fields: Mapping[str, str], max_chars: int) -> Records:
    name = source_name(source)
    limit = record_limit(max_chars)
    rest = read_pieces(source)
    head: list[str] = []
    for piece in rest:
        head.append(piece)
        if (piece.strip() and not (suffix(source) not in TEXTS and FENCE.fullmatch(piece))) or len(head) > 1_000:
            break
    pieces = itertools.chain(head, rest)
    kind = _kind(source, head[-1] if head else "", fields)
    lines = whole_lines(pieces, name, limit)
    if layouts.partner(source) or (layouts.partner_names(source) and kind == "text" and head and "<eos>" in head[-1]):
        return layouts.paired_records(source, checked_lines(lines), kind == "lines")
    if kind in _DIALECTS:
        return tagged_records(lines, name, _DIALECTS[kind], limit)
    if kind in ("csv", "tsv"):
        again = whole_lines(read_pieces(source), name, limit) if can_reread(source) else None
        return delimited_records(lines, again, name, kind == "tsv", fields, limit)
    readers: dict[str, Callable[[], Records]] = {
        "lines": lambda: json_lines(lines, name),
        "values": lambda: json_values(pieces, name, limit),
        "bibtex": lambda: bibtex_records(lines, name, limit),
        "trec": lambda: layouts.trec_records(name, checked_lines(lines)),
        "text": lambda: iter([(name, _plain_text(source, pieces, max_chars))]),
    }
    return readers[kind]()


def _kind(source: str, first: str, fields: Mapping[str, str]) -> str:
    """Services name their exports .txt, and a pipe has no name, so the first line counts too."""
    start = first[:10_000]
    named = suffix(source)
    if named in TEXTS and re.match(r'\s*\{\s*"', start):
        return "lines"
    if named in (".md", ".markdown") or (named in TEXTS and start.strip() in ("{", "[")):
        return "text"
    if named in _JSON or (named not in _BY_SUFFIX and re.match(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*\{?\s*$|\{\s*$', start)):
        return "values" if re.match(r"\s*\[\s*(?:[{\]]|$)|\s*\{\s*$", start) else "lines"
    if named in (".csv", ".tsv"):
        return _BY_SUFFIX[named]
    if found := next((kind for kind, pattern in _BY_START.items() if re.match(pattern, start)), _BY_SUFFIX.get(named)):
        return found
    for mark in "\t,;":
        cells = [cell.strip().strip('"') for cell in start.split(mark)]
        is_prose = any(len(cell.split()) > 4 for cell in cells) or start.rstrip().endswith((".", "?", ":"))
        known_names = sum(bool(header_rank([cell], fields)) for cell in cells)
        if not is_prose and known_names > 1 and header_rank(cells, fields) == 2:
            return "tsv" if mark == "\t" else "csv"
    return "text"


def _plain_text(source: str, pieces: Iterator[str], max_chars: int) -> PlainText:
    held = []
    size = 0
    for piece in checked_lines(pieces):
        held.append(piece)
        if (size := size + len(piece)) > max_chars:
            raise InputError(size_problem(source_name(source), max_chars))
    return PlainText({} if source == STDIN else {"id": path_id(source)}, text="".join(held))
