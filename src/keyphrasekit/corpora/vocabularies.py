"""Read a vocabulary: SKOS, Annif's TSV or CSV, JSON, or a label on each line."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from keyphrasekit.corpora.columns import plain
from keyphrasekit.corpora.lines import checked_lines, read_pieces, suffix, whole_lines
from keyphrasekit.errors import InputError
from keyphrasekit.text.vocabulary import Entry, Vocabulary, of_dict

_XML = re.compile(r"\s*<(?:\?xml|!|(?:\w+:)?RDF\b)")
_TURTLE = re.compile(r"(?mi)^\s*(?:@?(?:prefix\s+\S*:|base)\s*<|<\S+>\s+<\S+>\s+\S.*\.\s*$)")
_IDS = ("uri", "id", "identifier", "concept")
_LABEL = re.compile(r"(?:pref(?:erred)? ?label|label|heading|term|name)(?: ([a-z]{2,3}))?")
_SYNONYMS = re.compile(r"(?:alt ?labels?|synonyms?)(?: ([a-z]{2,3}))?")
_HEAD = 20_000  # characters that show the format
_LONGEST_LINE = 2**31  # RDF/XML and JSON may be all on one


def read_vocabulary(file: str | Path) -> Vocabulary:
    """The format is told by the content. A file that has not changed is read once in a process."""
    if not Path(file).exists():
        raise InputError(f"the vocabulary {file}: no such file")
    state = Path(file).stat()
    return _read(str(file), str(Path(file).absolute()), state.st_size, state.st_mtime_ns)


@lru_cache(maxsize=4)
def _read(name: str, path: str, *state: int) -> Vocabulary:
    if suffix(name) in (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".zip", ".mrc", ".jsonld"):
        raise InputError(f"{name}: a vocabulary must be SKOS in Turtle or RDF/XML, CSV, TSV, or a label on each line")
    lines = list(checked_lines(whole_lines(read_pieces(name), name, _LONGEST_LINE)))
    head = "".join(line[:_HEAD] for line in lines[:200])
    if _XML.match(head) or _TURTLE.search(head) or suffix(name) in (".ttl", ".nt"):
        entries = _skos(name, lines, is_xml=bool(_XML.match(head)))
    elif re.match(r'\s*[{\[]\s*"', head):
        entries = _json(name, "".join(lines))
    else:
        entries = list(_table(name, lines))
    if not entries:
        raise InputError(f"{name} holds no entries")
    return Vocabulary(entries, Path(path) if Path(path).is_file() else None)


def _skos(name: str, lines: list[str], is_xml: bool) -> list[Entry]:
    from keyphrasekit.corpora.readers.skos import skos_entries

    content = "".join(lines)
    lines.clear()  # they may be hundreds of megabytes
    if not (entries := list(skos_entries(content, name, is_xml))):
        raise InputError(f"{name} holds no entries: no concept in it has a skos:prefLabel and is in use")
    return entries


def _json(name: str, text: str) -> list[Entry]:
    try:
        value = json.loads(text)
        if isinstance(value, dict) and not any(key.startswith("@") for key in value):
            return list(of_dict(value).entries)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: {error}") from None
    if isinstance(value, list) and all(isinstance(label, str) for label in value):
        return list(map(Entry, value))
    raise InputError(f"{name}: JSON must map ids to labels, or list labels. Save JSON-LD as Turtle")


def _table(name: str, lines: Sequence[str]) -> Iterator[Entry]:
    filled = [line for line in lines if line.strip()]
    first = filled[0] if filled else ""
    for delimiter in "\t,;":
        header = [plain(cell) for cell in next(csv.reader([first], delimiter=delimiter), ())]
        if set(header) & set(_IDS) and any(map(_LABEL.fullmatch, header)):
            return _merged(_with_header(name, lines, delimiter))
    if "\t" in first.strip():
        return _merged(_without_header(name, lines))
    if suffix(name) == ".csv":
        rows = list(csv.reader(filled, delimiter=";" if ";" in first else ","))
        if all(len(row) > 1 for row in rows) and not re.search(r"\w, \w", first):
            raise InputError(f"{name}, line 1: a table needs the columns uri and label, or label_en and the like")
        filled = [row[0] if len(row) == 1 else line for row, line in zip(rows, filled, strict=False)]
    return (Entry(line.strip()) for line in filled)


def _without_header(name: str, lines: Sequence[str]) -> Iterator[Entry]:
    """Annif's TSV: the URI, the label, and perhaps a notation."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            uri, label, notation, *_ = (*(_unquoted(cell.strip()) for cell in line.split("\t")), "", "")
            if not (uri and label) or " " in uri:
                raise InputError(f"{name}, line {number}: expected a URI or an id, a tab, and a label")
            yield Entry.of(uri.strip("<>"), [(label, "")], notation=notation or None)


def _unquoted(cell: str) -> str:
    """A spreadsheet may put quotes round a label with a comma."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _with_header(name: str, lines: Sequence[str], delimiter: str) -> Iterator[Entry]:
    """Annif's CSV, and tables like it. A cell of synonyms has `|` or `;` between them."""
    reader = csv.reader(lines, delimiter=delimiter)
    rows = (row for row in reader if any(map(str.strip, row)))
    try:
        header = list(map(plain, next(rows)))
        for row in rows:
            cells = {key: cell.strip() for key, cell in zip(header, row, strict=False) if cell.strip()}
            uri = next((cells[key] for key in _IDS if key in cells), "").strip("<>")
            preferred = [(cell, found[1] or "") for key, cell in cells.items() if (found := _LABEL.fullmatch(key))]
            if not (uri and preferred) or any(map(str.strip, row[len(header) :])):
                raise InputError(f"{name}, line {reader.line_num}: expected an id and a label, in {len(header)} cells")
            lists = ((cell, found[1] or "") for key, cell in cells.items() if (found := _SYNONYMS.fullmatch(key)))
            synonyms = [(own.strip(), code) for cell, code in lists for own in re.split("[|;]", cell) if own.strip()]
            broader = tuple(own.strip("<>") for own in re.split(r"[|;\s]+", cells.get("broader", "")) if own)
            yield Entry.of(uri, preferred, synonyms, notation=cells.get("notation"), broader=broader)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}") from None


def _merged(entries: Iterator[Entry]) -> Iterator[Entry]:
    """A second line for a URI gives it a synonym."""
    by_uri: dict[str | None, Entry] = {}
    for entry in entries:
        first = by_uri.setdefault(entry.uri, entry)
        if first is not entry:
            by_uri[entry.uri] = first._replace(synonyms=(*first.synonyms, *entry.preferred, *entry.synonyms))
    return iter(by_uri.values())
