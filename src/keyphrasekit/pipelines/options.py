"""The generation pipeline's options and their checks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from keyphrasekit.errors import InputError, check_choice, check_count, suggestion
from keyphrasekit.generation.beams import RANKINGS
from keyphrasekit.selection.select import Selection, read_selection
from keyphrasekit.text.document import MAX_CHARS


@dataclass(frozen=True)
class Options(Selection):
    """Everything that can be set at construction or at a call."""

    num_beams: int | None = None
    ranking: str = "auto"
    batch_size: int = 16
    max_chars: int = MAX_CHARS

    def __post_init__(self) -> None:
        for name in ("min_score", "diversity"):
            if self.ranking == "paper" and getattr(self, name):
                raise InputError(f"{name} conflicts with ranking='paper', which keeps every phrase in beam order")


def read_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """Check a user's values for the fields of `Options`. None means the default."""
    shared = [field.name for field in fields(Selection)]
    known = [field.name for field in fields(Options)]
    values = read_selection({name: value for name, value in given.items() if name in shared})
    for name, value in given.items():
        if name in ("backend", "device"):
            raise InputError(f"{name} is chosen when the pipeline is made, not at a call")
        if name not in known:
            raise TypeError(f"there is no option {name!r}: {suggestion(name, known)}")
        if name not in shared:
            if value is not None and name == "ranking":
                check_choice(name, value, RANKINGS)
            elif value is not None:
                check_count(name, value)
            values[name] = getattr(Options, name) if value is None else value
    return values
