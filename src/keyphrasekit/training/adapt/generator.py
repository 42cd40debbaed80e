"""Adapt a generator with its span model, bank and ranker, for a collection in English."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from keyphrasekit.errors import InputError
from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.adapt import report, stages
from keyphrasekit.training.adapt.collection import Collection, Parts
from keyphrasekit.training.adapt.plan import Rates, Row, Schedule, make_plan
from keyphrasekit.training.adapt.timing import measure
from keyphrasekit.training.output import GENERATOR
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.assembly import assemble
from keyphrasekit.training.ranker.journal import BeamJournal

logger = logging.getLogger(__name__)
_SAMPLE = 200  # documents that show how familiar a collection is
_UNFAMILIAR = 0.05  # the share of a collection's documents that get no suggestions from such a ranker's bank
_NEAR = 0.25  # the share of them that the first bank must know, to be kept


class GeneratorAdaptation:
    """The first model's `folder`, and how and where to train it further. A plan is JSON, so that it can be saved."""

    kind = GENERATOR

    def __init__(self, folder: Path, seed: int, work: Path) -> None:
        self.folder = folder
        self._generator = Generator(folder, Runtime.choose())
        if not (folder / FOLDER).is_dir():
            raise InputError(f"{folder} has no ranker to adapt: add one with `keyphrasekit train ranker-cpu`")
        self._ranker = Ranker(folder / FOLDER, self._generator.runtime)
        self._seed = seed
        self._work = work
        self.seen = CorpusRecord.load(self._ranker.folder)
        self.has_trained = (work / "generator" / FOLDER).is_dir()

    def plan(self, collection: Collection, minutes: float, started: float) -> dict[str, Any]:
        """Time a few documents, and share out what is left of the budget."""
        rates = measure(self._generator, self._ranker, collection)
        return {"plan": make_plan(collection, rates, minutes, time.monotonic() - started), "rates": rates}

    def stages(self, collection: Collection, saved: dict[str, Any]) -> tuple[Parts, list[Row]]:
        """The part that each document plays, and the plan as it is shown."""
        plan = Schedule(*saved["plan"])
        return collection.split(plan.held_out, plan.ranker), plan.rows(collection, Rates(*saved["rates"]))

    def train(self, parts: Parts, saved: dict[str, Any]) -> Path:
        """Train what is left, and give a folder with the adapted model."""
        plan = Schedule(*saved["plan"])
        rates = Rates(*saved["rates"])
        return _train(self._generator, self._ranker, parts, plan, rates, self._seed, self._work).folder.parent

    def predictions(self, folder: Path, documents: Sequence[Document]) -> report.Predictions:
        """The phrases of the first model or the adapted one."""
        is_first = folder == self.folder
        ranker = self._ranker if is_first else Ranker(folder / FOLDER, self._ranker.runtime)
        name = "before" if is_first else "after"
        journal = BeamJournal(self._work / f"beams-{name}.jsonl", folder, ranker)
        lists = fitting.rank_all(ranker, journal.features(documents, name.title()))
        return report.Predictions(lists, fitting.above_cuts(lists, ranker.settings))

    def card(self, results: dict[str, Any], rows: Sequence[Row]) -> str:
        """The README of the adapted model."""
        bases = [self._generator.settings.base_models["generator"]]
        return report.adapted_card("keyphrase-generation", self.folder, bases, self._generator.relation, results, rows)


def _train(
    generator: Generator,
    first: Ranker,
    parts: Parts,
    plan: Schedule,
    rates: Rates,
    seed: int,
    work: Path,
) -> Ranker:
    adapted = stages.train_bart(generator, first, parts, plan, rates, seed, work)
    folder = adapted / FOLDER
    # Without labels, a tenth of the documents stay out of the bank, to show what is familiar to it.
    aside = [] if parts.labelled else parts.unlabelled[: min(100, max(3, len(parts.unlabelled) // 10))]
    if not folder.is_dir():
        weight = stages.bank_weight(first)
        trained = stages.train_spans(first.spans, parts.labelled, plan.spans, rates.spans, seed, work, weight)
        spans = SpanModel(trained, first.runtime)
        documents = parts.labelled[: plan.bank] or stages.mined_labels(parts.unlabelled[len(aside) :][: plan.bank])
        familiar = [value >= first.settings.least_familiarity for value in _familiarities(first, documents[:_SAMPLE])]
        earlier = first.bank if fmean(familiar) >= _NEAR else None
        logger.info("Adding to the phrase bank" if earlier else "Building a new phrase bank, for other subjects")
        assemble(folder, first.settings, spans, first.embedder, documents, earlier)
    CorpusRecord.load(first.folder).including(parts.labelled + parts.ranker).save(folder)
    ranker = Ranker(folder, first.runtime)
    ranker.settings = first.settings
    if first.settings.least_familiarity:  # its network has not learned to weigh that
        least = np.quantile(_familiarities(ranker, aside or parts.ranker) or [0], _UNFAMILIAR)
        ranker.settings = replace(first.settings, least_familiarity=round(float(least), 3))
    ranker.network = first.network
    if parts.ranker:
        logger.info("Fitting the ranker")
        features = BeamJournal(work / "beams-after.jsonl", adapted, ranker).features(parts.ranker, "Ranker")
        ranker.network = fitting.learn(features, parts.ranker, seed, first.network)
        fitting.tune(ranker, features, parts.ranker)
    fitting.save(ranker)
    return ranker


def _familiarities(ranker: Ranker, documents: Sequence[Document]) -> list[float]:
    return [ranker.bank.familiarity(Analysis(document).terms) for document in documents]
