"""The options for reading files, and the limits among them. Each refusal names the option that raises its limit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from keyphrasekit.errors import InputError, check_count

_RATIO = 100  # text packs to a fifth or so, and a spreadsheet's XML to a twentieth
_RECORD = 40  # a record may hold a full text, a list of references or a page's layout beside its document
_LEAST_RECORD = 1_000_000
DEEPEST = 400  # Python's own limit on recursion comes soon after


class ReadingOptions(NamedTuple):
    """What applies to every file that a command reads."""

    max_depth: int = 100
    max_unpacked: int = 200  # megabytes. A file may always unpack to a hundred times its own size
    encoding: str | None = None  # of text that is not UTF-8
    sheet: Sequence[str] = ()  # the names of the sheets to read


_DEFAULTS = ReadingOptions()
_current = ContextVar("reading options", default=_DEFAULTS)


@contextmanager
def limited(options: dict[str, Any]) -> Iterator[None]:
    """Take the `ReadingOptions` out of the options, and apply them to every file that is read within the block."""
    given = {name: value for name in ReadingOptions._fields if (value := options.pop(name, None)) is not None}
    chosen = ReadingOptions(**given)
    check_count("max_depth", chosen.max_depth)
    check_count("max_unpacked", chosen.max_unpacked)
    if chosen.max_depth > DEEPEST:
        raise InputError(f"max_depth cannot be over {DEEPEST}")
    try:
        "a".encode(chosen.encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding {chosen.encoding!r}: give one such as cp1252 or gb18030") from None
    token = _current.set(chosen._replace(sheet=[chosen.sheet]) if isinstance(chosen.sheet, str) else chosen)
    try:
        yield
    finally:
        _current.reset(token)


def reading_options() -> ReadingOptions:
    """The options that apply now."""
    return _current.get()


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse a file that swells as no real one does."""
    if unpacked > max(reading_options().max_unpacked * 1e6, _RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {reading_options().max_unpacked:,} MB and over {_RATIO} times its size: "
            "raise max_unpacked (--max-unpacked)"
        )


def nesting_problem(place: str) -> str:
    """What to say of a value that is nested too deeply."""
    return f"{place}: nested over {reading_options().max_depth} levels deep: raise max_depth (--max-depth)"


def is_too_deep(value: Any) -> bool:
    """Whether lists and objects are nested past the limit."""
    level = [value]
    for _ in range(reading_options().max_depth):
        level = [
            item
            for parent in level
            if isinstance(parent, (list, dict))
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, (list, dict))
        ]
        if not level:
            return False
    return True


def record_limit(max_chars: int) -> int:
    """The most characters in one line or record."""
    return max(_LEAST_RECORD, _RECORD * max_chars)


def size_problem(place: str, limit: int) -> str:
    """What to say of a line or record that was not read to its end."""
    return f"{place} has over {limit:,} characters: raise max_chars (--max-chars)"
