"""JSON Lines, and JSON arrays of any size."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from keyphrasekit.corpora.limits import is_too_deep, limits, nesting_problem, size_problem
from keyphrasekit.corpora.lines import PIECE, BadLine, Broken, Records, sound
from keyphrasekit.errors import InputError

FENCE = re.compile(r"\s*```\w*\s*")  # round data that was copied from a chat or a README
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"(?:[ \t\r\n\ufeff]|```\w*)*+")


def json_lines(lines: Iterable[str], name: str) -> Records:
    """Each line's value. Blank lines are passed over."""
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if isinstance(line, BadLine):
            yield place, Broken(line.problem, line)
        elif line.strip() and not FENCE.fullmatch(line):
            try:
                yield place, _shallow(_DECODER.decode(line.lstrip("\ufeff")), line, place)
            except RecursionError:
                yield place, Broken(nesting_problem(place), line)
            except ValueError as error:
                reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                yield place, Broken(f"{place}: not JSON Lines ({reason})", line)


def json_records(lines: Iterable[str], name: str) -> Records:
    """`json_lines`, where a broken line is an error."""
    for place, record in json_lines(lines, name):
        if isinstance(record, Broken):
            raise InputError(record.problem)
        yield place, record


def json_values(pieces: Iterable[str], name: str, limit: int) -> Records:
    """The items of an array, or objects that are spread over lines. Nothing after a fault can be trusted."""
    text = _Buffer(sound(pieces))
    while mark := text.peek():
        if mark != "[":
            yield text.value(name, limit)
            continue
        text.skip(1)
        while text.peek() != "]":
            yield text.value(name, limit)
            if text.peek() not in (",", "]"):
                raise InputError(f"{name}, line {text.line}: not JSON (expected a comma, or the array's end)")
            text.skip(text.peek() == ",")
        text.skip(1)


def _shallow(value: Any, text: str, place: str) -> Any:
    may_be = text.count("[") + text.count("{") > limits().max_depth
    return Broken(nesting_problem(place), text) if may_be and is_too_deep(value) else value


class _Buffer:
    """The text from the current place on, read as far as it is needed."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text, self._at, self.line = pieces, "", 0, 1

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            space: Any = _SPACE.match(self._text, self._at)
            self.skip(space.end() - self._at)
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def skip(self, size: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + size)
        self._at += size

    def value(self, name: str, limit: int) -> tuple[str, Any]:
        self.peek()
        place = f"{name}, line {self.line}"
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise InputError(nesting_problem(place)) from None
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 12
                if cut_short and len(self._text) - self._at > limit:
                    raise InputError(size_problem(place, limit)) from None
                if not (cut_short and self._read()):
                    line = self.line + self._text.count("\n", self._at, error.pos)
                    raise InputError(f"{name}, line {line}: not JSON ({error.msg})") from None
            except ValueError as error:  # a number of thousands of digits
                raise InputError(f"{place}: not JSON ({error})") from None
            else:
                value = _shallow(value, self._text[self._at : end], place)
                self.skip(end - self._at)
                return place, value

    def _read(self) -> bool:
        """At least doubles what is left, so that a long value is parsed only a few times."""
        more, wanted = [], max(PIECE, len(self._text) - self._at)
        while wanted > 0 and (piece := next(self._pieces, "")):
            more.append(piece)
            wanted -= len(piece)
        if more:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)
