"""Write a generator with its adapter merged, which plain transformers loads."""

from __future__ import annotations

import argparse
from pathlib import Path

from keyphrasekit.hub.files import bundled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a folder or OWNER/NAME (the shipped generator)")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    """Merge, and say where the model is."""
    from keyphrasekit.generation.merging import save_merged
    from keyphrasekit.generation.modeling import KeyphraseGenerator

    save_merged(KeyphraseGenerator(args.model or bundled("models/generator")), Path(args.output))
    print(f"Saved {args.output}. Its README.md shows how to use it with transformers alone.")
