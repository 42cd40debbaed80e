"""Which files of a folder hold its documents."""

import os
import stat
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from keyphrasekit.corpora.columns import named_roles
from keyphrasekit.corpora.lines import STDIN, suffix
from keyphrasekit.corpora.readers import layouts
from keyphrasekit.corpora.readers.formats import DATA, TEXTS, read_records
from keyphrasekit.errors import InputError

_ABOUT_THE_FOLDER = ("readme", "license", "licence")
_UNREAD_DOCUMENTS = ".doc .odt .rtf .epub .tex .xlsm .xlsb .ods .html .htm .rst .eml .ppt .pptx .mrc .rdf".split()
_OUR_PAGE = b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport"'


def folder_files(folder: Path, without: Collection[Path]) -> list[str]:
    """Every file that holds documents. One in a format that is not read is refused."""
    paths = sorted(_walk(folder, {folder.resolve()}), key=Path.as_posix)
    files = [str(path) for path in paths if path.resolve() not in without and not _is_scratch(path)]
    if unread := next(filter(_is_unread_document, files), None):
        raise InputError(
            f"{unread}: {suffix(unread)} files are not read. Save it as text, docx, PDF, CSV or RIS, "
            f"or name only the files to read, as in {folder / '*.pdf'}"
        )
    texts = [file for file in files if suffix(file) in TEXTS]
    data = [file for file in files if suffix(file) in DATA and not _lists_files(file, texts)]
    found = {*data, *(file for file in texts if Path(file).stem.lower() not in _ABOUT_THE_FOLDER)}
    if not data:
        found.update(texts)
    if not found:
        raise InputError(f"{folder} holds no text, PDF, JSON, table or bibliography")
    if others := sorted(set(files) - found - set(map(layouts.partner, found))):
        named = ", ".join(str(Path(file).relative_to(folder)) for file in others[:3])
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        warnings.warn(f"left out of {folder}, as holding no further documents: {named}{more}", stacklevel=2)
    return [file for file in files if file in found]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The visible files. Unlike `rglob`, it follows links, and fails on what cannot be opened."""
    for path in sorted(entry for entry in folder.iterdir() if not entry.name.startswith(".")):
        if not path.exists():
            raise InputError(f"cannot read {path}: it is a link to nothing")
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            seen.add(path.resolve())
            yield from _walk(path, seen)


def _is_unread_document(file: str) -> bool:
    if suffix(file) not in _UNREAD_DOCUMENTS or Path(file).stem.lower() in _ABOUT_THE_FOLDER:
        return False
    with Path(file).open("rb") as stream:
        return stream.read(len(_OUR_PAGE)) != _OUR_PAGE


def _is_scratch(path: Path) -> bool:
    """Whether a file is a spreadsheet's lock, or was made just now to take this command's output or messages."""
    if path.name.startswith("~$") or is_redirected_to(str(path), descriptor=2):
        return True
    return not path.stat().st_size and (suffix(path.name) in DATA or is_redirected_to(str(path), descriptor=1))


def is_redirected_to(file: str, descriptor: int) -> bool:
    """Whether standard output (1) or standard error (2) goes to a file."""
    with suppress(OSError):
        status = os.fstat(0) if file == STDIN else Path(file).stat()
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.fstat(descriptor))
    return False


def _lists_files(file: str, texts: Collection[str]) -> bool:
    """Whether a table is an index of the texts: each row names one, with its suffix if the row has a text too."""
    names = {Path(text).name for text in texts}
    stems = names | {Path(text).stem for text in texts}
    rows = 0
    with suppress(InputError):
        for _, record in read_records(file, {}) if names else ():
            row = record if isinstance(record, dict) else {}
            known = names if "text" in named_roles(row, {}) else stems
            if not any(isinstance(cell, str) and Path(cell).name in known for cell in row.values()):
                return False
            rows += 1
        return rows > 0
    return False
