"""Train a generator from a YAML recipe. Run it again to resume."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from keyphrasekit.hub.files import bundled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("recipe", metavar="RECIPE", help="a YAML file, or the name of a shipped one: cpu or paper")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as stages.lrft.epochs=3")
    parser.add_argument("--overwrite", action="store_true", help="replace a model that another run left in the output")


def run(args: argparse.Namespace) -> None:
    """Train, export, and print where the model is."""
    from keyphrasekit.generation.recipe import load_recipe

    shipped = {path.stem: path for path in bundled("training/recipes").glob("*.yaml")}
    recipe = load_recipe(
        args.recipe if Path(args.recipe).is_file() else shipped.get(args.recipe, args.recipe), args.overrides
    )

    import datasets

    from keyphrasekit.generation.export import run_recipe

    datasets.disable_progress_bars()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        scores = run_recipe(recipe, args.overwrite)["default"]
    print(
        f"Saved {recipe.output}. On validation data, present F1@5 is {100 * scores['present_f1@5']:.1f} "
        f"and absent F1@5 is {100 * scores['absent_f1@5']:.1f}."
    )
