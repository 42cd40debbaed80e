"""Open a file or standard input as text, whatever its compression, encoding and line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError

STDIN = "-"
_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_NOT_TEXT = {b"%PDF-": "a PDF", b"PK\x03\x04": "a zip or Office file", b"PAR1": "a Parquet file"}


def source_name(source: str | Path) -> str:
    """How messages refer to a source."""
    return "standard input" if str(source) == STDIN else str(source)


def suffix(source: str) -> str:
    """A file's suffix in lower case, without any .gz."""
    return Path(source.lower().removesuffix(".gz")).suffix


def visible_files(folder: Path) -> list[str]:
    """The files at any depth that are not hidden, by their sorted names within the folder."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))


def read_lines(source: str | Path) -> Iterator[str]:
    """Lines with their ends as they are, so that offsets into a text fit the file."""
    name = source_name(source)
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if str(source) == STDIN else stack.enter_context(Path(source).open("rb"))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            head = stream.peek(8)
            for magic, what in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise InputError(f"{name} is {what}, not text: only .xlsx and .parquet files are read, by name")
            encoding = next((encoding for bom, encoding in _BOMS if head.startswith(bom)), "utf-8")
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            stack.callback(lambda: text.closed or text.detach())  # or dropping it would close standard input
            for number, line in enumerate(text, 1):
                yield _checked(line, f"{name}, line {number}")
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def json_records(lines: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each line's place, for messages, and its value. Blank lines are passed over."""
    for number, line in enumerate(lines, 1):
        if number == 1 and re.match(r"\s*\[\s*(\{|$)", line):
            raise InputError(f"{name} is a JSON array: give JSON Lines, with one object on each line")
        if line.strip():
            try:
                yield f"{name}, line {number}", json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                raise InputError(f"{name}, line {number}: not JSON Lines ({reason})") from None


def _checked(line: str, place: str) -> str:
    """Bytes that are not UTF-8 are read as Windows-1252."""
    if "\0" in line:
        raise InputError(f"{place}: holds NUL bytes, so it is binary, or UTF-16 without a byte order mark")
    try:
        line.encode()
    except UnicodeEncodeError:
        try:
            return line.encode(errors="surrogateescape").decode("cp1252")
        except UnicodeDecodeError:
            raise InputError(f"{place}: neither UTF-8 nor Windows-1252; save the file as UTF-8") from None
    return line
