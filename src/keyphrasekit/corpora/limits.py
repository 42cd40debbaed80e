"""How much a file may ask of the machine. Each refusal names the option that raises the limit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from keyphrasekit.errors import InputError, check_count

_RATIO = 100  # text packs to a fifth or so, and a spreadsheet's XML to a twentieth
_RECORD = 40  # a record may hold a full text, a list of references or a page's layout beside its document
_LEAST_RECORD = 1_000_000
_DEEPEST = 400  # Python's own limit on recursion comes soon after


class Limits(NamedTuple):
    """`max_unpacked` is in megabytes. A file may always unpack to a hundred times its own size."""

    max_depth: int = 100
    max_unpacked: int = 200


_current: ContextVar[Limits | None] = ContextVar("limits", default=None)


@contextmanager
def limited(options: dict[str, Any]) -> Iterator[None]:
    """Take the limits out of the options, and apply them to every file that is read within the block."""
    given = {name: value for name in Limits._fields if (value := options.pop(name, None)) is not None}
    for name, value in given.items():
        check_count(name, value)
    if given.get("max_depth", 0) > _DEEPEST:
        raise InputError(f"max_depth cannot be over {_DEEPEST}")
    token = _current.set(Limits(**given))
    try:
        yield
    finally:
        _current.reset(token)


def limits() -> Limits:
    """The limits that apply now."""
    return _current.get() or Limits()


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    """Refuse a file that swells as no real one does."""
    if unpacked > max(limits().max_unpacked * 1e6, _RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {limits().max_unpacked:,} MB and over {_RATIO} times its size: "
            "raise max_unpacked (--max-unpacked)"
        )


def nesting_problem(place: str) -> str:
    """What to say of a value that is nested too deeply."""
    return f"{place}: nested over {limits().max_depth} levels deep: raise max_depth (--max-depth)"


def is_too_deep(value: Any) -> bool:
    """Whether lists and objects are nested past the limit."""
    level = [value]
    for _ in range(limits().max_depth):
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
