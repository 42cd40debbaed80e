"""The pipelines' options and their checks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from keyphrasekit.errors import InputError, check_choice, check_count, suggestion
from keyphrasekit.ranking.selection import Selection, read_selection
from keyphrasekit.sources.beams.phrases import RANKINGS
from keyphrasekit.text.document import MAX_CHARS

PRESETS = ("fast", "balanced", "best")


@dataclass(frozen=True)
class Options(Selection):
    """What either pipeline takes, at construction or at a call."""

    FIXED: ClassVar[tuple[str, ...]] = ("device",)  # only at construction
    preset: str = "balanced"
    batch_size: int = 16
    max_chars: int = MAX_CHARS

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check a user's values for the fields. None means the default."""
        shared = [field.name for field in fields(Selection)]
        known = [field.name for field in fields(cls)]
        values = read_selection({name: value for name, value in given.items() if name in shared})
        for name, value in given.items():
            if name in cls.FIXED:
                raise InputError(f"{name} is chosen when the pipeline is made, not at a call")
            if name not in known:
                raise TypeError(f"there is no option {name!r}: {suggestion(name, known)}")
            if value is not None and name in ("batch_size", "max_chars", "num_beams"):
                check_count(name, value)
            if value is not None and name == "preset":
                check_choice(name, value, PRESETS)
            if name not in shared:
                values[name] = getattr(cls, name) if value is None else value
        return values


@dataclass(frozen=True)
class GenerationOptions(Options):
    """The options of "keyphrase-generation"."""

    FIXED = ("backend", "device")
    num_beams: int | None = None
    ranking: str = "auto"

    def __post_init__(self) -> None:
        check_choice("ranking", self.ranking, RANKINGS)
        if self.preset == "fast" and (self.num_beams or self.ranking != "auto"):
            raise InputError(
                f"{'num_beams' if self.num_beams else 'ranking'} conflicts with preset='fast', which runs no beams"
            )
        for name in ("min_score", "diversity"):
            if self.ranking == "paper" and getattr(self, name):
                raise InputError(f"{name} conflicts with ranking='paper', which keeps every phrase in beam order")


@dataclass(frozen=True)
class ExtractionOptions(Options):
    """The options of "keyphrase-extraction". The pipeline checks `strategy`, since it knows the learners."""

    FIXED = ("learners", "device")
    strategy: str = "adaptive"
    explain: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.explain, bool):
            raise InputError(f"explain must be True or False, not {self.explain!r}")
        if self.preset == "fast" and (self.explain or self.strategy != "adaptive"):
            raise InputError(
                f"{'explain' if self.explain else 'strategy'} conflicts with preset='fast', which has no vote"
            )
