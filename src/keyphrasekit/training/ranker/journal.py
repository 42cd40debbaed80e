"""Decode documents for a fit, keeping the beams in a file, since they are the slow part of a run that may be killed."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from tqdm.auto import tqdm

from keyphrasekit.ranking.features import Features
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.interface import Search
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import RawBeam
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document


class BeamJournal:
    """The beams of the generator in a folder. The caller sees to it that the file is never used with another."""

    def __init__(self, path: Path, generator: Path, ranker: Ranker) -> None:
        self._journal = Journal(path)
        self._generator = Generator(generator, ranker.runtime, ranker.bank.commonest)
        self._ranker = ranker

    def features(self, documents: Sequence[Document], label: str, num_beams: int | None = None) -> list[Features]:
        """Each document's candidates and their features. Only documents that the file lacks are decoded."""
        generator = self._generator
        search = self._ranker.settings.search(generator.settings.search, num_beams)
        opening = None if num_beams else self._ranker.settings.opening
        known = dict(self._journal)
        names = [_entry_name(document, search, opening) for document in documents]
        missing = {name: document for name, document in zip(names, documents, strict=True) if name not in known}
        decoded = generator.decode(map(Analysis, missing.values()), search, shortlist=True, opening=opening)
        features = []
        with self._journal.appending() as append:
            for name, document in zip(names, tqdm(documents, label, unit="doc", disable=None), strict=True):
                if name not in known:
                    known[name] = next(decoded)[1]
                    append([name, known[name]])
                analysis = Analysis(document)
                windows = generator.read(analysis, ([RawBeam(*beam) for beam in own] for own in known[name]))
                features.append(self._ranker.features(analysis, windows))
        return features


def _entry_name(document: Document, search: Search, opening: int | None) -> str:
    return hashlib.sha256(ascii((document.title, document.text, search, opening)).encode()).hexdigest()[:20]
