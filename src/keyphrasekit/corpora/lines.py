"""Open a file or standard input as text, whatever its compression, encoding and line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.limits import check_unpacked, limits, record_limit, size_problem
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS

STDIN = "-"
PIECE = 1 << 20
_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_NOT_TEXT = {b"%PDF-": ".pdf", b"PK\x03\x04": ".xlsx", b"PAR1": ".parquet", b"\xd0\xcf\x11\xe0": ".xls"}
_spools: dict[str, Path] = {}


class Broken(NamedTuple):
    """Stands for a record that cannot be read, so that those after it still can be."""

    problem: str
    content: Any = None


class BadLine(str):
    """A line, or the start of one, that must not be used."""

    problem: str


Records = Iterator[tuple[str, Any]]  # each record's place, for messages, and the record or else a `Broken`


def source_name(source: str | Path) -> str:
    """How messages refer to a source."""
    return "standard input" if str(source) == STDIN else str(source)


def suffix(source: str) -> str:
    """A file's suffix in lower case, without any .gz."""
    return Path(source.lower().removesuffix(".gz")).suffix


def read_lines(source: str | Path) -> Iterator[str]:
    """Lines with their ends as they are, so that offsets into a text fit the file."""
    return sound(whole_lines(read_pieces(source), source_name(source), record_limit(MAX_CHARS)))


def sound(lines: Iterable[str]) -> Iterator[str]:
    """The lines, up to a bad one, which is an error."""
    for line in lines:
        if isinstance(line, BadLine):
            raise InputError(line.problem)
        yield line


def read_pieces(source: str | Path) -> Iterator[str]:
    """Lines, where a very long one comes in pieces. Any of them may be a `BadLine`."""
    name, number = source_name(source), 1
    try:
        with ExitStack() as stack:
            stream = open_bytes(source, stack)
            head = stream.peek(8)
            for magic, kind in _NOT_TEXT.items():
                if head.startswith(magic):
                    raise InputError(f"{name} is not text: if it is a {kind} file, give it by a name that ends so")
            encoding = next((encoding for bom, encoding in _BOMS if head.startswith(bom)), "utf-8")
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            stack.callback(lambda: text.closed or text.detach())  # or dropping it would close standard input
            while piece := text.readline(PIECE):
                yield _checked(piece, name, number)
                number += piece.endswith(("\n", "\r"))
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def whole_lines(pieces: Iterable[str], name: str, limit: int) -> Iterator[str]:
    """Join the pieces. A line over the limit is a `BadLine` at once, and the rest of it is passed over."""
    held: list[str] = []
    number, skipping = 1, False
    for piece in pieces:
        ends = len(piece) < PIECE or piece.endswith(("\n", "\r"))
        if not skipping:
            held.append(piece)
            if skipping := sum(map(len, held)) > limit:
                held = [_bad(held[0][:1_000], size_problem(f"{name}, line {number}", limit))]
            if ends or skipping:
                yield next((piece for piece in held if isinstance(piece, BadLine)), None) or "".join(held)
                held = []
        if ends:
            number, skipping = number + 1, False
    if held:
        yield next((piece for piece in held if isinstance(piece, BadLine)), None) or "".join(held)


def open_bytes(source: str | Path, stack: ExitStack) -> Any:
    """A stream that can peek, unpacked if it is gzipped."""
    stream = _open(source, stack)
    if not hasattr(stream, "peek"):
        stream = io.BufferedReader(stream)
    if not stream.peek(2).startswith(b"\x1f\x8b"):
        return stream
    if stream.seekable():  # unpacking is far quicker than parsing, so a trial finds a swollen file at once
        start, trial = stream.tell(), _Unpacker(stream, source_name(source))
        while trial.unpacked <= limits().max_unpacked * 1e6 and trial.read(PIECE):
            pass
        stream.seek(start)
    return io.BufferedReader(_Unpacker(stream, source_name(source)))


def can_reread(source: str) -> bool:
    """Whether a source is no pipe, or one that is `spooled`."""
    return source in _spools or (source != STDIN and (Path(source).is_file() or Path(source).is_dir()))


@contextmanager
def spooled(pipes: Iterable[str]) -> Iterator[None]:
    """Copy pipes to temporary files, so that within the block they can be read again under their own names."""
    with ExitStack() as stack:
        stack.callback(_spools.clear)
        for pipe in pipes:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keyphrasekit-"))) / "input"
            with path.open("wb") as file:
                shutil.copyfileobj(_open(pipe, stack), file)
            _spools[pipe] = path
        yield


def _open(source: str | Path, stack: ExitStack) -> Any:
    path = _spools.get(str(source), source)
    return sys.stdin.buffer if str(path) == STDIN else stack.enter_context(Path(path).open("rb"))


class _Counter:
    def __init__(self, stream: Any) -> None:
        self._stream, self.count = stream, 0

    def read(self, size: int) -> bytes:
        data: bytes = self._stream.read(size)
        self.count += len(data)
        return data


class _Unpacker(io.RawIOBase):
    def __init__(self, stream: Any, name: str) -> None:
        packed: Any = _Counter(stream)
        self._packed, self._name, self.unpacked = packed, name, 0
        self._file = gzip.GzipFile(fileobj=packed, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        self.unpacked += size
        check_unpacked(self._name, self._packed.count, self.unpacked)
        return size


def _checked(line: str, name: str, number: int) -> str:
    """Bytes that are not UTF-8 are read as Windows-1252."""
    if "\0" in line:
        return _bad(
            line,
            f"{name}, line {number}: holds NUL bytes, so it is damaged, binary, or UTF-16 without a byte order mark",
        )
    try:
        line.encode()
    except UnicodeEncodeError:
        try:
            return line.encode(errors="surrogateescape").decode("cp1252")
        except UnicodeDecodeError:
            return _bad(line, f"{name}, line {number}: neither UTF-8 nor Windows-1252; save the file as UTF-8")
    return line


def _bad(text: str, problem: str) -> BadLine:
    line = BadLine(text)
    line.problem = problem
    return line
