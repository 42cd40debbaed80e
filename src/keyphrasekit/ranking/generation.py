"""The method "generate": a generator's beams, ranked by its ranker if it has one, and else by their own votes."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from keyphrasekit.errors import InputError
from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.explanation import explained
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.options import GenerationOptions
from keyphrasekit.ranking.selection import Ranking, lowered
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.sources.beams.as_written import paper_ranking
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.beams.votes import RawBeam, evidence_ranking
from keyphrasekit.text.analysis import Analysis

_FEW_BEAMS = 4  # for the fast preset of a generator without a ranker


class Decoded(NamedTuple):
    """A document, and the beams of each of its windows: of whole lists, and of absent phrases alone."""

    analysis: Analysis
    lists: list[list[RawBeam]]
    absent: list[list[RawBeam]]

    def beams(self) -> Iterator[RawBeam]:
        """All of them in a row."""
        return itertools.chain(*self.lists, *self.absent)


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
        if options.num_beams and self.settings.slots:
            raise InputError("num_beams does not apply to a One2Set model, whose slots are decoded greedily")
        if ranker := self._ranker(options):
            ranker.load()
        if self.search(options) or self._absent_search(options):
            _ = self.generator.decoder

    def search(self, options: GenerationOptions) -> Search | None:
        """The search for whole lists of phrases that the options ask for, if any."""
        search = self.settings.search
        if self.ranker and options.preset == "fast":
            return None
        if ranker := self._ranker(options):
            most = max(search.num_beams, ranker.settings.num_beams) if options.preset == "best" else None
            return ranker.settings.search(search, options.num_beams or most)
        beams = min(_FEW_BEAMS, search.num_beams) if options.preset == "fast" else search.num_beams
        return replace(search, num_beams=options.num_beams or beams)

    def takes_sections(self, options: GenerationOptions) -> bool:
        """Whether a long document is ranked section by section. The rankings of beams alone have their own way."""
        return bool(self._ranker(options))

    def rank(self, analyses: Iterable[Analysis], options: GenerationOptions, threads: int) -> Iterator[Ranking]:
        """Each document's ranking. The decoder runs ahead of the rest."""

        def rank_one(decoded: Decoded) -> Ranking:
            analysis = decoded.analysis
            lists, absent = (
                self.generator.read(analysis, raw) if raw else [] for raw in (decoded.lists, decoded.absent)
            )
            if ranker := self._ranker(options):
                phrases = ranker.rank(ranker.features(analysis, lists, absent), options.explain)
                ranking = Ranking(analysis, phrases, lowered(ranker.settings.cut, phrases), ranker.settings.absent_cut)
            elif options.ranking == "paper":
                ranking = Ranking(analysis, paper_ranking(analysis, decoded.lists), 0, 0, untouched=True)
            else:
                cut = self.settings.cut
                ranking = Ranking(analysis, evidence_ranking(lists, self.settings.evidence), cut, cut, untouched=True)
            if not options.explain:
                return ranking
            beams = zip(decoded.beams(), itertools.chain(*lists, *absent), strict=True)
            return ranking._replace(phrases=explained(ranking.phrases, analysis, beams))

        return ordered_map(rank_one, self.decode(analyses, options), threads if self._ranker(options) else 1)

    def decode(self, analyses: Iterable[Analysis], options: GenerationOptions) -> Iterator[Decoded]:
        """What the generator writes for each document under those options."""
        ahead, lists = itertools.tee(self._search_all(analyses, self.search(options), options, absent=False))
        again = (analysis for analysis, _ in ahead)
        absent = self._search_all(again, self._absent_search(options), options, absent=True)
        for (analysis, suggested), (_, listed) in zip(absent, lists, strict=True):
            yield Decoded(analysis, listed, suggested)

    def _ranker(self, options: GenerationOptions) -> Ranker | None:
        return self.ranker if options.ranking == "auto" else None

    def _absent_search(self, options: GenerationOptions) -> Search | None:
        ranker = self._ranker(options)
        return ranker.settings.absent_search if ranker and options.preset != "fast" else None

    def _search_all(
        self, analyses: Iterable[Analysis], search: Search | None, options: GenerationOptions, absent: bool
    ) -> Iterator[tuple[Analysis, list[list[RawBeam]]]]:
        if not search:
            return ((analysis, []) for analysis in analyses)
        return self.generator.decode(analyses, search, options.batch_size, bool(self._ranker(options)), absent)
