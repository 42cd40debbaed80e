"""Open a file or standard input as text, whatever its compression, encoding and line ends."""

import gzip
import io
import itertools
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.corpora.decoding import PIECE, SURROGATE, decoded_pieces
from keyphrasekit.corpora.limits import check_unpacked, reading_options, record_limit, size_problem
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS

STDIN = "-"
FENCE = re.compile(r"\s*```\w*\s*")  # around data that was copied from a chat or a README
_spools: dict[str, Path] = {}


class Broken(NamedTuple):
    """Stands for a record that cannot be read, so that those after it still can be."""

    problem: str
    content: Any = None


class BadLine(str):
    """A line, or the start of one, that must not be used."""

    problem: str


class Formula(str):
    """The source text of a workbook's formula that has never been calculated."""


Records = Iterator[tuple[str, Any]]  # each record's place, for messages, and the record or else a `Broken`


def source_name(source: str | Path) -> str:
    """How messages refer to a source."""
    return "standard input" if str(source) == STDIN else str(source)


def path_id(path: str) -> str:
    """A path as a document's id. Bytes that are not UTF-8 are escaped, so that two such names stay apart."""
    return path.encode(errors="backslashreplace").decode()


def suffix(source: str) -> str:
    """A file's suffix in lower case, without any .gz."""
    return Path(source.lower().removesuffix(".gz")).suffix


def read_lines(source: str | Path) -> Iterator[str]:
    """Lines with their ends as they are, so that offsets into a text fit the file."""
    return checked_lines(whole_lines(read_pieces(source), source_name(source), record_limit(MAX_CHARS)))


def checked_lines(lines: Iterable[str]) -> Iterator[str]:
    """The lines, up to a bad one, which is an error."""
    for line in lines:
        if isinstance(line, BadLine):
            raise InputError(line.problem)
        yield line


def read_pieces(source: str | Path) -> Iterator[str]:
    """Lines, where a very long one comes in pieces. Any of them may be a `BadLine`."""
    with ExitStack() as stack, reading_bytes(source_name(source)):
        yield from stream_pieces(open_bytes(source, stack), source_name(source))


def stream_pieces(stream: Any, name: str) -> Generator[str, None, None]:
    """`read_pieces`, from an open stream."""
    number = 1
    with closing(decoded_pieces(stream)) as pieces:
        for piece in pieces:
            yield _checked(piece, name, number)
            number += piece.endswith(("\n", "\r"))


@contextmanager
def reading_bytes(name: str) -> Iterator[None]:
    """Turn a failure to read, unpack or decode into one line."""
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def whole_lines(pieces: Iterable[str], name: str, limit: int) -> Iterator[str]:
    """Join the pieces. A line over the limit is a `BadLine` at once, and the rest of it is passed over."""
    remaining = iter(pieces)
    for number, piece in enumerate(remaining, 1):
        held = [piece]
        size = len(piece)
        while size <= limit and not piece.endswith(("\n", "\r")) and (piece := next(remaining, "")):
            held.append(piece)
            size += len(piece)
        if size <= limit:
            yield next((part for part in held if isinstance(part, BadLine)), None) or "".join(held)
            continue
        yield _bad(held[0][:1_000], size_problem(f"{name}, line {number}", limit))
        while piece and not piece.endswith(("\n", "\r")):
            piece = next(remaining, "")


def open_bytes(source: str | Path, stack: ExitStack) -> Any:
    """A stream that can peek, unpacked if it is gzipped."""
    stream = _open(source, stack)
    if not hasattr(stream, "peek"):
        stream = io.BufferedReader(stream)
    if not stream.peek(2).startswith(b"\x1f\x8b"):
        return stream
    if stream.seekable():  # unpacking is far quicker than parsing, so a trial finds a swollen file at once
        start = stream.tell()
        trial = _Unpacker(stream, source_name(source))
        while trial.unpacked <= reading_options().max_unpacked * 1e6 and trial.read(PIECE):
            pass
        stream.seek(start)
    return io.BufferedReader(_Unpacker(stream, source_name(source)))


def can_reread(source: str) -> bool:
    """Whether a source is no pipe, or one that is `spooled`."""
    return source in _spools or (source != STDIN and (Path(source).is_file() or Path(source).is_dir()))


@contextmanager
def spooled(sources: Iterable[str]) -> Iterator[None]:
    """Copy the pipes among the sources to temporary files, so that within the block they can be read again."""
    with ExitStack() as stack:
        stack.callback(_spools.clear)
        for pipe in itertools.filterfalse(can_reread, sources):
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keyphrasekit-"))) / "input"
            with path.open("wb") as file:
                shutil.copyfileobj(_open(pipe, stack), file)
            _spools[pipe] = path
        yield


def _open(source: str | Path, stack: ExitStack) -> Any:
    path = _spools.get(str(source), source)
    return sys.stdin.buffer if str(path) == STDIN else stack.enter_context(Path(path).open("rb"))


class _CountingReader:
    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.count = 0

    def read(self, size: int) -> bytes:
        data: bytes = self._stream.read(size)
        self.count += len(data)
        return data


class _Unpacker(io.RawIOBase):
    def __init__(self, stream: Any, name: str) -> None:
        packed: Any = _CountingReader(stream)
        self._packed = packed
        self._file = gzip.GzipFile(fileobj=packed, mode="rb")
        self._name = name
        self.unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        self.unpacked += size
        check_unpacked(self._name, self._packed.count, self.unpacked)
        return size


def _checked(line: str, name: str, number: int) -> str:
    if "\0" in line:
        problem = "holds NUL bytes, so it is damaged, binary, or needs --encoding utf-16-le"
    elif not line.isascii() and SURROGATE.search(line):
        problem = "holds bytes that do not fit the file's encoding; mend the line, or give --encoding"
    else:
        return line
    return _bad(line, f"{name}, line {number}: {problem}")


def _bad(text: str, problem: str) -> BadLine:
    line = BadLine(text)
    line.problem = problem
    return line
