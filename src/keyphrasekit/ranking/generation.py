"""The method "generate": a generator's beams, ranked by its ranker if it has one, and else by their own votes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.options import GenerationOptions
from keyphrasekit.ranking.selection import Ranking
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import RawBeam, evidence_ranking, paper_ranking
from keyphrasekit.text.analysis import Analysis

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
        if self.search(options):
            _ = self.generator.decoder

    def search(self, options: GenerationOptions) -> Search | None:
        """The beam search that the options ask for, or None if BART does not run."""
        search = self.settings.search
        if self.ranker and options.preset == "fast":
            return None
        if self.ranker and options.ranking == "auto":
            most = max(search.num_beams, self.ranker.settings.num_beams) if options.preset == "best" else None
            return self.ranker.settings.search(search, options.num_beams or most)
        beams = min(_FEW_BEAMS, search.num_beams) if options.preset == "fast" else search.num_beams
        return replace(search, num_beams=options.num_beams or beams)

    def rank(self, analyses: Iterable[Analysis], options: GenerationOptions, threads: int) -> Iterator[Ranking]:
        """Each document's ranking. The decoder runs ahead of the rest."""
        ranker = self.ranker if options.ranking == "auto" else None
        search = self.search(options)
        decoded: Iterable[tuple[Analysis, list[list[RawBeam]]]] = ((analysis, []) for analysis in analyses)
        if search:
            by_default = options.preset == "balanced" and not options.num_beams
            opening = ranker.settings.opening if ranker and by_default else None
            decoded = self.generator.decode(analyses, search, options.batch_size, bool(ranker), opening)

        def rank_one(item: tuple[Analysis, list[list[RawBeam]]]) -> Ranking:
            analysis, beams = item
            windows = self.generator.read(analysis, beams) if beams else []
            if ranker:
                phrases = ranker.rank(ranker.features(analysis, windows))
                return Ranking(analysis, phrases, ranker.settings.cut, ranker.settings.absent_cut)
            if options.ranking == "paper":
                return Ranking(analysis, paper_ranking(windows), 0, 0)
            cut = self.settings.cut
            return Ranking(analysis, evidence_ranking(windows, self.settings.evidence), cut, cut)

        return ordered_map(rank_one, decoded, threads if ranker else 1)
