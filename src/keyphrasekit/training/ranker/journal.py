"""Decode documents for a fit, keeping the beams in a file, since they are the slow part of a run that may be killed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm.auto import tqdm

from keyphrasekit.ranking.configuration import RankerConfig
from keyphrasekit.runtime.backends import load_backend
from keyphrasekit.sources.beams.configuration import Search
from keyphrasekit.sources.beams.decoding import Prepared, prepare, read_windows
from keyphrasekit.sources.beams.model import KeyphraseGenerator
from keyphrasekit.sources.beams.phrases import Beam, Reading
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.document import Document

_AHEAD = 16


class BeamJournal:
    """One generator's beams. The caller sees to it that the file is never used with another."""

    def __init__(self, path: Path, generator: KeyphraseGenerator, phrases: Sequence[str]) -> None:
        self._journal = Journal(path)
        self._generator = generator
        self._phrases = phrases

    def read(
        self, documents: Sequence[Document], settings: RankerConfig, num_beams: int | None, label: str
    ) -> Iterator[tuple[Prepared, list[list[Reading]]]]:
        """What `decode` gives, from the file where it can."""
        generator = self._generator
        known = {name: [[Beam(*beam) for beam in window] for window in windows] for name, windows in self._journal}
        search = settings.search(generator.settings.search, num_beams)
        names = [_entry_name(document, search) for document in documents]
        missing = {name: document for name, document in zip(names, documents, strict=True) if name not in known}
        sources = {name: prepare(generator, document).sources for name, document in missing.items()}
        if sources:
            windows = (source for own in sources.values() for source in own)
            beams = load_backend(generator, "auto", self._phrases).decode(windows, search, _AHEAD, shortlist=True)
        with self._journal.appending() as append:
            for name, document in zip(names, tqdm(documents, label, unit="doc", disable=None), strict=True):
                if name not in known:
                    known[name] = [next(beams) for _ in sources[name]]
                    append([name, known[name]])
                prepared = prepare(generator, document)
                yield prepared, read_windows(generator, prepared, known[name])


def _entry_name(document: Document, search: Search) -> str:
    """What a document's beams are kept under."""
    return hashlib.sha256(ascii((document.title, document.text, search)).encode()).hexdigest()[:20]
