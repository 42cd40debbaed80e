"""Read a vocabulary: SKOS, Annif's TSV or CSV, JSON, or a label on each line."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from keyphrasekit.corpora.columns import plain
from keyphrasekit.corpora.lines import STDIN, checked_lines, read_pieces, suffix, whole_lines
from keyphrasekit.errors import InputError
from keyphrasekit.text.vocabulary import Entry, Vocabulary, of_dict

_XML = re.compile(r"\s*<(?:\?xml|!|[\w:]+\s[^>]*xmlns)")
_TURTLE = re.compile(r"(?mi)^\s*(?:@?(?:prefix\s+\S*:|base)\s*<|<\S+>\s+<\S+>\s+\S.*\.\s*$)")
_IDS = ("uri", "id", "identifier", "concept")
_LANGUAGE = r"(?: (?!id$)([a-z]{2})(?: [a-z]{2,4})?)?"
_LABEL = re.compile(rf"(?:pref(?:erred)? ?label|label|heading|term|name){_LANGUAGE}")
_SYNONYMS = re.compile(rf"(?:alt ?labels?|synonyms?){_LANGUAGE}")
_ID = re.compile(r"<\S+>|\w+:\S+|\S*\d\S*")
_CELLS = re.compile(r'(?:"[^"]*"|[^",;]*)[,;](?! )')
_NO_LABEL = re.compile(r"://|^[<\[{]|^\w+: ")  # a URI, markup or a field
_PREAMBLE = 10  # lines that may come before a header
_HEAD = 20_000  # characters that show the format
_LONGEST_LINE = 2**31  # RDF/XML and JSON may be all on one


def read_vocabulary(file: str | Path) -> Vocabulary:
    """The format is told by the content. A file that has not changed is read once in a process."""
    if str(file) == STDIN:
        return _read(STDIN, STDIN)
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
    elif re.match(r'\s*(?:[{\[]\s*"|\[\s*\{)', head):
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
        if isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), list):
            value = inner if next(iter(value)).isalpha() else value  # as in {"terms": [...]}
        if isinstance(value, dict) and not any(key.startswith("@") for key in value):
            return list(of_dict(value).entries)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: {error}") from None
    if isinstance(value, list) and all(isinstance(label, str) for label in value):
        return list(map(Entry, value))
    if isinstance(value, list) and all(isinstance(own, dict) and "@id" not in own for own in value):
        rows = ((f"item {n}", {plain(key): _cell(cell) for key, cell in own.items()}) for n, own in enumerate(value, 1))
        return list(_merged(_of_rows(name, rows)))
    raise InputError(f"{name}: JSON must map ids to labels, or list labels or objects. Save JSON-LD as Turtle")


def _cell(value: object) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _table(name: str, lines: Sequence[str]) -> Iterator[Entry]:
    for start, line in enumerate(lines[:_PREAMBLE]):
        for delimiter in "\t,;":
            header = [plain(cell) for cell in next(csv.reader([line[:_HEAD]], delimiter=delimiter), ())]
            if set(header) & set(_IDS) and any(map(_LABEL.fullmatch, header)):
                return _merged(_of_rows(name, _rows(name, lines, start, delimiter)))
    filled = [line.strip() for line in lines if line.strip()]
    sample = filled[:100]
    if _most("\t" in line for line in sample):
        return _merged(_without_header(name, lines))
    has_cells = suffix(name) == ".csv" and _most(_CELLS.match(line) for line in sample)
    if has_cells or _most(map(_NO_LABEL.search, sample)):
        raise InputError(f"{name} is no list of labels, and a table needs the columns uri and label, or label_en")
    return (Entry(_unquoted(line) if suffix(name) == ".csv" else line) for line in filled)


def _most(values: Iterable[object]) -> bool:
    truths = list(map(bool, values))
    return 2 * sum(truths) > len(truths)


def _without_header(name: str, lines: Sequence[str]) -> Iterator[Entry]:
    """Annif's TSV: the URI, the label, and perhaps a notation. A URI without a label is a deprecated subject."""
    for number, line in enumerate(lines, 1):
        uri, label, notation, *_ = (*(_unquoted(cell.strip()) for cell in line.split("\t")), "", "")
        if line.strip() and not _ID.fullmatch(uri):
            raise InputError(
                f"{name}, line {number}: expected a URI, a tab and a label, or a header with uri and label"
            )
        if label:
            yield Entry.of(uri.strip("<>"), [(label, "")], notation=notation or None)


def _unquoted(cell: str) -> str:
    """A spreadsheet may put quotes round a label with a comma."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _rows(name: str, lines: Sequence[str], start: int, delimiter: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows under the header, which is at `start`."""
    reader = csv.reader(lines[start:], delimiter=delimiter)
    try:
        header = list(map(plain, next(reader)))
        for row in reader:
            place = f"line {start + reader.line_num}"
            if any(map(str.strip, row[len(header) :])):
                raise InputError(f"{name}, {place}: it has more cells than the header; put a label in quotes")
            yield place, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise InputError(f"{name}, line {start + reader.line_num}: {error}") from None


def _of_rows(name: str, rows: Iterable[tuple[str, dict[str, str]]]) -> Iterator[Entry]:
    """Annif's CSV, where a deprecated subject has no label, and tables like it."""
    for place, row in rows:
        cells = {key: cell.strip() for key, cell in row.items() if cell.strip()}
        uri = next((cells[key] for key in _IDS if key in cells), "").strip("<>")
        if cells and not uri:
            raise InputError(f"{name}, {place}: it has no uri or id")
        preferred = [(cell, found[1] or "") for key, cell in cells.items() if (found := _LABEL.fullmatch(key))]
        lists = ((cell, found[1] or "") for key, cell in cells.items() if (found := _SYNONYMS.fullmatch(key)))
        synonyms = [(own.strip(), code) for cell, code in lists for own in re.split("[|;]", cell) if own.strip()]
        broader = tuple(own.strip("<>") for own in re.split(r"[|;\s]+", cells.get("broader", "")) if own)
        if preferred and cells.get("deprecated", "").lower() not in ("true", "yes", "1"):
            yield Entry.of(uri, preferred, synonyms, notation=cells.get("notation"), broader=broader)


def _merged(entries: Iterator[Entry]) -> Iterator[Entry]:
    """A second line for a URI gives it a synonym."""
    by_uri: dict[str | None, Entry] = {}
    for entry in entries:
        first = by_uri.setdefault(entry.uri, entry)
        if first is not entry:
            by_uri[entry.uri] = first._replace(synonyms=(*first.synonyms, *entry.preferred, *entry.synonyms))
    return iter(by_uri.values())
