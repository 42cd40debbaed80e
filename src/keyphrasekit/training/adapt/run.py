"""Plan the stages, run what is left of them, and write the model with its report."""

from __future__ import annotations

import json
import logging
import math
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

from filelock import FileLock, Timeout

from keyphrasekit.corpora.documents import list_files
from keyphrasekit.errors import InputError, check_count
from keyphrasekit.ranking.configuration import FOLDER
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.reading import Text
from keyphrasekit.runtime.devices import only_device, usable_device
from keyphrasekit.runtime.processes import launched
from keyphrasekit.sources.beams.model import WORDS_FILE, KeyphraseGenerator
from keyphrasekit.training.checkpoints import write_json
from keyphrasekit.store.files import bundled
from keyphrasekit.store.folders import copy_files, folder_digest, replacing
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import MAX_CHARS, Document
from keyphrasekit.training.adapt import report, stages
from keyphrasekit.training.adapt.collection import Parts, read_collection
from keyphrasekit.training.adapt.plan import Plan, Rates, make_plan
from keyphrasekit.training.adapt.timing import measure
from keyphrasekit.training.arguments import strings
from keyphrasekit.training.generator.export import REPLACED
from keyphrasekit.training.ranker import fitting
from keyphrasekit.training.ranker.journal import Journal

logger = logging.getLogger(__name__)
_SAMPLE = 200  # documents that show how familiar a collection is
_NEAR = 0.25  # the share of them that the first bank must know, to be kept


def adapt(documents: Any, output: str | Path, *, device: Any = None, **options: Any) -> dict[str, Any]:
    """See `docs/adapt.md`."""
    if launched():
        raise InputError("adapt runs as one process; for several, use `keyphrasekit train`")
    with only_device(f"cuda:{device}" if isinstance(device, int) else device and str(device)):
        return _adapt(documents, output, **options)


def _adapt(
    documents: Any,
    output: str | Path,
    *,
    labelled: Any = None,
    held_out: Any = None,
    model: str | Path | None = None,
    time_budget: float = 30,
    checkpoints: str | Path | None = None,
    seed: int = 1,
    overwrite: bool = False,
    fields: Mapping[str, str] | None = None,
    max_chars: int = MAX_CHARS,
) -> dict[str, Any]:
    started, output = time.monotonic(), Path(output)
    if isinstance(time_budget, bool) or not isinstance(time_budget, Real) or not 0 < float(time_budget) < math.inf:
        raise InputError(f"time_budget must be a number of minutes above 0, not {time_budget!r}")
    check_count("seed", seed, least=0)
    files = list_files(strings("documents", documents) + strings("labelled", labelled))
    work = Path(checkpoints or f"{output.resolve()}-checkpoints")
    generator = KeyphraseGenerator(bundled("models/generator") if model is None else model).to(usable_device())
    _check_folders(output, work, generator.folder, overwrite)
    first = Ranker.of(generator) if generator.settings else None
    if first is None:
        raise InputError(f"{model} has no ranker to adapt: add one with `keyphrasekit train ranker-cpu generator=...`")
    collection = read_collection(files, strings("held_out", held_out), first.seen, seed, fields, max_chars)
    for note in collection.notes:
        warnings.warn(note, stacklevel=2)

    identity = {
        "documents": collection.digest,
        "model": folder_digest(generator.folder),
        "time budget": time_budget,
        "seed": seed,
    }
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"another run is using {work}") from None
    with lock:
        if (saved := _saved_plan(work, identity)) is None:
            logger.info("Timing a few steps")
            rates = measure(generator, first, collection)
            saved = make_plan(collection, rates, time_budget, time.monotonic() - started), rates
            write_json(work / "adapt.json", {"identity": identity, "plan": saved[0], "rates": saved[1]})
        plan, rates = saved
        rows = plan.rows(collection, rates)
        logger.info(
            "Plan, within %g minutes:\n%s", time_budget, "\n".join("  {:18}{:32}{:>6} min".format(*r) for r in rows)
        )
        parts = collection.split(plan.held_out, plan.ranker)
        adapted, second = _train(generator, first, parts, plan, rates, seed, work)
        before, after = (
            report.tag(ranker, Journal(work / f"beams-{name}.jsonl", own, ranker.bank.phrases), parts.held_out, name)
            for name, own, ranker in (("before", generator, first), ("after", adapted, second))
        )
        results = report.results(parts, before, after, collection.notes)
        with replacing(output, stale=REPLACED) as folder:
            copy_files(adapted.folder, folder)
            report.write(folder, generator, results, parts.held_out, before, after, rows)
    return results


def _train(
    generator: KeyphraseGenerator,
    first: Ranker,
    parts: Parts,
    plan: Plan,
    rates: Rates,
    seed: int,
    work: Path,
) -> tuple[KeyphraseGenerator, Ranker]:
    adapted = KeyphraseGenerator(stages.train_bart(generator, first.embedder, parts, plan, rates, seed, work))
    folder = adapted.folder / FOLDER
    # Without labels, a tenth of the documents stay out of the bank, to show what is familiar to it.
    aside = [] if parts.labelled else parts.unlabelled[: min(100, max(3, len(parts.unlabelled) // 10))]
    if not folder.is_dir():
        spans = stages.train_spans(first, parts, plan, rates, seed, work)
        documents = parts.labelled[: plan.bank] or stages.mined_labels(parts.unlabelled[len(aside) :][: plan.bank])
        familiar = [value >= first.settings.least_familiarity for value in _familiarities(first, documents[:_SAMPLE])]
        earlier = first.bank if fmean(familiar) >= _NEAR else None
        logger.info("Adding to the phrase bank" if earlier else "Building a new phrase bank, for other subjects")
        fitting.assemble(folder, spans, first.embedder, first.settings.embedder, documents, earlier)
    ranker = Ranker(folder, adapted.to(generator.device).device)
    ranker.remember(parts.labelled + parts.ranker, first.seen)
    least = fitting.least_familiarity(_familiarities(ranker, aside) or [0])
    ranker.update(replace(first.settings, least_familiarity=least), first.network)
    if parts.ranker:
        logger.info("Fitting the ranker")
        journal = Journal(work / "beams-after.jsonl", adapted, ranker.bank.phrases)
        dossiers = fitting.examine_all(ranker, journal, parts.ranker, "Ranker")
        fitting.tune(ranker, fitting.learn(dossiers, parts.ranker, seed, first.network), dossiers, parts.ranker)
    return adapted, ranker


def _familiarities(ranker: Ranker, documents: Sequence[Document]) -> list[float]:
    return [ranker.bank.familiarity(Text(Analysis(document)).terms) for document in documents]


def _saved_plan(work: Path, identity: dict[str, Any]) -> tuple[Plan, Rates] | None:
    if not (work / "adapt.json").is_file():
        return None
    saved = json.loads((work / "adapt.json").read_text(encoding="utf-8"))
    if changed := [name for name in identity if identity[name] != saved["identity"].get(name)]:
        raise InputError(
            f"{work} holds a run that differs in its {' and '.join(changed)}: restore that to resume, or "
            "delete the folder to start afresh"
        )
    logger.info("Resuming from %s", work)
    return Plan(*saved["plan"]), Rates(*saved["rates"])


def _check_folders(output: Path, work: Path, source: Path, overwrite: bool) -> None:
    def in_use(folder: Path) -> bool:
        return folder.exists() and (folder.is_file() or any(path.name != ".lock" for path in folder.iterdir()))

    if work.resolve().is_relative_to(output.resolve()):
        raise InputError(f"checkpoints must be outside {output}, which is meant to be shared")
    if output.resolve() == source.resolve():
        raise InputError(f"{output} is the model to start from, and would be lost; choose another output")
    if in_use(work) and not (work / "adapt.json").is_file():
        raise InputError(f"{work} holds other files; name a new folder with --checkpoints")
    if in_use(output) and not (output / WORDS_FILE).is_file():
        raise InputError(f"{output} holds something other than a generator; choose a new folder")
    if in_use(output) and not overwrite and not (work / "generator" / FOLDER).is_dir():
        raise InputError(f"{output} holds a model from another run; pass --overwrite to replace it")
