"""The options that a tagger takes at construction or at a call, and their checks."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from keyphrasekit.corpora.vocabularies import read_vocabulary
from keyphrasekit.errors import InputError, check_choice, check_count, check_share, suggestion
from keyphrasekit.text.document import MAX_CHARS
from keyphrasekit.text.phrase_index import PhraseIndex, index_phrases
from keyphrasekit.text.snowball import check_language
from keyphrasekit.text.vocabulary import Entry, Vocabulary, of_dict, of_entries

_AT_CONSTRUCTION = ("backend", "device", "dtype", "learners")


@dataclass(frozen=True)
class Options:
    """What both methods take. `docs/pipeline.md` explains each."""

    top_k: int | None = None
    min_score: float | None = None
    kind: str = "all"
    style: str = "keywords"
    language: str = "auto"
    min_words: int = 1
    max_words: int | None = None
    exclude: PhraseIndex | None = None
    vocabulary: Vocabulary | None = None
    diversity: float = 0.0
    preset: str = "balanced"
    batch_size: int = 16
    num_workers: int | None = None
    max_chars: int = MAX_CHARS
    explain: bool = False

    def __post_init__(self) -> None:
        if self.max_words and self.min_words > self.max_words:
            raise InputError(f"min_words ({self.min_words}) is over max_words ({self.max_words})")
        if self.explain and self.style != "keywords":
            raise InputError("explain shows what ranks only the style 'keywords'")

    @property
    def precision(self) -> str:
        """Of the encoders on a CPU."""
        return "float32" if self.preset == "best" else "int8"

    @classmethod
    def check(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """A user's values, checked and brought to the fields' types. None means the default."""
        known = [field.name for field in fields(cls)]
        values = {}
        for name, value in given.items():
            if name in _AT_CONSTRUCTION:
                raise InputError(f"{name} is chosen when the pipeline is made, not at a call")
            if name not in known:
                raise TypeError(f"there is no option {name!r}: {suggestion(name, known)}")
            values[name] = getattr(cls, name) if value is None else _checked(name, value)
        return values

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The options with a user's values."""
        return cls(**cls.check(given))


@dataclass(frozen=True)
class GenerationOptions(Options):
    """The options of "generate"."""

    num_beams: int | None = None
    ranking: str = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.preset == "fast" and (self.num_beams or self.ranking != "auto"):
            name = "num_beams" if self.num_beams else "ranking"
            raise InputError(f"{name} conflicts with preset='fast', which runs no beams")
        for name in ("min_score", "diversity"):
            if self.ranking == "paper" and getattr(self, name):
                raise InputError(f"{name} conflicts with ranking='paper', which keeps every phrase in beam order")
        if self.ranking == "paper" and self.style != "keywords":
            raise InputError("style conflicts with ranking='paper', which keeps every phrase in beam order")


@dataclass(frozen=True)
class ExtractionOptions(Options):
    """The options of "extract". The ensemble checks `strategy` and has its default, since it knows the learners."""

    strategy: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        shows_vote = self.explain and not (self.vocabulary and self.vocabulary.has_ids)
        if self.preset == "fast" and (shows_vote or self.strategy not in (None, "adaptive")):
            name = "explain" if shows_vote else "strategy"
            raise InputError(f"{name} conflicts with preset='fast', which has no vote")


def _checked(name: str, value: Any) -> Any:
    match name:
        case "top_k" | "batch_size" | "max_chars" | "num_beams" | "min_words" | "max_words":
            check_count(name, value)
        case "num_workers":
            check_count(name, value, least=0)
        case "min_score" | "diversity":
            check_share(name, value)
        case "kind":
            check_choice(name, value, ("all", "present", "absent"))
        case "style":
            check_choice(name, value, ("keywords", "descriptive"))
        case "language":
            check_language(value, "auto")
        case "preset":
            check_choice(name, value, ("fast", "balanced", "best"))
        case "ranking":
            check_choice(name, value, ("auto", "beams", "paper"))
        case "explain" if not isinstance(value, bool):
            raise InputError(f"explain must be True or False, not {value!r}")
        case "exclude" if not isinstance(value, PhraseIndex):
            return index_phrases(_phrases(name, value))
        case "vocabulary":
            return as_vocabulary(value)
    return value


def as_vocabulary(value: Any) -> Vocabulary:
    """A vocabulary from a file's path, a dict from ids to labels, or a list of phrases."""
    if isinstance(value, Vocabulary):
        return value
    if isinstance(value, (str, os.PathLike)):
        return read_vocabulary(Path(value))
    if isinstance(value, Mapping):
        return of_dict(value)
    return of_entries(tuple(Entry(str(phrase)) for phrase in _phrases("vocabulary", value)))


def _phrases(name: str, value: Any) -> tuple[str | re.Pattern[str], ...]:
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        raise InputError(f"{name} must be a list of phrases, not {type(value).__name__}")
    phrases = tuple(value)
    for position, phrase in enumerate(phrases):
        is_pattern = name == "exclude" and isinstance(phrase, re.Pattern) and isinstance(phrase.pattern, str)
        if not (isinstance(phrase, str) or is_pattern):
            raise InputError(f"{name}[{position}] is {type(phrase).__name__}, not a string")
    return tuple(sorted(phrases, key=str)) if isinstance(value, (set, frozenset)) else phrases
