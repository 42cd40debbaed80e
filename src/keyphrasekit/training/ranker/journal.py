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

_WITHOUT_LISTS = 7  # documents, for each one with


class BeamJournal:
    """The beams of the generator in a folder. The caller sees to it that the file is never used with another."""

    def __init__(self, path: Path, generator: Path, ranker: Ranker) -> None:
        self._journal = Journal(path)
        self._generator = Generator(generator, ranker.runtime, ranker.bank.commonest)
        self._ranker = ranker

    def features(self, documents: Sequence[Document], label: str, num_beams: int | None = None) -> list[Features]:
        """Each document's candidates and their features. Only documents that the file lacks are decoded."""
        settings = self._ranker.settings
        lists = self._beams(documents, settings.search(self._generator.settings.search, num_beams), label, absent=False)
        suggestions = self._beams(documents, settings.absent_search, label, absent=True)
        features = []
        for document, *beams in zip(tqdm(documents, label, unit="doc", disable=None), lists, suggestions, strict=True):
            analysis = Analysis(document)
            features.append(self._ranker.features(analysis, *(self._generator.read(analysis, own) for own in beams)))
        return features

    def mixed_features(self, documents: Sequence[Document], widths: Sequence[int]) -> list[Features]:
        """Features under each of those numbers of beams in turn, so that a network learns to allow for `num_beams`.

        Where BART writes no lists by default, most documents get none.
        """
        default = self._ranker.settings.num_beams
        turns = [*widths, *[0] * (0 if default else _WITHOUT_LISTS * len(widths))]
        features: dict[int, Features] = {}
        for width in dict.fromkeys(turns):
            places = [place for place in range(len(documents)) if turns[place % len(turns)] == width]
            found = self.features([documents[n] for n in places], f"{width} beams", None if width == default else width)
            features.update(zip(places, found, strict=True))
        return [features[place] for place in sorted(features)]

    def _beams(
        self, documents: Sequence[Document], search: Search | None, label: str, absent: bool
    ) -> list[list[list[RawBeam]]]:
        if not search:
            return [[] for _ in documents]
        known = dict(self._journal)
        names = [_entry_name(document, search, absent) for document in documents]
        missing = {name: document for name, document in zip(names, documents, strict=True) if name not in known}
        if missing:
            decoded = self._generator.decode(map(Analysis, missing.values()), search, shortlist=True, absent=absent)
            with self._journal.appending() as append:
                for name, (_, beams) in zip(
                    tqdm(missing, f"{label}: BART", unit="doc", disable=None), decoded, strict=True
                ):
                    known[name] = beams
                    append([name, beams])
        return [[[RawBeam(*beam) for beam in window] for window in known[name]] for name in names]


def _entry_name(document: Document, search: Search, absent: bool) -> str:
    return hashlib.sha256(ascii((document.title, document.text, search, absent)).encode()).hexdigest()[:20]
