"""What an encoder's folder keeps of its training documents: word counts, and a hash of each. Never their text."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document
from keyphrasekit.text.protocol import meng_tokens

_FILE = "corpus.json"
_WORDS = 3_000  # rarer words all get nearly the full weight in SIFRank


def fingerprint(document: Document) -> str:
    """The same for a document in any case, spacing and punctuation."""
    letters = "".join(filter(str.isalpha, (document.title + document.text).lower()))
    return hashlib.sha256(letters.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class CorpusRecord:
    """`frequencies` holds the commonest words' shares of the corpus."""

    frequencies: dict[str, float]
    documents: list[str]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> CorpusRecord:
        """Count the words."""
        counts: Counter[str] = Counter()
        hashes = set()
        for document in documents:
            counts.update(meng_tokens(f"{document.title} {document.text}"))
            hashes.add(fingerprint(document))
        total = counts.total()
        return cls({word: round(n / total, 7) for word, n in counts.most_common(_WORDS) if n > 1}, sorted(hashes))

    @classmethod
    def load(cls, folder: Path) -> CorpusRecord:
        """What `save` wrote."""
        try:
            return cls(**json.loads((folder / _FILE).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            raise InputError(f"{folder} is incomplete: {_FILE} is missing or damaged") from None

    def save(self, folder: Path) -> None:
        """Write the record beside the weights."""
        data = {"frequencies": self.frequencies, "documents": self.documents}
        (folder / _FILE).write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")

    def __contains__(self, document: Document) -> bool:
        return fingerprint(document) in self._hashes

    @cached_property
    def _hashes(self) -> frozenset[str]:
        return frozenset(self.documents)
