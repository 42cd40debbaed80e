"""The text of a PDF, through pypdf."""

import hashlib
import logging
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from keyphrasekit.corpora.decoding import without_surrogates
from keyphrasekit.corpora.limits import size_problem
from keyphrasekit.corpora.lines import Records
from keyphrasekit.corpora.readers.plain_text import PlainText
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

_store: ContextVar[sqlite3.Connection | None] = ContextVar("texts of PDFs", default=None)
_WRAPPED = re.compile(r"\b([^\W\d_]{2,40})-\n([a-z]{2,40})\b")


def pdf_records(source: Source) -> Records:
    """The one record."""
    yield source.name, PlainText.of(source, **_read(source.name, source.binary(), source.max_chars))


def _read(source: str, stream: Any, max_chars: int) -> dict[str, str]:
    """Its `title` and `text`. Within `keeping_pdf_texts`, a file is parsed only once."""
    store = _store.get()
    if store is None:
        return _extract(source, stream, max_chars)
    digest = hashlib.file_digest(stream, "sha256").digest()
    if kept := store.execute("SELECT title, text FROM texts WHERE digest = ?", [digest]).fetchone():
        return {"title": kept[0], "text": kept[1]}
    record = _extract(source, stream, max_chars)
    with suppress(sqlite3.OperationalError):  # on a full disk the file is parsed again
        store.execute("INSERT INTO texts VALUES (?, ?, ?)", [digest, record["title"], record["text"]])
    return record


@contextmanager
def keeping_pdf_texts() -> Iterator[None]:
    """Keep the texts for work that reads its input several times. Their file has no name, so no kill leaves it."""
    with closing(sqlite3.connect("", isolation_level=None, check_same_thread=False)) as store:
        store.execute("CREATE TABLE texts (digest PRIMARY KEY, title, text)")
        token = _store.set(store)
        try:
            yield
        finally:
            _store.reset(token)


def _extract(source: str, stream: Any, max_chars: int) -> dict[str, str]:
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it remarks on each flaw that it mends
    pages = []
    size = 0
    try:
        reader = pypdf.PdfReader(stream)
        for page in reader.pages:
            pages.append(without_surrogates(page.extract_text()))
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
    return {"title": title if _is_real_title(title, pages[0]) else "", "text": text}


def _is_real_title(title: str, page: str) -> bool:
    """The stated one is often a file name, a DOI or a template's. A real one fills whole lines of the first page."""
    if not title or re.search(r"(?i)\bdoi\b|^pii\b|://|\b10\.\d{4}", title) or not re.search(r"[^\W\d]{2}", title):
        return False
    return bool(re.search(r"^[ \t]*" + r"\s+".join(map(re.escape, title.split())) + r"[\W\d]*$", page, re.I | re.M))


def unwrap(text: str) -> str:
    """Rejoin words that were hyphenated at a line's end, unless the text shows that they are compounds."""
    words = set(re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", _WRAPPED.sub(" ", text).lower()))

    def join(match: re.Match[str]) -> str:
        first = match[1].lower()
        second = match[2]
        compound = f"{first}-{second}" in words or ({first, second} <= words and first + second not in words)
        return match[0] if compound else match[1] + second

    return _WRAPPED.sub(join, text)
