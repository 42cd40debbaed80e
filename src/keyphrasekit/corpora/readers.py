"""Read documents from text files, folders of them, JSON Lines and standard input."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from keyphrasekit.corpora.lines import STDIN, json_records, read_lines, source_name
from keyphrasekit.corpora.records import label_separator, read_record
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS, Document, check_length

_TEXT = (".txt", ".md", ".text", ".markdown")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
# Reading one of these as a single text would give a result that looks right and is not.
OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".bib", ".ris", ".nbib")


def read_documents(
    sources: Iterable[str | Path],
    fields: Mapping[str, str] | None = None,
    labelled: bool = False,
    max_chars: int = MAX_CHARS,
) -> Iterator[Document]:
    """Stream the documents of every source, in order.

    A text file is one document, whose id is its path. A record without an id gets its position in the input, from 0.
    """
    position = itertools.count()
    for source in list_files(sources):
        name = source_name(source)
        is_records, lines = _sniff(source)
        if is_records:
            records: Iterable[tuple[str, object]] = json_records(lines, name)
            separator = None
            if labelled:  # whoever asks for labels keeps the whole file anyway
                records = list(records)
                separator = label_separator(records, fields or {})
            for place, record in records:
                document = read_record(record, place, next(position), fields or {}, separator)
                check_length(document, place, max_chars)
                yield document
        else:
            number = next(position)
            document = Document(text="".join(lines), id=number if source == STDIN else name)
            check_length(document, name, max_chars)
            yield document


def list_files(sources: Iterable[str | Path]) -> list[str]:
    """The files behind the sources, with folders expanded. A missing one is refused before any is read."""
    files: list[str] = []
    for source in map(str, sources):
        path = Path(source)
        if source != STDIN and path.is_dir():
            visible = (p for p in path.rglob("*") if not any(x.startswith(".") for x in p.relative_to(path).parts))
            found = sorted(str(p) for p in visible if p.is_file() and _suffix(str(p)) in _TEXT + _JSON_LINES)
            if not found:
                raise InputError(f"{source} holds no .txt, .md or .jsonl file")
            files.extend(found)
        elif source != STDIN and not path.exists():
            raise InputError(f"{source}: no such file or folder")
        elif _suffix(source) in OTHER_FORMATS:
            raise InputError(f"{source}: {_suffix(source)} files are not read; give plain text or JSON Lines")
        else:
            files.append(source)
    return files


def _suffix(source: str) -> str:
    return Path(source.lower().removesuffix(".gz")).suffix


def _sniff(source: str) -> tuple[bool, Iterator[str]]:
    """Whether the source is JSON Lines, by its name or else by its first line, and all of its lines."""
    lines = read_lines(source)
    head: list[str] = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    looks_like_records = bool(head) and re.match(r'\s*\{\s*"', head[-1]) is not None
    return _suffix(source) in _JSON_LINES or looks_like_records, itertools.chain(head, lines)
