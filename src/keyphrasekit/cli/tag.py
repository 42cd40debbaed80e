"""Find the keyphrases of texts, files or standard input."""

from __future__ import annotations

import argparse
import io
import itertools
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.lines import STDIN
from keyphrasekit.corpora.readers import OTHER_FORMATS, list_files, read_documents
from keyphrasekit.corpora.tables import TABLES
from keyphrasekit.corpora.writers import FORMATS, json_line, text_block
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document, check_length


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="text, JSON Lines, tables, folders, or - for stdin")
    parser.add_argument("--text", help="tag this text")
    parser.add_argument("--title", help="the title that goes with --text")
    parser.add_argument("-o", "--output", metavar="OUT", help="write to this file, not to standard output")
    parser.add_argument("--format", choices=FORMATS, help="text on a terminal, and jsonl otherwise")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    arguments.add_pipeline(parser)
    arguments.add_reading(parser, labelled=False)


def run(args: argparse.Namespace) -> None:
    """Check all that can be checked, then load the model and write each document as it is done."""
    files = _files(args)
    if args.output not in (None, STDIN):
        others = [args.vocabulary, *(learner.partition("=")[2] for learner in args.learners or ())]
        _check_output(Path(args.output), [*files, *filter(None, others)], args.overwrite)
    # A first pass finds a broken line or an oversized document at once. A pipe can be read only once.
    rereadable = all(file != STDIN and Path(file).is_file() for file in files)
    total = sum(1 for _ in _documents(args, files)) if rereadable else None
    documents = _documents(args, files)
    first = list(itertools.islice(documents, 1))
    pipeline = arguments.load_pipeline(args)

    waiting: deque[Document] = deque()

    def feed() -> Iterator[Document]:
        for document in itertools.chain(first, documents):
            waiting.append(document)
            yield document

    with _open_output(args.output) as output:
        terminal = output.isatty()
        as_text = args.format == "text" or (args.format is None and terminal)
        colour = terminal and not os.environ.get("NO_COLOR")
        # On a terminal the results themselves show the progress.
        for keyphrases in tqdm(pipeline(feed()), "Tagging", total, unit="doc", disable=terminal or total == 1 or None):
            document = waiting.popleft()
            output.write(text_block(document, keyphrases, colour) if as_text else json_line(document, keyphrases))
            output.flush()


def _files(args: argparse.Namespace) -> list[str]:
    if args.text is not None and args.inputs:
        raise InputError("give either --text or input files, not both")
    if args.text is not None:
        return []
    if args.title is not None:
        raise InputError("--title goes with --text")
    if not args.inputs and sys.stdin.isatty():
        raise InputError("nothing to tag: give files, --text, or text on standard input")
    return list_files(args.inputs or [STDIN])


def _documents(args: argparse.Namespace, files: list[str]) -> Iterator[Document]:
    if args.text is None:
        return read_documents(files, arguments.fields(args), max_chars=args.max_chars)
    document = Document(args.text, args.title or "", id=0)
    check_length(document, "--text", args.max_chars)
    return iter([document])


def _check_output(path: Path, inputs: list[str], overwrite: bool) -> None:
    if path.suffix.lower() in (*OTHER_FORMATS, *TABLES, ".html", ".gz"):
        raise InputError(f"{path}: {path.suffix} files are not written; name a .jsonl file")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} is a folder" if path.is_dir() else f"{path}: its folder does not exist")
    if path.is_file():
        if any(Path(file).exists() and path.samefile(file) for file in inputs):
            raise InputError(f"{path} is also an input, and would be lost; choose another output")
        if not overwrite:
            raise InputError(f"{path} exists; pass --overwrite to replace it")


def _open_output(name: str | None) -> AbstractContextManager[TextIO]:
    """UTF-8 whatever the locale. A lone surrogate comes out as its JSON escape."""
    if name not in (None, STDIN):
        return Path(str(name)).open("w", encoding="utf-8", errors="backslashreplace", newline="\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    return nullcontext(sys.stdout)
