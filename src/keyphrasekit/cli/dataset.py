"""Build a TPG or LRFT training set from your own documents."""

from __future__ import annotations

import argparse
import glob
import shutil
import sys
import tempfile
from pathlib import Path

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.lines import STDIN
from keyphrasekit.corpora.readers import list_files
from keyphrasekit.generation.forms import FORMS
from keyphrasekit.generation.labels import ORDERS
from keyphrasekit.text.tagging import TAGGERS

_SETTINGS = (
    "form",
    "tagger",
    "validation_size",
    "embedder",
    "min_absent",
    "subphrases",
    "seed",
    "sizes",
    "seeds",
    "order",
    "masked_copies",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    kinds = parser.add_subparsers(dest="kind", required=True)
    tpg = kinds.add_parser("tpg", help="pseudo labels mined from titles; needs no keyphrases")
    lrft = kinds.add_parser("lrft", help="seeded samples of labelled documents")
    for kind in (tpg, lrft):
        kind.add_argument("inputs", nargs="+", metavar="INPUT", help="JSON Lines files, folders, or - for stdin")
        kind.add_argument("-o", "--output", required=True, metavar="FOLDER", help="one folder can hold both kinds")
        kind.add_argument("--overwrite", action="store_true", help="replace the folder's data of this kind")
        kind.add_argument("--form", choices=FORMS, help="paper is lower case, with [digit] (natural)")
        kind.add_argument("--tagger", choices=TAGGERS, help="the part-of-speech tagger (hanta)")
        validation = kind.add_mutually_exclusive_group().add_argument
        validation("--validation", metavar="FILE", help="validation documents, instead of a share of the input")
        validation("--validation-size", type=arguments.positive, metavar="N", help="how many documents to hold out")
        arguments.add_reading(kind, labelled=kind is lrft)
    tpg.add_argument("--embedder", metavar="M", help="ranks the phrases (sentence-transformers/all-mpnet-base-v2)")
    tpg.add_argument("--min-absent", type=int, metavar="N", help="keep titles with N or more absent phrases (1)")
    tpg.add_argument("--no-subphrases", dest="subphrases", action="store_false", help="as for zero-shot use")
    tpg.add_argument("--seed", type=int, metavar="N", help="for the split into train and validation (1)")
    lrft.add_argument("--sizes", type=arguments.positive, nargs="+", metavar="N", help="sample sizes (5000 20000)")
    lrft.add_argument("--seeds", type=int, nargs="+", metavar="N", help="a sample of each size for each (1 2 3)")
    lrft.add_argument("--masked-copies", type=float, metavar="SHARE", help="add copies with present phrases masked (0)")
    lrft.add_argument("--order", choices=ORDERS, help="of the phrases in a target (pres-abs)")


def run(args: argparse.Namespace) -> None:
    """Write the folder, and list its configs."""
    sources = {"train": list_files(args.inputs)}
    if args.validation:
        sources["validation"] = list_files([args.validation])
    settings = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name, None) is not None}

    import datasets

    from keyphrasekit.generation.dataset_folder import write_lrft, write_tpg

    datasets.disable_progress_bars()  # ours know their totals
    with tempfile.TemporaryDirectory() as scratch:
        files = {split: [_pattern(name, Path(scratch)) for name in names] for split, names in sources.items()}
        write = write_tpg if args.kind == "tpg" else write_lrft
        entry = write(
            files, args.output, args.overwrite, fields=arguments.fields(args), max_chars=args.max_chars, **settings
        )
    for name, config in entry["configs"].items():
        print(f"{name}: {config['rows']['train']:,} train and {config['rows']['validation']:,} validation rows")


def _pattern(name: str, scratch: Path) -> str:
    """`datasets` takes glob patterns of real files, so a pipe is stored first."""
    path = Path(name)
    if name == STDIN or not path.is_file():
        path = Path(tempfile.mkdtemp(dir=scratch)) / "standard input.jsonl"
        with path.open("wb") as copy, sys.stdin.buffer if name == STDIN else Path(name).open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
    return glob.escape(str(path.absolute()))
