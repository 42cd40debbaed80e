"""A recipe that trains heads and then fits the ensemble. `docs/ensembles.md` lists the keys."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from keyphrasekit.corpora.documents import list_files, read_documents
from keyphrasekit.ensemble.panel import Panel, own_learner, own_members
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.sources.learners import UNSUPERVISED
from keyphrasekit.sources.learners.light import LightExtractor
from keyphrasekit.sources.spans.model import Encoder
from keyphrasekit.store.files import fetch
from keyphrasekit.training.encoder.recipe import HeadTraining
from keyphrasekit.training.encoder.trainer import train_encoders
from keyphrasekit.training.ensemble.card import Credits
from keyphrasekit.training.ensemble.run import Plan, check_output, fit_and_save
from keyphrasekit.training.recipes import Run, Section


class Fitting(Section):
    """The settings of `fit-ensemble`."""

    labelled: Annotated[list[str], Field(min_length=1)]
    validation: list[str] = []
    held_out: list[str] = []
    topics: PositiveInt = Plan.topics
    min_hits: PositiveInt = Plan.min_hits
    neighbours: PositiveInt = Plan.neighbours
    embedder: str | None = None


class EnsembleRecipe(HeadTraining, Run):
    """A whole run."""

    format_version: Literal[1] = 1
    unsupervised: list[str] = list(UNSUPERVISED)
    ensemble: Fitting
    light: PositiveInt | None = None  # documents of each domain for the fast preset's model


def trained_panel(recipe: EnsembleRecipe, device: Any = None) -> Panel:
    """Train what is left of the heads, and give all the recipe's learners."""
    from accelerate import PartialState

    for name in recipe.unsupervised:
        check_choice("an entry of unsupervised", name, UNSUPERVISED)
    embedder = fetch(recipe.ensemble.embedder) if recipe.ensemble.embedder else None
    if recipe.destination:
        recipe.destination.open_for_training()
    folders = train_encoders(recipe, recipe.checkpoint_folder, recipe.destination)
    encoders = {name: Encoder(folder, device or PartialState().device) for name, folder in folders.items()}
    return Panel((own_learner(m, encoders) for m in own_members(recipe.unsupervised, encoders)), encoders, embedder)


def fit_light(recipe: EnsembleRecipe) -> LightExtractor:
    """The fast preset's model, from the first documents of each domain."""
    domains = (read_documents(source.files, labelled=True) for source in recipe.data.values())
    return LightExtractor.fit(document for own in domains for document in itertools.islice(own, recipe.light))


def run_ensemble_recipe(recipe: EnsembleRecipe, overwrite: bool = False) -> dict[str, Any] | None:
    """Write the ensemble to `recipe.output`, and give its held-out scores. Only the main process does that."""
    from accelerate import PartialState

    output, plan = Path(recipe.output), Plan(**recipe.ensemble.model_dump(), seed=recipe.seed)
    if recipe.checkpoint_folder.resolve().is_relative_to(output.resolve()):
        raise InputError(f"checkpoints must be outside the output folder {output}, which is meant to be shared")
    check_output(output, overwrite or any(recipe.checkpoint_folder.glob("*/trained")))
    list_files([*plan.labelled, *plan.validation, *plan.held_out])  # a missing one shows before hours of training
    panel = trained_panel(recipe)
    if not PartialState().is_main_process:
        return None
    results = fit_and_save(panel, plan, output, Credits(**recipe.card.model_dump()), recipe.shareable())
    if recipe.light:
        fit_light(recipe).save(output)
    if recipe.destination:
        recipe.destination.push(output)
    return results
