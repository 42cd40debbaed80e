"""Flags that several commands share."""

import argparse
import os
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.limits import ReadingOptions
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import MAX_CHARS

_ROLES = ("id", "title", "text", "keyphrases", "year")
_ONLY = {"generate": ("num_beams", "ranking", "backend", "dtype"), "extract": ("strategy", "learners")}
_DEVICE = "such as cpu or cuda:0 (a GPU if there is one)"
_PIPELINE_OPTIONS = (
    "model", "top_k", "min_score", "kind", "exclude", "vocabulary", "diversity", "num_beams", "ranking", "backend",
    "strategy", "explain", "learners", "preset", "device", "dtype", "batch_size", "min_words", "max_words",
    "exclude_pattern", "style", "language",
)  # fmt: skip


def positive(text: str) -> int:
    """An argument that is a whole number above zero."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def add_reading(parser: argparse.ArgumentParser, labelled: bool, dated: bool = False) -> None:
    """How to read the input."""
    group = parser.add_argument_group("reading")
    for role in _ROLES[: 3 + labelled + dated]:
        group.add_argument(
            f"--{role}-field", metavar="KEY", help=f"the key or column of the {role}, if it is not found"
        )
    group.add_argument(
        "--max-chars", type=positive, default=MAX_CHARS, metavar="N", help="the longest document (%(default)s)"
    )
    add_limits(group)


def add_limits(group: Any) -> None:
    """The `ReadingOptions`, which `main` applies."""
    add = group.add_argument
    depth, unpacked, *_ = ReadingOptions()
    add("--encoding", metavar="NAME", help="of text that is not UTF-8, such as cp1252 (detected)")
    add("--sheet", action="append", metavar="NAME", help="read this sheet; may be repeated (all with documents)")
    add("--max-depth", type=positive, metavar="N", help=f"the deepest nesting of a record ({depth})")
    add("--max-unpacked", type=positive, metavar="MB", help=f"what a packed file may swell to ({unpacked} or 100-fold)")


def check_output(path: Path, inputs: Iterable[str], overwrite: bool = True) -> None:
    """Refuse an output that cannot be written, or by which something would be lost."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} is a folder" if path.is_dir() else f"{path}: its folder does not exist")
    if path.is_file() and any(Path(file).exists() and path.samefile(file) for file in inputs):
        raise InputError(f"{path} is also an input, and would be lost; choose another output")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written: permission denied")
    if path.is_file() and not overwrite:
        raise InputError(f"{path} exists; pass --overwrite to replace it")


def check_port(host: str, port: int | None) -> None:
    """Refuse an address that cannot be listened on, before the models load."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host.strip("[]"), port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen there: {error}; choose another --host or --port") from None


def fields(args: argparse.Namespace) -> dict[str, str]:
    """The keys that the user named."""
    return {role: key for role in _ROLES if (key := getattr(args, f"{role}_field", None))}


def add_device(parser: argparse.ArgumentParser) -> None:
    """Where models run."""
    parser.add_argument("--device", help=_DEVICE)


def add_pipeline(parser: argparse.ArgumentParser) -> None:
    """The pipeline's options."""
    add = parser.add_argument_group("pipeline").add_argument
    add("--method", choices=list(_ONLY), help="extract is faster, and gives only present phrases (generate)")
    add("--model", metavar="M", help="a folder or OWNER/NAME (the shipped model)")
    add("--top-k", type=positive, metavar="N", help="the best N, even below the model's cut")
    add("--min-score", type=float, metavar="S", help="replaces the model's cut; 0 gives every candidate")
    add("--kind", choices=["all", "present", "absent"], help="phrases that are in the text, or are not (all)")
    add("--style", choices=["keywords", "descriptive"], help="short terms, or whole noun phrases (keywords)")
    add("--language", metavar="CODE", help="such as de or zh; evaluate also takes its stemmer (auto, by document)")
    add("--min-words", type=positive, metavar="N", help="the shortest phrase")
    add("--max-words", type=positive, metavar="N", help="the longest phrase")
    add("--exclude-pattern", action="append", metavar="REGEX", help="drop phrases that hold a match; may be repeated")
    add("--exclude", action="append", metavar="PHRASE", help="drop this phrase; may be repeated")
    add("--vocabulary", metavar="FILE", help="give only its entries: SKOS, Annif's TSV or CSV, or a label a line")
    add("--diversity", type=float, metavar="D", help="0 to 1; pushes near-synonyms apart (0)")
    add("--explain", action="store_true", default=None, help="add each phrase's sources and beams, or its votes")
    add("--preset", choices=["fast", "balanced", "best"], help="speed against quality (balanced)")
    add("--device", help=_DEVICE)
    add("--batch-size", type=positive, metavar="N", help="documents or windows in flight at once (16)")
    add = parser.add_argument_group("with --method generate").add_argument
    add("--num-beams", type=positive, metavar="N", help="fewer are faster, and find fewer phrases (the model's)")
    add(
        "--ranking",
        choices=["auto", "beams", "paper"],
        help="beams and paper use BART alone; paper keeps beam order (auto)",
    )
    add("--backend", choices=["auto", "ctranslate2", "transformers"], help="the decoder (auto)")
    add("--dtype", choices=["auto", "float32", "bfloat16", "float16"], help="for transformers' decoder (half on a GPU)")
    add = parser.add_argument_group("with --method extract").add_argument
    add("--strategy", metavar="S", help="adaptive, paper, weighted, average, or one learner's name (the model's)")
    add(
        "--learner",
        action="append",
        dest="learners",
        metavar="L",
        help="supply an outside learner, as for fit-ensemble",
    )


def pipeline_options(args: argparse.Namespace) -> dict[str, Any]:
    """The pipeline options that the user set."""
    return {name: getattr(args, name) for name in _PIPELINE_OPTIONS if getattr(args, name) is not None}


def flag(option: str) -> str:
    """The flag that sets a pipeline option."""
    return "--learner" if option == "learners" else "--" + option.replace("_", "-")


def gives_uris(args: argparse.Namespace) -> bool:
    """Whether the results will have URIs, which a table must know before the model loads."""
    from keyphrasekit.corpora.vocabularies import read_vocabulary
    from keyphrasekit.store.files import fetch
    from keyphrasekit.store.folders import is_indexer

    if args.vocabulary is not None:
        return read_vocabulary(args.vocabulary).has_ids
    with suppress(InputError):  # loading the model says what is wrong with it, once the input has been checked
        return args.model is not None and is_indexer(fetch(args.model))
    return False


def load_tagger(args: argparse.Namespace) -> Any:
    """The tagger that the flags describe."""
    options = pipeline_options(args)
    method = args.method or "generate"
    for other, names in _ONLY.items():
        if other != method and (given := [name for name in names if name in options]):
            raise InputError(f"{flag(given[0])} goes with --method {other}")
    for pattern in options.pop("exclude_pattern", ()):
        try:
            options["exclude"] = [*options.get("exclude", ()), re.compile(pattern)]
        except re.error as error:
            raise InputError(f"--exclude-pattern {pattern!r} is no regular expression: {error}") from None
    from keyphrasekit.tagger import Tagger

    return Tagger(method, max_chars=args.max_chars, **options)
