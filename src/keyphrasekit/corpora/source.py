"""An open input, which is all that a reader is given."""

import io
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from typing import Any

from keyphrasekit.corpora.limits import record_limit
from keyphrasekit.corpora.lines import Records, open_bytes, source_name, stream_pieces, whole_lines

_HEAD_CHARS = 100_000
_HEAD_LINE = 10_000


class Source:
    """A file, a pipe or standard input. A reader takes one of `binary`, `pieces` and `lines`.

    Attributes:
        name: How messages refer to it.
        fields: The keys that the user named.
        limit: The most characters in one line or record.
        format: Its format's name, once that is known.
        delimiter: What separates its cells, if it is a delimited table.
    """

    def __init__(self, path: str, fields: Mapping[str, str], max_chars: int) -> None:
        self.path = path
        self.name = source_name(path)
        self.fields = fields
        self.max_chars = max_chars
        self.limit = record_limit(max_chars)
        self.format = ""
        self.delimiter = ""

    def open(self, stack: ExitStack) -> None:
        """Start reading, until the stack closes. `magic` is then the first few bytes."""
        self._stream = open_bytes(self.path, stack)
        self.magic: bytes = self._stream.peek(8)[:8]
        self._rest = stack.enter_context(closing(stream_pieces(self._stream, self.name)))
        self._head: list[str] = []

    def head(self, lines: int) -> str:
        """The text up to that many lines that are not blank, with long ones cut. It is still there to be read."""
        filled = sum(bool(piece.strip()) for piece in self._head)
        size = sum(map(len, self._head))
        while filled < lines and size < _HEAD_CHARS and (piece := next(self._rest, "")):
            self._head.append(piece)
            filled += bool(piece.strip())
            size += len(piece)
        return "".join(piece.rstrip("\r\n")[:_HEAD_LINE] + "\n" for piece in self._head)

    def binary(self) -> Any:
        """The bytes, as a stream that can seek."""
        if not self._stream.seekable():
            self._stream = io.BytesIO(self._stream.read())
        self._stream.seek(0)
        return self._stream

    def pieces(self) -> Iterator[str]:
        """The lines, where a very long one comes in pieces. Any of them may be a `BadLine`."""
        return itertools.chain(self._head, self._rest)

    def lines(self) -> Iterator[str]:
        """The whole lines. Any of them may be a `BadLine`."""
        return whole_lines(self.pieces(), self.name, self.limit)


Reader = Callable[[Source], Records]  # a fault that costs one record is a `Broken`, and any other an `InputError`
