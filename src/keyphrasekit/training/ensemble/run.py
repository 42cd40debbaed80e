"""Labelled files in; an ensemble, its card and its report out."""

import logging
import random
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from keyphrasekit.ensemble.configuration import EnsembleConfig
from keyphrasekit.ensemble.learner_set import LearnerSet, built_in_learner
from keyphrasekit.ensemble.model import Ensemble
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.ensemble.user_learners import approval, open_learner
from keyphrasekit.errors import InputError, check_choice, check_count, suggestion
from keyphrasekit.ranking.configuration import FOLDER as RANKER
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import REPORT, bundled, describe, fetch
from keyphrasekit.store.folders import copy_files
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import MAX_CHARS
from keyphrasekit.training.arguments import as_paths, strings
from keyphrasekit.training.ensemble.card import Credits, ensemble_card
from keyphrasekit.training.ensemble.diagnosers import DIAGNOSERS
from keyphrasekit.training.ensemble.evaluation import Evaluation, evaluate
from keyphrasekit.training.ensemble.fitting import Fit, fit
from keyphrasekit.training.ensemble.learner_outputs import gather
from keyphrasekit.training.ensemble.light import fit_light
from keyphrasekit.training.ensemble.report import Findings, ensemble_report, verdicts
from keyphrasekit.training.ensemble.splits import PARTS, Splits, split_files
from keyphrasekit.training.ensemble.topics import fit_topics
from keyphrasekit.training.output import ENSEMBLE, OutputFolder

logger = logging.getLogger(__name__)
_LIGHT_DOCUMENTS = 5_000  # more would take gigabytes


@dataclass(frozen=True)
class FitSettings:
    """How to fit. `docs/ensembles.md` explains each setting."""

    labelled: Sequence[str]
    validation: Sequence[str] = ()
    held_out: Sequence[str] = ()
    topics: int = 10
    min_hits: int = 2
    neighbours: int = 10
    embedder: str | None = None
    diagnosers: str = "tuned"
    seed: int = 1
    fields: Mapping[str, str] | None = None
    max_chars: int = MAX_CHARS

    def __post_init__(self) -> None:
        for name in ("topics", "min_hits", "neighbours", "max_chars"):
            check_count(name, getattr(self, name))
        check_choice("diagnosers", self.diagnosers, ("tuned", "paper"))
        check_count("seed", self.seed, least=0)
        if self.min_hits > 5 or self.seed >= 2**32:
            raise InputError("min_hits cannot be over 5" if self.min_hits > 5 else "seed must be under 2**32")


def fit_ensemble(
    labelled: Any,
    output: str | Path,
    *,
    learners: Any = (),
    without: Any = (),
    model: str | Path | None = None,
    device: Any = None,
    overwrite: bool = False,
    checkpoints: str | Path | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Fit `model`'s unsupervised learners and heads, less `without` and plus `learners`. See `FitSettings` too."""
    known = [field.name for field in fields(FitSettings)]
    for name in settings.keys() - set(known):
        raise TypeError(f"there is no option {name!r}: {suggestion(name, [*known, 'learners', 'without', 'model'])}")
    given = {"labelled": labelled} | {name: settings.pop(name, None) for name in ("validation", "held_out")}
    plan = FitSettings((), **settings)
    work = Path(checkpoints or f"{Path(output).resolve()}-checkpoints")
    folder = OutputFolder(Path(output), work, ENSEMBLE, "fit-ensemble", overwrite)
    folder.check(resumes=False)

    base = Ensemble(fetch(model or bundled("models/aeke")), Runtime.choose(device))
    own = {member.name: member for member in base.settings.members if member.is_built_in}
    left_out = strings("without", without)
    for name in left_out:
        check_choice("without", name, own)
    entries = [built_in_learner(member, base.folder) for name, member in own.items() if name not in left_out]
    entries += [open_learner(given, base.runtime) for given in strings("learners", learners)]
    if len(entries) < 2:
        raise InputError("an ensemble needs two learners or more")
    chosen = LearnerSet(entries, base.encoders, fetch(plan.embedder) if plan.embedder else None)
    shown = {name: getattr(plan, name) for name in ("topics", "min_hits", "neighbours", "diagnosers", "seed")}
    with as_paths(**given) as files:
        plan = replace(plan, labelled=files[0], validation=files[1], held_out=files[2])
        return fit_and_save(chosen, plan, folder, Credits.inherited(base.settings.credits), {"ensemble": shown})


def fit_and_save(
    learners: LearnerSet,
    plan: FitSettings,
    output: OutputFolder,
    credits: Credits,
    recipe: Mapping[str, Any],
    light: LightExtractor | None = None,
) -> dict[str, Any]:
    """Diagnose and tune the learners, score it on held-out documents, and write the folder.

    Without `light`, the fast preset's model learns from the documents that are not held out.
    """
    trained_on = [encoder.corpus for encoder in learners.encoders.values()]
    splits = split_files(
        plan.labelled, plan.validation, plan.held_out, trained_on, plan.topics, plan.seed, plan.fields, plan.max_chars
    )
    for name, entry in learners.entries.items():
        if entry.check_ids:  # before the slow learners run
            entry.check_ids([document.id for part in PARTS for document in splits.documents(part)])
        if not entry.member.is_built_in:
            splits.notes.append(f"If the learner {name} was trained on any of these documents, they flatter it.")
        if entry.member.source.startswith("__main__:"):
            warnings.warn(
                f"the learner {name} is in no module, so only this program can use the ensemble", stacklevel=2
            )
    topic_model, fitted, evaluation = fit_splits(learners, splits, plan, checkpoints=output.checkpoints)
    if not light:
        documents = splits.documents("diagnosis") + splits.documents("tuning")
        light = fit_light(random.Random(plan.seed).sample(documents, min(len(documents), _LIGHT_DOCUMENTS)))

    config = EnsembleConfig(
        members=[entry.member for entry in learners.entries.values()],
        base_models={
            name: {"name": encoder.settings.base_model, "revision": encoder.settings.base_revision}
            for name, encoder in learners.encoders.items()
        },
        rules=dict(fitted.weigher.rules),
        neighbours=plan.neighbours,
        min_hits=plan.min_hits,
        credits={"data": credits.data, "terms": credits.terms},
        embedder=describe(plan.embedder) if plan.embedder else None,
        strategy=evaluation.better_strategy,
    )
    findings = Findings(config, topic_model.words, fitted, evaluation, splits.sizes, splits.notes)
    with output.writing() as folder:
        _save_learners(learners, config, folder)
        for part in (topic_model, fitted.weigher.diagnosis, light):
            part.save(folder)
        config.write(folder)
        write_text(folder / "README.md", ensemble_card(findings, recipe, credits.license))
        write_text(folder / REPORT, ensemble_report(findings))
    return {
        "f1@5": {name: float(evaluation.means(name)[2]) for name in evaluation.values},
        "verdict": verdicts(evaluation)[0],
        "strategy": config.strategy,
        "best_learner": evaluation.best_learner,
        "diagnosers": {name: quality._asdict() for name, quality in fitted.qualities.items()},
        "documents": splits.sizes,
        "signature": evaluation.signature,
    }


def fit_splits(
    learners: LearnerSet,
    splits: Splits,
    plan: FitSettings,
    diagnosers: Iterable[str] = tuple(DIAGNOSERS),
    checkpoints: Path | None = None,
) -> tuple[TopicModel, Fit, Evaluation]:
    """The topics, the diagnosis with the tuned vote, and the held-out scores."""
    logger.info("Finding %d topics in %d documents", plan.topics, splits.sizes["diagnosis"])
    topic_model = fit_topics(map(Analysis, splits.documents("diagnosis")), plan.topics, plan.seed)
    diagnosed, tuning, held_out = (
        {
            name: gather(learners, topic_model, documents, f"{label}: {name}", checkpoints)
            for name, documents in groups.items()
        }
        for label, groups in (("Diagnosis", splits.diagnosis), ("Tuning", splits.tuning), ("Held out", splits.held_out))
    )
    logger.info("Diagnosing %d learners", len(learners.entries))
    groups = (list(diagnosed.values()), list(tuning.values()))
    fitted = fit(
        list(learners.entries),
        *groups,
        plan.min_hits,
        plan.neighbours,
        plan.seed,
        diagnosers,
        plan.diagnosers == "paper",
    )
    return topic_model, fitted, evaluate(fitted.weigher, held_out)


def _save_learners(learners: LearnerSet, config: EnsembleConfig, folder: Path) -> None:
    for name, encoder in learners.encoders.items():
        copy_files(encoder.folder, folder / "encoders" / name)
    for name, entry in learners.entries.items():
        if entry.member.is_built_in and entry.folder:
            copy_files(entry.folder, folder / entry.folder.name)
        elif entry.folder:
            copy_files(entry.folder, folder / "generators" / name, without=[RANKER, REPORT])  # it votes by its beams
        if entry.member.kind == "function":
            approval(entry.member.source).parent.mkdir(parents=True, exist_ok=True)
            approval(entry.member.source).touch()
    if config.embedder and not config.embedder["revision"]:
        from sentence_transformers import SentenceTransformer

        SentenceTransformer(str(learners.embedder)).save(str(folder / "embedder"), create_model_card=False)
