"""Fit a model to your own documents, with or without labels, and report whether it got better."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from keyphrasekit.cli import arguments
from keyphrasekit.errors import InputError

_OPTIONS = ("labelled", "held_out", "model", "time_budget", "checkpoints", "seed", "device", "overwrite", "max_chars")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("documents", nargs="+", metavar="DOCS", help="your documents; those with keywords count as labelled")
    add("-o", "--output", required=True, metavar="FOLDER", help="for the model and its report.html")
    add("--labelled", action="append", metavar="FILE", help="more documents, with keywords; may be repeated")
    add("--held-out", action="append", metavar="FILE", help="report on this file, not on a fifth of the labelled ones")
    add("--vocabulary", metavar="FILE", help="learn to give this thesaurus's subjects, from records that have them")
    add("--embedder", metavar="M", help="with --vocabulary, a BERT-like sentence model (by the records' language)")
    add("--time-budget", type=float, metavar="MINUTES", help="the stages are cut to fit it (30)")
    add("--model", metavar="M", help="the model to start from (the shipped one for the documents' language)")
    add("--checkpoints", metavar="FOLDER", help="from which a rerun resumes (FOLDER-checkpoints)")
    add("--seed", type=int, metavar="N", help="for the splits and the training (1)")
    add("--overwrite", action="store_true", help="replace a model that another run left in FOLDER")
    arguments.add_device(parser)
    arguments.add_reading(parser, labelled=True)


def run(args: argparse.Namespace) -> None:
    """Adapt, and print the verdict."""
    options = {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
    if args.vocabulary is not None:
        from keyphrasekit.training.indexing.run import adapt_to_vocabulary

        options |= {"vocabulary": args.vocabulary, "embedder": args.embedder, "fields": arguments.fields(args)}
        results = adapt_to_vocabulary(args.documents, args.output, **options)
        print(f"Saved {args.output}, with its report.html. {results['summary']}")
        return
    if args.embedder:
        raise InputError("--embedder goes with --vocabulary")
    import datasets

    from keyphrasekit.training.adapt.run import adapt

    datasets.disable_progress_bars()
    with redirect_stdout(sys.stderr):  # the trainer prints its progress
        results = adapt(args.documents, args.output, fields=arguments.fields(args), **options)
    print(f"The scores are in {Path(args.output) / 'report.html'}, and examples in {results['examples']}.")
    print(f"Saved {args.output}. {results['summary']}")
