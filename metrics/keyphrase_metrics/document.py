# Generated from keyphrasekit/text/document.py by metrics/sync.py. Do not edit.
"""What goes in (`Document`) and what comes out (`Keyphrase`)."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal, NotRequired, TypedDict

from .errors import InputError

Field = Literal["title", "text"]
FIELDS: tuple[Field, Field] = ("title", "text")
MAX_CHARS = 750_000  # a long book chapter is a tenth of this
_OPENING = 2_000  # characters
_MISSING = re.compile(
    r"\s*(?:NA|N/A|n/a|n\.a|nan|NaN|NULL|null|None|<NA>|\[\]|[-–—]"
    r"|(?i:\[?no (?:abstract(?: available)?|terms assigned)\.?\]?))\.?\s*"
)


class Span(TypedDict):
    """One mention: `document[field][start:end]`."""

    field: Field
    start: int
    end: int


class WrittenBeam(TypedDict):
    """What a generator wrote, its length-normalised probability, and whether it ended before the length limit."""

    text: str
    score: float
    finished: bool


class Keyphrase(TypedDict):
    """One result, ready for JSON. `below_cut` marks one that the model would leave out by default."""

    keyphrase: str
    score: float
    present: bool
    spans: list[Span]
    uri: NotRequired[str]
    notation: NotRequired[str]
    below_cut: NotRequired[bool]
    votes: NotRequired[dict[str, float]]
    sources: NotRequired[list[str]]
    beams: NotRequired[list[WrittenBeam]]


@dataclass(frozen=True, slots=True)
class Document:
    """A title and a body. `keyphrases` holds the gold phrases, each as a tuple of accepted variants."""

    text: str = ""
    title: str = ""
    id: str | int | None = None
    keyphrases: tuple[tuple[str, ...], ...] = ()

    @property
    def labels(self) -> list[str]:
        """The first variant of each gold phrase."""
        return [variants[0] for variants in self.keyphrases]

    @property
    def opening(self) -> str:
        """The title and the start of the text, which is more than an embedder reads."""
        return " ".join(f"{self.title} {self.text[:_OPENING]}".split())


def as_document(item: object, place: str) -> Document:
    """Read a string, or a mapping with `text` (or `abstract`) and `title`. `place` names the item in errors."""
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(text=item)
    if not isinstance(item, Mapping):
        raise TypeError(f"{place} is {type(item).__name__}: expected a string, or a dict with 'text' and 'title'")
    title, text, abstract = (_string(item, key, place) for key in ("title", "text", "abstract"))
    if text and abstract and text != abstract:
        raise InputError(f"{place} has both 'text' and 'abstract', and they differ: keep one")
    if text is None and abstract is None and (title is None or not _title_stands_alone(item)):
        raise InputError(f"{place} has no 'text' or 'abstract': its keys are {list(item)}")
    identifier = item.get("id")
    return Document(text or abstract or "", title or "", identifier if isinstance(identifier, (str, int)) else None)


def phrase_of(prediction: object) -> str | None:
    """The phrase in a string, in one of our results, or in a pair with its score, as KeyBERT and YAKE give them."""
    if isinstance(prediction, (tuple, list)) and len(prediction) == 2:
        phrase, score = prediction if isinstance(prediction[0], str) else prediction[::-1]
        return phrase if isinstance(phrase, str) and isinstance(score, Real) else None
    phrase = prediction.get("keyphrase") if isinstance(prediction, Mapping) else prediction
    return phrase if isinstance(phrase, str) else None


def is_missing(text: str) -> bool:
    """Whether a whole field only says that it has no value."""
    return _MISSING.fullmatch(text) is not None


def check_length(document: Document, place: str, max_chars: int) -> None:
    """Refuse a document over the limit, before any work is spent on it."""
    size = len(document.title) + len(document.text)
    if size > max_chars:
        raise InputError(
            f"{place} has {size:,} characters, over the limit of {max_chars:,}: raise max_chars (--max-chars)"
        )


def _title_stands_alone(item: Mapping[object, object]) -> bool:
    """Whether the body is empty, rather than stored under a key that we would silently miss."""
    return "text" in item or "abstract" in item or set(item) <= {"title", "id"}


def _string(item: Mapping[object, object], key: str, place: str) -> str | None:
    value = item.get(key)
    if value is None or (isinstance(value, float) and math.isnan(value)):  # NaN is pandas' empty cell
        return None
    if not isinstance(value, str):
        raise TypeError(f"{place}: {key!r} is {type(value).__name__}, not a string")
    return value
