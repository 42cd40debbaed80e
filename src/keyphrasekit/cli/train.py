"""Train a generator, a ranker or an ensemble from a YAML recipe. Run it again to resume."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from keyphrasekit.cli import arguments
from keyphrasekit.cli.fit_ensemble import announce
from keyphrasekit.runtime.processes import is_main
from keyphrasekit.store.files import RECIPES, bundled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("recipe", metavar="RECIPE", help=f"a YAML file, or a shipped one: {', '.join(RECIPES)}")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as stages.lrft.epochs=3")
    parser.add_argument("--overwrite", action="store_true", help="replace a model that another run left in the output")
    arguments.add_device(parser)
    arguments.add_limits(parser)


def run(args: argparse.Namespace) -> None:
    """Train, export, and print where the model is."""
    from keyphrasekit.runtime.devices import only_device
    from keyphrasekit.training.recipes import read_recipe

    shipped = {path.stem: path for path in bundled("training/recipes").glob("*.yaml")}
    path = args.recipe if Path(args.recipe).is_file() else shipped.get(args.recipe, args.recipe)
    keys = read_recipe(path, args.overrides)
    kind = _generator
    if keys.keys() & {"encoders", "ensemble"}:
        kind = _ensemble
    elif keys.keys() & {"bank", "ranker"}:
        kind = _ranker
    with only_device(args.device):
        kind(keys, path, args.overwrite)


def _generator(keys: dict[str, Any], path: Path, overwrite: bool) -> None:
    from keyphrasekit.training.generator.recipe import Recipe
    from keyphrasekit.training.recipes import check_recipe

    recipe = check_recipe(Recipe, keys, path)

    import datasets

    from keyphrasekit.training.generator.export import run_recipe

    datasets.disable_progress_bars()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        scores = run_recipe(recipe, overwrite)
    if scores:
        _announce(recipe.output, scores)


def _ranker(keys: dict[str, Any], path: Path, overwrite: bool) -> None:
    from keyphrasekit.training.ranker.recipe import RankerRecipe, run_ranker_recipe
    from keyphrasekit.training.recipes import check_recipe

    recipe = check_recipe(RankerRecipe, keys, path)
    if is_main():
        _announce(recipe.output, run_ranker_recipe(recipe, overwrite))


def _announce(output: str, scores: dict[str, Any]) -> None:
    print(
        f"Saved {output}. On validation data, present F1@5 is {100 * scores['present_f1@5']:.1f} "
        f"and absent F1@5 is {100 * scores['absent_f1@5']:.1f}."
    )


def _ensemble(keys: dict[str, Any], path: Path, overwrite: bool) -> None:
    from keyphrasekit.training.ensemble.recipe import EnsembleRecipe, run_ensemble_recipe
    from keyphrasekit.training.recipes import check_recipe

    recipe = check_recipe(EnsembleRecipe, keys, path)
    if results := run_ensemble_recipe(recipe, overwrite):
        announce(recipe.output, results)
