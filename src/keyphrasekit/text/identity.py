"""The one test of "the same document".

Two documents are the same if they have the same letters and numbers in the same order, wherever the title ends.
They are also the same if only their titles differ, unless the text is boilerplate.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex

from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import fold

_PIECE = regex.compile(r"[\p{L}\p{M}+#]+|\p{N}+")
_PLACEHOLDER_LETTERS = 56  # a shorter text, of about a dozen words, does not identify a document
_BOILERPLATE_LETTERS = 600  # a longer text always does
_BOILERPLATE_TITLES = 3
_NOTICE = regex.compile(r"(?i)\b(abstract|summary|preview|withdrawn|retracted|copyright|publisher|erratum|full.text)\b")


def fingerprint(document: Document) -> str:
    """A hash of the title and text that ignores case, spacing and punctuation. It is empty for an empty document."""
    return _hash(_content(f"{document.title} {document.text}"))


def fingerprints(documents: Sequence[Document]) -> list[frozenset[str]]:
    """The hashes by which each document of a collection is known. Two that share one are the same document.

    A text is boilerplate if it is very short, or if it is short and reads like a publisher's notice or stands under
    three different titles.
    """
    wholes = [fingerprint(document) for document in documents]
    texts = [_content(document.text) for document in documents]
    titled: defaultdict[str, set[str]] = defaultdict(set)
    for document, whole, text in zip(documents, wholes, texts, strict=True):
        if document.title.strip() and len(text) < _BOILERPLATE_LETTERS:
            titled[text].add(whole)

    def identifies(document: Document, text: str) -> bool:
        if len(text) >= _BOILERPLATE_LETTERS:
            return True
        is_notice = len(text) < _BOILERPLATE_LETTERS / 2 and _NOTICE.search(document.text)
        return len(text) >= _PLACEHOLDER_LETTERS and len(titled[text]) < _BOILERPLATE_TITLES and not is_notice

    return [
        frozenset({whole, _hash(text) if identifies(document, text) else ""} - {""})
        for document, whole, text in zip(documents, wholes, texts, strict=True)
    ]


def without_repeats(groups: Iterable[Iterable[Document]]) -> list[list[Document]]:
    """Each group without its empty documents, and without those that came before, in it or in an earlier group."""
    lists = [list(group) for group in groups]
    hashes = iter(fingerprints([document for group in lists for document in group]))
    seen: set[str] = set()

    def is_new(own: frozenset[str]) -> bool:
        new = bool(own) and seen.isdisjoint(own)
        seen.update(own)
        return new

    return [[document for document in group if is_new(next(hashes))] for group in lists]


def letters_fingerprint(document: Document) -> str:
    """The shorter hash in the `corpus.json` of older models. It ignores numbers, so it is only ever looked up."""
    letters = "".join(filter(str.isalpha, (document.title + document.text).lower()))
    return hashlib.sha256(letters.encode()).hexdigest()[:12]


def _content(text: str) -> str:
    """A mark after each number keeps 1.5 apart from 15."""
    return "".join(f"{piece}." if piece[0].isnumeric() else piece for piece in _PIECE.findall(fold(text)))


def _hash(content: str) -> str:
    return content and hashlib.sha256(content.encode()).hexdigest()[:14]
