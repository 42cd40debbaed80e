"""Read documents from text files, folders, JSON Lines, tables, benchmark layouts and standard input."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from keyphrasekit.corpora import layouts
from keyphrasekit.corpora.lines import STDIN, json_records, read_lines, source_name, suffix, visible_files
from keyphrasekit.corpora.records import label_separator, read_record
from keyphrasekit.corpora.tables import TABLES, read_table
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS, Document, check_length

_TEXT = (".txt", ".md", ".text", ".markdown")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
# Reading one of these as a single text would give a result that looks right and is not.
OTHER_FORMATS = (".xls", ".bib", ".ris", ".nbib")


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
        found = read_records(source, fields or {})
        if isinstance(found, str):
            number = next(position)
            document = Document(text=found, id=number if source == STDIN else source)
            check_length(document, source_name(source), max_chars)
            yield document
            continue
        records: Iterable[tuple[str, Any]] = ((place, layouts.usual_keys(record)) for place, record in found)
        separator = None
        if labelled:  # whoever asks for labels keeps the whole file anyway
            records = list(records)
            separator = label_separator(records, fields or {})
        for place, record in records:
            document = read_record(record, place, next(position), fields or {}, separator)
            check_length(document, place, max_chars)
            yield document


def read_records(source: str, fields: Mapping[str, str]) -> Iterator[tuple[str, Any]] | str:
    """One source's records with their places, by its name or else by its first line. A plain text gives itself."""
    if suffix(source) in TABLES:
        return read_table(source, fields)
    if layouts.is_key_folder(source):
        return layouts.key_folder_records(source)
    rest, head = read_lines(source), [""]
    for line in rest:
        head.append(line)
        if line.strip():
            break
    lines, first = itertools.chain(head[1:], rest), head[-1]
    is_json = suffix(source) in _JSON_LINES or re.match(r'\s*\{\s*"', first) is not None
    if layouts.partner(source) or (layouts.partner_names(source) and not is_json and "<eos>" in first):
        return layouts.paired_records(source, lines, is_json)
    if is_json:
        return json_records(lines, source_name(source))
    if re.match(r"FN (Clarivate|Thomson|ISI)|PT\t|TY  - |PMID- ", first):
        raise InputError(f"{source_name(source)} is a bibliographic export, which is not read; export CSV or xlsx")
    return layouts.trec_records(source_name(source), lines) if first.strip() == "<DOC>" else "".join(lines)


def list_files(sources: Iterable[str | Path]) -> list[str]:
    """The files behind the sources, with folders expanded. A missing one is refused before any is read."""
    files: list[str] = []
    for source in map(str, sources):
        path = Path(source)
        if (path / ".keyphrasekit.json").is_file():
            example = next(path.rglob("*.parquet"), "")
            raise InputError(f"{source} is a data set with splits; name one of its files, such as {example}")
        if source != STDIN and path.is_dir() and not layouts.is_key_folder(source):
            found = [str(path / name) for name in visible_files(path) if suffix(name) in _TEXT + _JSON_LINES]
            if not found:
                raise InputError(f"{source} holds no .txt, .md or .jsonl file")
            files.extend(found)
        elif source != STDIN and not path.exists():
            raise InputError(f"{source}: no such file or folder")
        elif suffix(source) in OTHER_FORMATS:
            raise InputError(f"{source}: {suffix(source)} files are not read; give text, JSON Lines, CSV or xlsx")
        else:
            files.append(source)
    labels = set(map(layouts.partner, files))  # they are read with their texts
    return [file for file in files if file not in labels]
