"""Find the keyphrases of texts, files or standard input, and write them or a tagged copy."""

from __future__ import annotations

import argparse
import hashlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keyphrasekit.cli import arguments, processes
from keyphrasekit.corpora.lines import STDIN, can_reread, spooled
from keyphrasekit.errors import InputError
from keyphrasekit.text.document import Document, check_length

if TYPE_CHECKING:
    from keyphrasekit.corpora.documents import OnError, Row

_FORMATS = ("jsonl", "text", "csv", "tsv", "xlsx", "parquet", "ris", "bibtex", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="texts, PDFs, tables, exports, folders, hf:// paths, or - for stdin")
    add("--text", help="tag this text")
    add("--title", help="the title that goes with --text")
    add("--fill-missing", action="store_true", help="tag only the rows without keywords, and fill those in")
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", metavar="OUT", help="write to this file, in the format that its name says")
    add("--format", choices=_FORMATS, help="by OUT's name; or else text on a terminal, and jsonl otherwise")
    add("--long", action="store_true", help="a row for each phrase")
    add("--keep-columns", action="store_true", help="in JSON Lines too, copy every column")
    add("--overwrite", action="store_true", help="replace OUT if it exists")
    add = parser.add_argument_group("long runs").add_argument
    add("--resume", action="store_true", help="go on where the same command was stopped")
    add("--skip-errors", action="store_true", help="leave out what cannot be read, and list it in OUT.errors.jsonl")
    processes.add_arguments(add)
    arguments.add_pipeline(parser)
    arguments.add_reading(parser, labelled=True, dated=True)


def run(args: argparse.Namespace) -> None:
    """Turn the flags into a job, and run it."""
    from keyphrasekit.corpora.documents import Row, read_rows
    from keyphrasekit.jobs.tagging.job import Job, error_report
    from keyphrasekit.jobs.tagging.outputs import Layout, parquet_types
    from keyphrasekit.jobs.tagging.progress import Progress

    output = None if args.output in (None, STDIN) else Path(args.output)
    layout = Layout.choose(args.format, output, args.long, args.keep_columns)
    shard, fields, ours = processes.shard(args), arguments.fields(args), []
    if output and output.name:
        ours = [error_report(output), *[output] * Progress(output, shard).owns_output()]
    files = _files(args, ours)
    others = list(filter(None, [args.vocabulary, *(learner.partition("=")[2] for learner in args.learners or ())]))
    if output:
        arguments.check_output(output, [*files, *others])
    elif args.resume or shard.count > 1 or args.workers:
        raise InputError(f"{'--resume' if args.resume else 'a run in shards'} needs a file: give -o OUT")
    if (shard.count > 1 or args.workers) and not all(map(can_reread, files)):
        raise InputError("a run in shards needs files, since a pipe can be read only once")
    if args.workers:
        processes.run_workers(args)
        return

    def rows(on_error: OnError | None) -> Iterator[Row]:
        if args.text is None:
            return read_rows(files, fields, args.fill_missing or layout.needs_labels, args.max_chars, on_error)
        document = Document(args.text, args.title or "", id=0)
        check_length(document, "--text", args.max_chars)
        return iter([Row(document, {"id": 0, "title": document.title, "text": document.text}, "--text", {}, ";")])

    with ExitStack() as stack:
        if layout.is_table or args.fill_missing:  # the columns must be known before the first row
            stack.enter_context(spooled([file for file in files if not can_reread(file)]))
        if args.resume and not all(map(can_reread, files)):
            raise InputError("--resume needs files, since a pipe cannot be compared with the one before")
        flags = {name: getattr(args, name) for name in ("fill_missing", "skip_errors", "resume", "overwrite")}
        types = lambda: parquet_types(files, fields, args.fill_missing)  # noqa: E731
        job = Job(
            rows,
            all(map(can_reread, files)),
            layout,
            output,
            _identity(args, layout, others),
            types,
            shard=shard,
            **flags,
        )
        job.run(lambda: arguments.load_pipeline(args))


def _files(args: argparse.Namespace, outputs: list[Path]) -> list[str]:
    from keyphrasekit.corpora.documents import list_files

    if args.text is not None and args.inputs:
        raise InputError("give either --text or input files, not both")
    if args.text is not None:
        return []
    if args.title is not None:
        raise InputError("--title goes with --text")
    if not args.inputs and sys.stdin.isatty():
        raise InputError("nothing to tag: give files, --text, or text on standard input")
    return list_files(args.inputs or [STDIN], without=outputs)


def _identity(args: argparse.Namespace, layout: Any, files: list[str]) -> dict[str, Any]:
    """Every flag that changes the result. The model counts by its weights, and a file by what it holds."""
    options = arguments.pipeline_options(args) | {"method": args.method or "generate"} | vars(layout)
    options |= {name: getattr(args, name) for name in ("fill_missing", "skip_errors", "max_chars")}
    options |= {f"{role}_field": key for role, key in arguments.fields(args).items()}
    contents = [hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in files if Path(file).is_file()]
    named = {
        arguments.flag(name): value for name, value in options.items() if name not in ("model", "device", "batch_size")
    }
    return named | {"vocabulary or learner file": contents}
