"""What a model's folder keeps of its training documents: word counts, and hashes. Never their text."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.config import read_config
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import fingerprints, letters_fingerprint
from keyphrasekit.text.protocol import meng_tokens

CORPUS_FILE = "corpus.json"
_WORDS = 3_000  # rarer words all get nearly the full weight in SIFRank


@dataclass(frozen=True)
class CorpusRecord:
    """`frequencies` holds the commonest words' shares of the corpus."""

    frequencies: dict[str, float]
    documents: list[str]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "CorpusRecord":
        """Count the words."""
        counts: Counter[str] = Counter()
        documents = list(documents)
        for document in documents:
            counts.update(meng_tokens(f"{document.title} {document.text}"))
        total = counts.total()
        frequencies = {word: round(n / total, 7) for word, n in counts.most_common(_WORDS) if n > 1}
        return cls(frequencies, []).including(documents)

    def including(self, documents: Iterable[Document] = (), hashes: Iterable[str] = ()) -> "CorpusRecord":
        """A copy that also knows these documents, and those with these hashes."""
        known = self._hashes.union(hashes, *fingerprints(list(documents)))
        return CorpusRecord(self.frequencies, sorted(known))

    @classmethod
    def load(cls, folder: Path) -> "CorpusRecord":
        """What `save` wrote."""
        return read_config(cls, folder / CORPUS_FILE)

    def save(self, folder: Path) -> None:
        """Write the record beside the weights."""
        data = {"frequencies": self.frequencies, "documents": self.documents}
        write_text(folder / CORPUS_FILE, json.dumps(data, separators=(",", ":")) + "\n")

    def __contains__(self, document: Document) -> bool:
        return not self._hashes.isdisjoint({*fingerprints([document])[0], letters_fingerprint(document)})

    @cached_property
    def _hashes(self) -> frozenset[str]:
        return frozenset(self.documents)
