"""A recipe that trains heads and then fits the ensemble. `docs/ensembles.md` lists the keys."""

import itertools
from pathlib import Path
from typing import Annotated, Any, Literal

from accelerate import PartialState
from pydantic import Field, PositiveInt

from keyphrasekit.corpora.documents import list_files, read_documents
from keyphrasekit.ensemble.configuration import Member
from keyphrasekit.ensemble.learner_set import LEXICAL, STACKER, LearnerSet, built_in_learner, built_in_members
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.sources.learners import UNSUPERVISED
from keyphrasekit.sources.learners.light import FILE, LightExtractor
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.store.atomic import replacing
from keyphrasekit.store.files import fetch
from keyphrasekit.text.document import Document
from keyphrasekit.training.encoder.recipe import HeadTraining
from keyphrasekit.training.encoder.trainer import train_encoders
from keyphrasekit.training.ensemble.card import Credits
from keyphrasekit.training.ensemble.light import fit_light
from keyphrasekit.training.ensemble.run import FitSettings, fit_and_save
from keyphrasekit.training.ensemble.stacker import fit_stacker
from keyphrasekit.training.output import ENSEMBLE, OutputFolder
from keyphrasekit.training.recipes import Run, Section


class Fitting(Section):
    """The settings of `fit-ensemble`."""

    labelled: Annotated[list[str], Field(min_length=1)]
    validation: list[str] = []
    held_out: list[str] = []
    topics: PositiveInt = FitSettings.topics
    min_hits: PositiveInt = FitSettings.min_hits
    neighbours: PositiveInt = FitSettings.neighbours
    embedder: str | None = None
    diagnosers: Literal["tuned", "paper"] = "tuned"


class EnsembleRecipe(HeadTraining, Run):
    """A whole run."""

    format_version: Literal[1] = 1
    unsupervised: list[str] = list(UNSUPERVISED)
    ensemble: Fitting
    light: PositiveInt | None = None  # documents of each domain for the lexical learner and the fast preset
    stacker: list[str] = []  # labelled files that the heads have not seen


def trained_learners(recipe: EnsembleRecipe, device: Any = None) -> LearnerSet:
    """Train what is left of the heads, and give all the recipe's learners."""
    for name in recipe.unsupervised:
        check_choice("an entry of unsupervised", name, UNSUPERVISED)
    if recipe.stacker and not recipe.light:
        raise InputError("stacker needs the lexical learner: set light")
    embedder = fetch(recipe.ensemble.embedder) if recipe.ensemble.embedder else None
    if recipe.destination:
        recipe.destination.open_for_training()
    folders = train_encoders(recipe, recipe.checkpoint_folder, recipe.destination)
    runtime = Runtime.choose(device or PartialState().device)
    encoders = {name: SpanModel(folder, runtime) for name, folder in folders.items()}
    members = built_in_members(recipe.unsupervised, encoders)
    if recipe.light and PartialState().is_main_process:
        with replacing(recipe.checkpoint_folder / LEXICAL, marker=FILE) as folder:
            fit_light(light_documents(recipe)).save(folder)
        members.append(Member(LEXICAL, "lexical"))
    if recipe.stacker and PartialState().is_main_process:
        name, encoder = next(iter(encoders.items()))
        lexical = LightExtractor.load(recipe.checkpoint_folder / LEXICAL)
        with replacing(recipe.checkpoint_folder / STACKER, marker=FILE) as folder:
            fit_stacker(read_documents(recipe.stacker, labelled=True), name, encoder, lexical, recipe.seed).save(folder)
        members.append(Member(STACKER, "stacker", name))
    return LearnerSet([built_in_learner(member, recipe.checkpoint_folder) for member in members], encoders, embedder)


def light_documents(recipe: EnsembleRecipe) -> list[Document]:
    """The first documents of each domain, for the lexical learner and the fast preset."""
    domains = (read_documents(source.files, labelled=True) for source in recipe.data.values())
    return [document for own in domains for document in itertools.islice(own, recipe.light)]


def run_ensemble_recipe(recipe: EnsembleRecipe, overwrite: bool = False) -> dict[str, Any] | None:
    """Write the ensemble to `recipe.output`, and give its held-out scores. Only the main process does that."""
    plan = FitSettings(**recipe.ensemble.model_dump(), seed=recipe.seed)
    output = OutputFolder(Path(recipe.output), recipe.checkpoint_folder, ENSEMBLE, "ensemble", overwrite)
    output.check(resumes=any(recipe.checkpoint_folder.glob("*/trained")))
    list_files(
        [*plan.labelled, *plan.validation, *plan.held_out, *recipe.stacker]
    )  # a missing one shows before hours of training
    learners = trained_learners(recipe)
    if not PartialState().is_main_process:
        return None
    light = LightExtractor.load(recipe.checkpoint_folder / LEXICAL) if recipe.light else None
    results = fit_and_save(learners, plan, output, Credits(**recipe.card.model_dump()), recipe.shareable(), light)
    if recipe.destination:
        recipe.destination.push(output.path)
    return results
