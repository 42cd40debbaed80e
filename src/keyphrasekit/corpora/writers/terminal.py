"""A tagged document as text to read."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from keyphrasekit.text.document import FIELDS, Document, Keyphrase

_HIGHLIGHT = "\x1b[1;36m"
_DIM = "\x1b[2m"
_RESET = "\x1b[0m"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def text_block(document: Document, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    """The document with its mentions highlighted, and then its phrases."""
    heading = printable(f"# {document.id}")
    lines = [_DIM + heading + _RESET if colour else heading]
    for field in FIELDS:
        if pieces := marked_pieces(printable(getattr(document, field).rstrip()), field, keyphrases if colour else []):
            lines.append("".join(_HIGHLIGHT + piece + _RESET if is_marked else piece for is_marked, piece in pieces))
    lines.append("")
    for keyphrase in keyphrases:
        note = "" if keyphrase["present"] else "  (absent)"
        uri = f"  <{keyphrase['uri']}>" if "uri" in keyphrase else ""
        lines.append(f"  {keyphrase['score']:.2f}  {printable(keyphrase['keyphrase'] + uri)}{note}")
        if "sources" in keyphrase:
            beams = [f"  beam {beam['score']:.2f}: {beam['text']}" for beam in keyphrase.get("beams", ())[:3]]
            lines += [" " * 8 + printable(line) for line in (f"from {', '.join(keyphrase['sources'])}", *beams)]
        votes: Any = keyphrase.get("votes", {})
        if cast := sorted((name for name in votes if votes[name] >= 0.005), key=lambda name: -votes[name]):
            lines.append(" " * 8 + printable(", ".join(f"{name} {votes[name]:.2f}" for name in cast)))
    return "\n".join(lines if keyphrases else [*lines, "  no keyphrases"]) + "\n\n"


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(" ", text)


def marked_pieces(text: str, field: str, keyphrases: Sequence[Keyphrase]) -> list[tuple[bool, str]]:
    """A field's text in pieces, each with whether it lies in a mention. Mentions that overlap are one piece."""
    spans = (span for keyphrase in keyphrases for span in keyphrase["spans"] if span["field"] == field)
    marked = {n for span in spans for n in range(span["start"], span["end"])}
    runs = itertools.groupby(enumerate(text), key=lambda pair: pair[0] in marked)
    return [(is_marked, "".join(char for _, char in run)) for is_marked, run in runs]
