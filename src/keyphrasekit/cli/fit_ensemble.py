"""Diagnose the extractors on your labelled documents, and save an ensemble with a report."""

import argparse
from pathlib import Path
from typing import Any

from keyphrasekit.cli import arguments

_OPTIONS = (
    "learners", "without", "model", "validation", "held_out", "topics", "min_hits", "neighbours", "embedder", "seed",
    "diagnosers", "device", "overwrite", "checkpoints", "max_chars",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("labelled", nargs="+", metavar="LABELLED", help="JSON Lines with texts and their keyphrases")
    add("-o", "--output", required=True, metavar="FOLDER", help="for the ensemble and its report.html")
    add("--overwrite", action="store_true", help="replace an ensemble in FOLDER")
    add("--checkpoints", metavar="FOLDER", help="keeps the learners' outputs for a rerun (FOLDER-checkpoints)")
    add(
        "--learner",
        action="append",
        dest="learners",
        metavar="L",
        help="add package:function, NAME=predictions.jsonl, generator or NAME=GENERATOR_FOLDER; may be repeated",
    )
    add("--without", action="append", metavar="NAME", help="leave out one of the model's learners; may be repeated")
    add("--model", metavar="M", help="the ensemble whose trained heads to use (the shipped one)")
    add("--validation", action="append", metavar="FILE", help="tune the vote on this file, not on 15%% of LABELLED")
    add("--held-out", action="append", metavar="FILE", help="report on this file, not on 25%% of LABELLED")
    add("--topics", type=arguments.positive, metavar="P", help="LDA topics (10)")
    add("--min-hits", type=arguments.positive, metavar="N", help="gold phrases in a top five that count as right (2)")
    add("--neighbours", type=arguments.positive, metavar="K", help="that give a new document its difficulty (10)")
    add("--embedder", metavar="M", help="a sentence-transformers model that finds them (the heads' encoder)")
    add("--diagnosers", choices=["tuned", "paper"], help="paper trains them as the AEKE paper does (tuned)")
    add("--seed", type=int, metavar="N", help="for the splits, the topics and the diagnosers (1)")
    arguments.add_device(parser)
    arguments.add_reading(parser, labelled=True)


def run(args: argparse.Namespace) -> None:
    """Fit, and print how the ensemble did."""
    from keyphrasekit.training.ensemble.run import fit_ensemble

    options = {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
    announce(args.output, fit_ensemble(args.labelled, args.output, fields=arguments.fields(args), **options))


def announce(output: str, results: dict[str, Any]) -> None:
    """Say whether adaptive weights help, where the ensemble is, and its headline scores."""
    print(results["verdict"])
    f1 = results["f1@5"]
    best = results["best_learner"]
    print(
        f"Saved {output}. On {results['documents']['held_out']:,} held-out documents, F1@5 is "
        f"{100 * f1['adaptive']:.1f} with adaptive weights, {100 * f1['weighted']:.1f} with fixed ones, and "
        f"{100 * f1[best]:.1f} for the best learner, {best}. See {Path(output) / 'report.html'}."
    )
