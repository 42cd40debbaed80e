"""The text of a PDF, through pypdf."""

from __future__ import annotations

import atexit
import hashlib
import json
import logging
import re
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.errors import InputError, first_line

_WRAPPED = re.compile(r"\b([^\W\d_]{2,40})-\n([a-z]{2,40})\b")


def read_pdf(source: str, stream: Any, max_chars: int) -> dict[str, str]:
    """Its `title` and `text`. They are kept on disk for the run, since `tag` reads its input more than once."""
    kept = _scratch() / hashlib.file_digest(stream, "sha256").hexdigest()
    if not kept.is_file():
        kept.write_text(json.dumps(_extract(source, stream, max_chars)), encoding="utf-8")
    record: dict[str, str] = json.loads(kept.read_text(encoding="utf-8"))
    return record


@cache
def _scratch() -> Path:
    folder = tempfile.TemporaryDirectory(prefix="keyphrasekit-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _extract(source: str, stream: Any, max_chars: int) -> dict[str, str]:
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it remarks on each flaw that it mends
    pages, size = [], 0
    try:
        reader = pypdf.PdfReader(stream)
        for page in reader.pages:
            pages.append(page.extract_text())
            if (size := size + len(pages[-1])) > max_chars:
                break
        title = " ".join(str(reader.metadata.title or "").split()) if reader.metadata else ""
    except pypdf.errors.FileNotDecryptedError:
        raise InputError(f"{source} needs a password; save a copy without one") from None
    except Exception as error:  # a damaged file raises errors of every kind
        raise InputError(f"{source} cannot be read as a PDF: {first_line(error)}") from error
    if size > max_chars:
        raise InputError(size_problem(source, max_chars))
    text = unwrap("\n".join(pages))
    if not text.strip():
        raise InputError(f"{source} holds no text, so it may be a scan: run OCR on it first")
    # The stated title is often a file name or a template's. A real one is on the first page.
    return {"title": title if title.lower() in " ".join(pages[0].lower().split()) else "", "text": text}


def unwrap(text: str) -> str:
    """Rejoin words that were hyphenated at a line's end, unless the text shows that they are compounds."""
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", _WRAPPED.sub(" ", text).lower()))

    def join(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2]
        compound = f"{first}-{second}" in words or ({first, second} <= words and first + second not in words)
        return match[0] if compound else match[1] + second

    return _WRAPPED.sub(join, text)
