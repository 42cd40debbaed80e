"""A tagged document as a line of JSON, or as text to read."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Sequence

from keyphrasekit.text.document import FIELDS, Document, Keyphrase

FORMATS = ("jsonl", "text")
_HIGHLIGHT, _DIM, _RESET = "\x1b[1;36m", "\x1b[2m", "\x1b[0m"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def json_line(document: Document, keyphrases: Sequence[Keyphrase]) -> str:
    """`{"id": ..., "keyphrases": [...]}` and a line end."""
    return json.dumps({"id": document.id, "keyphrases": keyphrases}, ensure_ascii=False) + "\n"


def text_block(document: Document, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    """The document with its mentions highlighted, and then its phrases."""
    heading = printable(f"# {document.id}")
    lines = [_DIM + heading + _RESET if colour else heading]
    for field in FIELDS:
        text = getattr(document, field).rstrip()
        spans = [span for keyphrase in keyphrases for span in keyphrase["spans"] if span["field"] == field]
        if text:
            lines.append(_highlight(text, {n for s in spans for n in range(s["start"], s["end"])} if colour else set()))
    lines.append("")
    for keyphrase in keyphrases:
        note = "" if keyphrase["present"] else "  (absent)"
        lines.append(f"  {keyphrase['score']:.2f}  {printable(keyphrase['keyphrase'])}{note}")
    return "\n".join(lines if keyphrases else [*lines, "  no keyphrases"]) + "\n\n"


def printable(text: str) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub(" ", text)


def _highlight(text: str, marked: set[int]) -> str:
    runs = itertools.groupby(enumerate(printable(text)), key=lambda pair: pair[0] in marked)
    pieces = ((is_marked, "".join(char for _, char in run)) for is_marked, run in runs)
    return "".join(_HIGHLIGHT + piece + _RESET if is_marked else piece for is_marked, piece in pieces)
