"""The method "generate": a generator's beams, ranked by its ranker if it has one, and else by their own votes."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.options import GenerationOptions
from keyphrasekit.ranking.selection import Ranking, lowered
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import RawBeam, evidence_ranking, paper_ranking
from keyphrasekit.text.analysis import Analysis

Decoded = tuple[Analysis, list[list[RawBeam]]]
_FEW_BEAMS = 4  # for the fast preset of a generator without a ranker


class Generation:
    """A generator's folder. `hub` may hold the Hub client's `token` and `cache_dir`, for the base models."""

    def __init__(self, folder: Path, runtime: Runtime, **hub: Any) -> None:
        self.folder = folder
        self.settings = GeneratorConfig.read(folder)
        self.ranker = Ranker(folder / FOLDER, runtime, **hub) if (folder / FOLDER).is_dir() else None
        self.runtime = runtime
        self._hub = hub

    @cached_property
    def generator(self) -> Generator:
        """BART, whose shortlist can spell the bank's commonest phrases."""
        return Generator(self.folder, self.runtime, self.ranker.bank.commonest if self.ranker else (), **self._hub)

    def load(self, options: GenerationOptions) -> None:
        """Open the parts that the options need, so that a download or a damaged file shows now."""
        if self.ranker and options.ranking == "auto":
            self.ranker.load()
        if self.search(options) or self._absent_search(options):
            _ = self.generator.decoder

    def search(self, options: GenerationOptions) -> Search | None:
        """The search for whole lists of phrases that the options ask for, if any."""
        search = self.settings.search
        if self.ranker and options.preset == "fast":
            return None
        if self.ranker and options.ranking == "auto":
            most = max(search.num_beams, self.ranker.settings.num_beams) if options.preset == "best" else None
            return self.ranker.settings.search(search, options.num_beams or most)
        beams = min(_FEW_BEAMS, search.num_beams) if options.preset == "fast" else search.num_beams
        return replace(search, num_beams=options.num_beams or beams)

    def takes_sections(self, options: GenerationOptions) -> bool:
        """Whether a long document is ranked section by section. The rankings of beams alone have their own way."""
        return bool(self.ranker) and options.ranking == "auto"

    def rank(self, analyses: Iterable[Analysis], options: GenerationOptions, threads: int) -> Iterator[Ranking]:
        """Each document's ranking. The decoder runs ahead of the rest."""
        ranker = self.ranker if options.ranking == "auto" else None
        ahead, lists = itertools.tee(self._decode(analyses, self.search(options), options, absent=False))
        suggestions = self._decode(
            (analysis for analysis, _ in ahead), self._absent_search(options), options, absent=True
        )

        def rank_one(item: tuple[Decoded, Decoded]) -> Ranking:
            analysis = item[0][0]
            suggested, windows = (self.generator.read(analysis, beams) if beams else [] for _, beams in item)
            if ranker:
                phrases = ranker.rank(ranker.features(analysis, windows, suggested))
                return Ranking(analysis, phrases, lowered(ranker.settings.cut, phrases), ranker.settings.absent_cut)
            if options.ranking == "paper":
                return Ranking(analysis, paper_ranking(windows), 0, 0, untouched=True)
            cut = self.settings.cut
            return Ranking(analysis, evidence_ranking(windows, self.settings.evidence), cut, cut, untouched=True)

        return ordered_map(rank_one, zip(suggestions, lists, strict=True), threads if ranker else 1)

    def _absent_search(self, options: GenerationOptions) -> Search | None:
        if self.ranker and options.ranking == "auto" and options.preset != "fast":
            return self.ranker.settings.absent_search
        return None

    def _decode(
        self, analyses: Iterable[Analysis], search: Search | None, options: GenerationOptions, absent: bool
    ) -> Iterator[Decoded]:
        if not search:
            return ((analysis, []) for analysis in analyses)
        shortlist = bool(self.ranker) and options.ranking == "auto"
        return self.generator.decode(analyses, search, options.batch_size, shortlist, absent)
