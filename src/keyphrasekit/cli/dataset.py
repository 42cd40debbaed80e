"""Build TPG or LRFT training sets from your own documents, or convert a benchmark. Run it again to resume."""

import argparse
import glob
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.documents import list_files
from keyphrasekit.corpora.lines import STDIN
from keyphrasekit.errors import InputError
from keyphrasekit.generation.labels import ORDERS
from keyphrasekit.sources.beams.forms import FORMS
from keyphrasekit.text.parts_of_speech import TAGGERS

_SETTINGS = {
    "tpg": ("form", "tagger", "validation_size", "embedder", "min_absent", "subphrases", "objective", "seed"),
    "lrft": ("form", "tagger", "validation_size", "sizes", "seeds", "order", "masked_copies", "absent_share"),
}
_SPLITS = ("train", "validation", "test")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    kinds = parser.add_subparsers(dest="kind", required=True)
    tpg = kinds.add_parser("tpg", help="pseudo labels mined from titles; needs no keyphrases")
    lrft = kinds.add_parser("lrft", help="seeded samples of labelled documents")
    paper = kinds.add_parser("paper", help="both, with the TPG paper's settings, as for KP20k")
    benchmark = kinds.add_parser("benchmark", help="a published corpus in one schema, with present and absent marked")
    for kind in (tpg, lrft, paper, benchmark):
        kind.add_argument("-o", "--output", required=True, metavar="FOLDER", help="one folder can hold every kind")
        kind.add_argument("--overwrite", action="store_true", help="replace the folder's data of this kind")
        arguments.add_reading(kind, labelled=True)
    for split in _SPLITS:
        benchmark.add_argument(f"--{split}", nargs="+", action="extend", metavar="INPUT", help="files or hf:// paths")
    for kind in (tpg, lrft, paper):
        kind.add_argument("train", nargs="+", metavar="INPUT", help="files, folders, hf:// paths, or - for stdin")
        form, tagger = ("paper", "nltk") if kind is paper else ("natural", "hanta")
        kind.add_argument("--form", choices=FORMS, default=form, help="paper is lower case, with [digit] (%(default)s)")
        kind.add_argument("--tagger", choices=TAGGERS, default=tagger, help="the part-of-speech tagger (%(default)s)")
        validation = kind.add_mutually_exclusive_group().add_argument
        validation(
            "--validation", nargs=1, metavar="FILE", help="validation documents, instead of a share of the input"
        )
        validation("--validation-size", type=arguments.positive, metavar="N", help="how many documents to hold out")
    for kind in (tpg, paper):
        kind.add_argument("--embedder", metavar="M", help="ranks the phrases (sentence-transformers/all-mpnet-base-v2)")
        arguments.add_device(kind)
    tpg.add_argument("--objective", metavar="O", help="or a baseline's: title, ssp-m, ssp-d, ssr-m, ssr-d, bank (tpg)")
    tpg.add_argument("--min-absent", type=int, metavar="N", help="keep titles with N or more absent phrases (1)")
    tpg.add_argument("--no-subphrases", dest="subphrases", action="store_false", help="as for zero-shot use")
    tpg.add_argument("--seed", type=int, metavar="N", help="for the split into train and validation (1)")
    lrft.add_argument("--sizes", type=arguments.positive, nargs="+", metavar="N", help="sample sizes (5000 20000)")
    lrft.add_argument("--seeds", type=int, nargs="+", metavar="N", help="a sample of each size for each (1 2 3)")
    lrft.add_argument("--masked-copies", type=float, metavar="SHARE", help="add copies with present phrases masked (0)")
    lrft.add_argument("--absent-share", type=float, metavar="SHARE", help="rows that ask for absent phrases alone (0)")
    lrft.add_argument("--order", choices=ORDERS, help="of the phrases in a target (pres-abs)")


def run(args: argparse.Namespace) -> None:
    """Write the folder, and list its configs."""
    sources = {split: list_files(given) for split in _SPLITS if (given := getattr(args, split, None))}
    if not sources:
        raise InputError("give the corpus's files with --train, --validation or --test")

    import datasets

    from keyphrasekit.generation.dataset_folder import check_free, write_benchmark, write_lrft, write_tpg
    from keyphrasekit.runtime.devices import only_device
    from keyphrasekit.runtime.processes import is_main, wait

    datasets.disable_progress_bars()  # ours know their totals
    reading: dict[str, Any] = {"fields": arguments.fields(args), "max_chars": args.max_chars}
    if args.kind == "benchmark":
        if is_main():
            _show(write_benchmark(sources, args.output, args.overwrite, **reading))
        return
    kinds = ["lrft", "tpg"] if args.kind == "paper" else [args.kind]  # the quick one first, which finds most mistakes
    progress = Path(f"{Path(args.output).resolve()}-tpg.progress")
    if args.kind == "paper" and progress.is_file() and not args.overwrite and (Path(args.output) / "lrft").is_dir():
        kinds = ["tpg"]  # the run that was stopped had finished the other
    for kind in kinds:
        check_free(Path(args.output), kind, args.overwrite)
    with tempfile.TemporaryDirectory() as scratch, only_device(getattr(args, "device", None)):
        wait()
        output = args.output if is_main() else Path(scratch) / "copy"  # every process ends up with every row
        files = {split: [_pattern(name, Path(scratch)) for name in names] for split, names in sources.items()}
        for kind in kinds:
            settings = {name: getattr(args, name) for name in _SETTINGS[kind] if getattr(args, name, None) is not None}
            write = partial(write_tpg, progress=progress) if kind == "tpg" else write_lrft
            entry = write(files, output, args.overwrite, **reading, **settings)
            if is_main():
                _show(entry)
    if is_main() and "tpg" in kinds:
        progress.unlink(missing_ok=True)


def _show(entry: dict[str, Any]) -> None:
    for name, config in entry["configs"].items():
        print(f"{name}: " + " and ".join(f"{count:,} {split}" for split, count in config["rows"].items()) + " rows")
    for name, first in entry.get("same_as", {}).items():
        print(f"{name}: not written, since it would hold the documents of {first}")


def _pattern(name: str, scratch: Path) -> str:
    """`datasets` takes glob patterns of real files, so a pipe is stored first."""
    path = Path(name)
    if path.is_dir():
        raise InputError(f"{name}: convert this layout first, with `keyphrasekit dataset benchmark`")
    if name == STDIN or not path.is_file():
        path = Path(tempfile.mkdtemp(dir=scratch)) / "standard input"
        with path.open("wb") as copy, sys.stdin.buffer if name == STDIN else Path(name).open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
    return glob.escape(str(path.absolute()))
