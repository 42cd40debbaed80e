"""Plan the stages, run what is left of them, and write the model with its report."""

import logging
import math
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from keyphrasekit.corpora.documents import list_files
from keyphrasekit.errors import InputError, check_count
from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.devices import only_device
from keyphrasekit.runtime.processes import launched
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import REPORT, bundled, fetch
from keyphrasekit.store.folders import copy_files, folder_digest
from keyphrasekit.store.resume import check_same_run
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.training.adapt import report, stages
from keyphrasekit.training.adapt.collection import Collection, Parts, read_collection
from keyphrasekit.training.adapt.plan import Rates, Schedule, make_plan
from keyphrasekit.training.adapt.timing import measure
from keyphrasekit.training.arguments import as_paths
from keyphrasekit.training.checkpoints import read_json, write_json
from keyphrasekit.training.output import GENERATOR, OutputFolder
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.assembly import assemble
from keyphrasekit.training.ranker.journal import BeamJournal

logger = logging.getLogger(__name__)
_SAMPLE = 200  # documents that show how familiar a collection is
_UNFAMILIAR = 0.05  # the share of a collection's documents that get no suggestions from such a ranker's bank
_NEAR = 0.25  # the share of them that the first bank must know, to be kept


def adapt(
    documents: Any,
    output: str | Path,
    *,
    labelled: Any = None,
    held_out: Any = None,
    model: str | Path | None = None,
    time_budget: float = 30,
    checkpoints: str | Path | None = None,
    seed: int = 1,
    device: Any = None,
    overwrite: bool = False,
    fields: Mapping[str, str] | None = None,
    max_chars: int = MAX_CHARS,
) -> dict[str, Any]:
    """Train a model further on a collection, and save the better of the two. `docs/adapt.md` explains each argument."""
    if launched():
        raise InputError("adapt runs as one process; for several, use `keyphrasekit train`")
    started = time.monotonic()
    if isinstance(time_budget, bool) or not isinstance(time_budget, Real) or not 0 < float(time_budget) < math.inf:
        raise InputError(f"time_budget must be a number of minutes above 0, not {time_budget!r}")
    check_count("seed", seed, least=0)
    work = Path(checkpoints or f"{Path(output).resolve()}-checkpoints")
    destination = OutputFolder(Path(output), work, GENERATOR, "adapt", overwrite)
    with only_device(f"cuda:{device}" if isinstance(device, int) else device and str(device)):
        generator = Generator(bundled("models/generator") if model is None else fetch(model), Runtime.choose())
        _check_folders(destination, generator.folder)
        if not (generator.folder / FOLDER).is_dir():
            raise InputError(f"{model} has no ranker to adapt: add one with `keyphrasekit train ranker-cpu`")
        first = Ranker(generator.folder / FOLDER, generator.runtime)
        seen = CorpusRecord.load(first.folder)
        with as_paths(documents=documents, labelled=labelled, held_out=held_out) as (own, more, held):
            collection = read_collection(list_files(own + more), held, seen, seed, fields, max_chars)
        for note in collection.notes:
            warnings.warn(note, stacklevel=2)
        with _lock(work):
            plan, rates = _plan(generator, first, collection, time_budget, started, seed, work)
            rows = plan.rows(collection, rates)
            lines = ("  {:18}{:32}{:>6} min".format(*row) for row in rows)
            logger.info("Plan, within %g minutes:\n%s", time_budget, "\n".join(lines))
            parts = collection.split(plan.held_out, plan.ranker)
            second = _train(generator, first, parts, plan, rates, seed, work)
            before = report.tag(generator.folder, first, parts.held_out, work, "before")
            adapted = second.folder.parent
            after = report.tag(adapted, second, parts.held_out, work, "after")
            results = report.results(parts, before, after, collection.notes)
            results["examples"] = str(work / "examples.html")
            write_text(work / "examples.html", report.examples_page(parts.held_out, before, after))
            with destination.writing() as folder:
                if results["kept"] == "adapted":
                    copy_files(adapted, folder)
                    write_text(folder / "README.md", report.adapted_card(generator, results, rows))
                else:
                    copy_files(generator.folder, folder, without=[REPORT])
                write_text(folder / REPORT, report.scores_page(results, rows))
    return results


def _lock(work: Path) -> AbstractContextManager[Any]:
    work.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(work / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"another run is using {work}") from None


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
        spans = SpanModel(stages.train_spans(first, parts, plan, rates, seed, work), first.runtime)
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


def _plan(
    generator: Generator,
    ranker: Ranker,
    collection: Collection,
    minutes: float,
    started: float,
    seed: int,
    work: Path,
) -> tuple[Schedule, Rates]:
    """The plan that the run began with, or else a new one."""
    model = folder_digest(generator.folder)
    identity = {"documents": collection.digest, "model": model, "time budget": minutes, "seed": seed}
    if (work / "adapt.json").is_file():
        saved = read_json(work / "adapt.json")
        check_same_run(work, saved["identity"], identity, "delete the folder")
        logger.info("Resuming from %s", work)
        return Schedule(*saved["plan"]), Rates(*saved["rates"])
    logger.info("Timing a few steps")
    rates = measure(generator, ranker, collection)
    plan = make_plan(collection, rates, minutes, time.monotonic() - started)
    write_json(work / "adapt.json", {"identity": identity, "plan": plan, "rates": rates})
    return plan, rates


def _check_folders(output: OutputFolder, source: Path) -> None:
    work = output.checkpoints
    if output.path.resolve() == source.resolve():
        raise InputError(f"{output.path} is the model to start from, and would be lost; choose another output")
    if any(not path.name.startswith(".") for path in work.glob("*")) and not (work / "adapt.json").is_file():
        raise InputError(f"{work} holds other files; name a new folder with --checkpoints")
    output.check(resumes=(work / "generator" / FOLDER).is_dir())
