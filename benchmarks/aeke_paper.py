"""The experiments of Jin et al. (2023): their Tables 2 and 3, and their sweep of the number of topics, P.

    python benchmarks/aeke_paper.py
    python benchmarks/aeke_paper.py --openkp OpenKP/OpenKPDev.jsonl --recipe training/recipes/aeke-paper.yaml

On Inspec, the default, the train split is for the diagnosis, the validation split for tuning, and the test split is
scored. OpenKP's file is split 3:1 by each seed, as in the paper. The learners are the shipped ones, or a recipe's,
whose heads are trained first if need be. A seed decides the topics, the logs' split and the diagnosers' training.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np

from keyphrasekit.ensemble.learner_set import LearnerSet
from keyphrasekit.ensemble.model import Ensemble
from keyphrasekit.errors import InputError
from keyphrasekit.pages.cards import table
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.store.files import bundled
from keyphrasekit.training.ensemble.diagnosers import DIAGNOSERS
from keyphrasekit.training.ensemble.evaluation import Evaluation
from keyphrasekit.training.ensemble.fitting import Fit
from keyphrasekit.training.ensemble.recipe import EnsembleRecipe, trained_learners
from keyphrasekit.training.ensemble.run import FitSettings, fit_splits
from keyphrasekit.training.ensemble.splits import split_files
from keyphrasekit.training.recipes import check_recipe, read_recipe

Run = tuple[Fit, Evaluation]


def experiment(
    learners: LearnerSet, files: list[list[str]], training: str, topics: int, seed: int, diagnosers: list[str]
) -> Run:
    """One fit, scored on the documents that it has not seen."""
    splits = split_files(*files, [encoder.corpus for encoder in learners.encoders.values()], topics, seed)
    return fit_splits(learners, splits, FitSettings(*files, topics=topics, diagnosers=training, seed=seed), diagnosers)[
        1:
    ]


def spread(values: list[float], digits: int) -> str:
    """The mean over seeds, and the standard deviation."""
    deviation = f" ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else ""
    return f"{np.mean(values):.{digits}f}{deviation}"


def show(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"{title}\n\n{table(header, rows)}\n", flush=True)


def show_tables(runs: dict[int, Run]) -> None:
    fits, evaluations = zip(*runs.values(), strict=True)
    rows = [
        [name, *(spread([100 * e.means(name)[n] for e in evaluations], 1) for n in range(3))]
        for name in evaluations[0].values
    ]
    show(f"Table 2: learners and strategies ({evaluations[0].signature})", ["Name", "P@5", "R@5", "F1@5"], rows)
    rows = [
        [name, *(spread([f.qualities[name][n] or np.nan for f in fits], 3) for n in range(3))] for name in DIAGNOSERS
    ]
    show("Table 3: diagnosers", ["Diagnoser", "AUC", "Accuracy", "RMSE"], rows)
    rows = []
    for seed, (_, evaluation) in runs.items():
        leads = (100 * np.array(evaluation.lead("adaptive", o)) for o in (evaluation.best_learner, "weighted"))
        shown = ["{:+.1f} ({:+.1f} to {:+.1f})".format(*lead) for lead in leads]
        rows.append([seed, f"{100 * evaluation.means('adaptive')[2]:.1f}", evaluation.best_learner, *shown])
    show("Each seed", ["Seed", "Adaptive F1@5", "Best learner", "Lead over it", "Lead over weighted"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--inspec", type=Path, help="a folder with train, validation and test.jsonl ($KEYPHRASEKIT_SHARED/data/inspec)")
    add("--openkp", help="a labelled file in OpenKP's layout, instead of Inspec")
    add("--recipe", nargs="+", metavar=("RECIPE", "key=value"), help="train and use this recipe's learners")
    add("--diagnosers", choices=["tuned", "paper"], help="how they are trained (as in the recipe, or else tuned)")
    add("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    add("--topics", type=int, default=10, help="P in the tables")
    add("--sweep", type=int, nargs="*", default=[5, 10, 15, 20, 25], help="values of P, run with the first seed")
    args = parser.parse_args()
    if args.openkp:
        files = [[args.openkp], [], []]
    elif args.inspec or "KEYPHRASEKIT_SHARED" in os.environ:
        folder = args.inspec or Path(os.environ["KEYPHRASEKIT_SHARED"]) / "data/inspec"
        files = [[str(folder / f"{split}.jsonl")] for split in ("train", "validation", "test")]
    else:
        print("Skipped: give --inspec or --openkp, or set KEYPHRASEKIT_SHARED to the folder of corpora.")
        return
    if args.recipe:
        path, *overrides = args.recipe
        recipe = check_recipe(EnsembleRecipe, read_recipe(path, overrides), path)
        learners = trained_learners(recipe)
    else:
        learners = Ensemble(bundled("models/aeke"), Runtime.choose()).learner_set
    training = args.diagnosers or (recipe.ensemble.diagnosers if args.recipe else "tuned")

    runs = {seed: experiment(learners, files, training, args.topics, seed, list(DIAGNOSERS)) for seed in args.seeds}
    show_tables(runs)
    rows, seed = [], args.seeds[0]
    for topics in args.sweep:
        fitted, scored = (
            runs[seed] if topics == args.topics else experiment(learners, files, training, topics, seed, ["NeuralCD"])
        )
        scores = (f"{100 * scored.means(name)[2]:.1f}" for name in ("adaptive", "paper"))
        rows.append([topics, f"{fitted.qualities['NeuralCD'].auc or np.nan:.3f}", *scores])
    show(f"The sweep of P, seed {seed}", ["P", "NeuralCD's AUC", "Adaptive F1@5", "Paper's F1@5"], rows)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
