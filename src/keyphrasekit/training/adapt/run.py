"""Plan the stages, run what is left of them, and write the model with its report."""

import logging
import math
import time
import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager
from numbers import Real
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from keyphrasekit.corpora.documents import list_files
from keyphrasekit.ensemble import multilingual
from keyphrasekit.errors import InputError, check_count
from keyphrasekit.runtime.devices import only_device
from keyphrasekit.runtime.processes import launched
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import REPORT, bundled, fetch
from keyphrasekit.store.folders import copy_files, folder_digest
from keyphrasekit.store.resume import check_same_run
from keyphrasekit.text.document import MAX_CHARS
from keyphrasekit.text.languages.detection import main_language
from keyphrasekit.training.adapt import report
from keyphrasekit.training.adapt.collection import Collection, make_collection, read_given
from keyphrasekit.training.adapt.extractor import ExtractorAdaptation
from keyphrasekit.training.adapt.generator import GeneratorAdaptation
from keyphrasekit.training.arguments import as_paths
from keyphrasekit.training.checkpoints import read_json, write_json
from keyphrasekit.training.output import GENERATOR, OutputFolder

logger = logging.getLogger(__name__)
Adaptation = GeneratorAdaptation | ExtractorAdaptation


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
    with as_paths(documents=documents, labelled=labelled, held_out=held_out) as (own, more, held):
        given = read_given(list_files(own + more), held, fields, max_chars)
    language = main_language(given.documents)
    first = fetch(model) if model else bundled("models/generator" if language == "en" else multilingual.FOLDER)
    with only_device(f"cuda:{device}" if isinstance(device, int) else device and str(device)):
        kind = ExtractorAdaptation if multilingual.is_multilingual(first) else GeneratorAdaptation
        adaptation = kind(first, seed, work)
        destination = OutputFolder(Path(output), work, adaptation.kind, "adapt", overwrite)
        _check_folders(destination, adaptation)
        collection = make_collection(given, adaptation.seen, seed, generates=adaptation.kind is GENERATOR)
        for note in collection.notes:
            warnings.warn(note, stacklevel=2)
        with _lock(work):
            plan = _plan(adaptation, collection, time_budget, started, seed, work)
            parts, rows = adaptation.stages(collection, plan)
            lines = ("  {:18}{:32}{:>6} min".format(*row) for row in rows)
            logger.info("Plan, within %g minutes:\n%s", time_budget, "\n".join(lines))
            adapted = adaptation.train(parts, plan)
            logger.info("Tagging the held-out documents, before and after")
            before, after = (adaptation.predictions(folder, parts.held_out) for folder in (first, adapted))
            results = report.results(parts, before, after, collection.notes, language)
            results["examples"] = str(work / "examples.html")
            write_text(work / "examples.html", report.examples_page(parts.held_out, before, after))
            with destination.writing() as folder:
                if results["kept"] == "adapted":
                    copy_files(adapted, folder)
                    write_text(folder / "README.md", adaptation.card(results, rows))
                else:
                    copy_files(first, folder, without=[REPORT])
                write_text(folder / REPORT, report.scores_page(results, rows))
    return results


def _lock(work: Path) -> AbstractContextManager[Any]:
    work.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(work / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"another run is using {work}") from None


def _plan(
    adaptation: Adaptation, collection: Collection, minutes: float, started: float, seed: int, work: Path
) -> dict[str, Any]:
    """The plan that the run began with, or else a new one."""
    model = folder_digest(adaptation.folder)
    identity = {"documents": collection.digest, "model": model, "time budget": minutes, "seed": seed}
    if (work / "adapt.json").is_file():
        saved: dict[str, Any] = read_json(work / "adapt.json")
        check_same_run(work, saved["identity"], identity, "delete the folder")
        logger.info("Resuming from %s", work)
        return saved
    logger.info("Timing a few steps")
    plan = adaptation.plan(collection, minutes, started)
    write_json(work / "adapt.json", {"identity": identity, **plan})
    return plan


def _check_folders(output: OutputFolder, adaptation: Adaptation) -> None:
    work = output.checkpoints
    if output.path.resolve() == adaptation.folder.resolve():
        raise InputError(f"{output.path} is the model to start from, and would be lost; choose another output")
    if any(not path.name.startswith(".") for path in work.glob("*")) and not (work / "adapt.json").is_file():
        raise InputError(f"{work} holds other files; name a new folder with --checkpoints")
    output.check(resumes=adaptation.has_trained)
