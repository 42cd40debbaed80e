"""Write a generator with its adapter merged, which plain transformers loads."""

import argparse
from pathlib import Path

from keyphrasekit.store.files import bundled, fetch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a folder or OWNER/NAME (the shipped generator)")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    """Merge, and say where the model is."""
    from keyphrasekit.runtime.choice import Runtime
    from keyphrasekit.sources.beams.generator import Generator
    from keyphrasekit.training.generator.merging import save_merged

    save_merged(Generator(fetch(args.model or bundled("models/generator")), Runtime()), Path(args.output))
    print(f"Saved {args.output}. Its README.md shows how to use it with transformers alone.")
