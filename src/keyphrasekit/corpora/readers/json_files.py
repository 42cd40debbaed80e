"""JSON Lines, and JSON arrays of any size."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from keyphrasekit.corpora.decoding import without_surrogates
from keyphrasekit.corpora.limits import DEEPEST, is_too_deep, nesting_problem, reading_options, size_problem
from keyphrasekit.corpora.lines import FENCE, BadLine, Broken, Records, checked_lines, suffix
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

_DECODER = json.JSONDecoder(strict=False)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOKEN = re.compile(r'"|\\.|(NaN|-?Infinity|\ufeff|,(?=\s*+\]))|([\x00-\x1f])')


def is_json(source: Source) -> bool:
    """Whether a text starts as JSON does. It reads little, so that a pipe's first line is tagged at once."""
    start = _start(source)
    if start.strip() in ("{", "[") and suffix(source.path) not in (".md", ".markdown"):
        start = source.head(3)
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*"', start))


def json_file_records(source: Source) -> Records:
    """The values of JSON Lines, or of JSON that is spread over lines."""
    start = _start(source)
    is_spread = suffix(source.path) == ".json" and start.rstrip().endswith(("{", "[", ","))
    if is_spread or re.match(r"\s*\[\s*(?:[{\]]|$)|\s*\{\s*$", start):
        return json_values(source.pieces(), source.name, source.limit)
    source.format = "JSON Lines"
    return json_lines(source.lines(), source.name)


def _start(source: Source) -> str:
    """The first line that is not blank. In a file that is not named as a text, a fence is passed over too."""
    first = source.head(1).strip().partition("\n")[0]
    if FENCE.fullmatch(first) and suffix(source.path) not in (".txt", ".text", ".md", ".markdown"):
        return source.head(2).strip().partition("\n")[2].strip().partition("\n")[0]
    return first


def json_lines(lines: Iterable[str], name: str) -> Records:
    """Each line's value. Blank lines are passed over."""
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if isinstance(line, BadLine):
            yield place, Broken(line.problem, line)
        elif line.strip() and not FENCE.fullmatch(line):
            yield place, _line_value(line, place)


def json_records(lines: Iterable[str], name: str) -> Records:
    """`json_lines`, where a broken line is an error."""
    for place, record in json_lines(lines, name):
        if isinstance(record, Broken):
            raise InputError(record.problem)
        yield place, record


def json_values(pieces: Iterable[str], name: str, limit: int) -> Records:
    """The items of an array, or objects that are spread over lines. Nothing after a fault can be trusted."""
    import ijson

    depth = 0  # within the current record
    start = 0
    place = name
    for line, position, events in _events(pieces, name):
        for event, value in events:
            if not depth:
                if event in ("start_array", "end_array"):  # the array that holds the records
                    continue
                builder = ijson.ObjectBuilder()
                place = f"{name}, line {line}"
                start = position
            builder.event(event, float(value) if isinstance(value, Decimal) else value)
            depth += event.startswith("start_") - event.startswith("end_")
            if depth > DEEPEST:
                raise InputError(nesting_problem(place))
            if not depth:
                record = builder.value
                yield place, Broken(nesting_problem(place)) if is_too_deep(record) else without_surrogates(record)
        if not depth and events:
            start = position
        if position - start > limit:
            raise InputError(size_problem(place, limit))


def _line_value(line: str, place: str) -> Any:
    try:
        value = _DECODER.decode(line.lstrip("\ufeff"))
    except RecursionError:
        return Broken(nesting_problem(place), line)
    except ValueError as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        return Broken(f"{place}: not JSON Lines ({reason})", line)
    if line.count("[") + line.count("{") > reading_options().max_depth and is_too_deep(value):
        return Broken(nesting_problem(place), line)
    return without_surrogates(value) if _ESCAPED_SURROGATE.search(line) else value


def _events(pieces: Iterable[str], name: str) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
    """For each piece: its line, the characters read so far, and ijson's events."""
    import ijson

    events = ijson.sendable_list()
    # The C back end crashes the process on a number of thousands of digits, and garbles half of a surrogate pair.
    parser = ijson.get_backend("python").basic_parse_coro(events, multiple_values=True)
    line = 1
    position = 0
    try:
        for piece in _standard_json(checked_lines(pieces)):
            position += len(piece)
            parser.send(piece.encode())
            yield line, position, events
            events.clear()
            line += piece.endswith("\n")
        parser.close()
    except InputError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        yield line, position, events
        raise InputError(f"{name}, line {line}: not JSON ({first_line(error)})") from None
    finally:
        with suppress(ijson.JSONError, ValueError):  # a parser that is left halfway would complain when it is collected
            parser.close()
    yield line, position, events


def _standard_json(pieces: Iterable[str]) -> Iterator[str]:
    """Mend what ijson refuses: NaN, a raw tab in a string, a comma after the last item."""
    in_string = False

    def mend(token: re.Match[str]) -> str:
        nonlocal in_string
        bare, control = token.groups()
        in_string ^= token[0] == '"'
        if bare and not in_string:
            return " " if bare in ",\ufeff" else "null"
        if control and in_string:
            return f"\\u{ord(control):04x}"
        return token[0]

    rest = ""
    for piece in pieces:
        if not in_string and FENCE.fullmatch(piece):
            piece = "\n"
        text = rest + piece
        end = len(text.rstrip("\\-NaInfity")) or len(text) * (len(text) > 10_000)
        rest = text[end:]  # it may be the start of a token
        mended = _TOKEN.sub(mend, text[:end])
        if not in_string and mended.rstrip().endswith(","):  # it waits for what follows
            before, _, space = mended.rpartition(",")
            mended = before + space
            rest = "," + rest
        if mended:
            yield mended
    if rest:
        yield _TOKEN.sub(mend, rest)
