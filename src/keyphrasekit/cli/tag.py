"""Find the keyphrases of texts, files or standard input, and write them or a tagged copy."""

import argparse
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from keyphrasekit.cli import arguments, processes
from keyphrasekit.corpora.columns import column, our_column
from keyphrasekit.corpora.decoding import without_surrogates
from keyphrasekit.corpora.documents import OnError, Row, list_files, read_rows
from keyphrasekit.corpora.limits import reading_options
from keyphrasekit.corpora.lines import STDIN, can_reread, spooled
from keyphrasekit.corpora.readers.parquet import parquet_schema
from keyphrasekit.corpora.readers.pdf import keeping_pdf_texts
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.interrupts import Interrupts
from keyphrasekit.jobs.tagging.progress import RUN_FILE, Progress, file_digest
from keyphrasekit.text.document import Document, check_length

_FORMATS = ("jsonl", "text", "csv", "tsv", "xlsx", "parquet", "ris", "bibtex", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="texts, PDFs, tables, exports, folders, hf:// paths, or - for stdin")
    add("--text", help="tag this text")
    add("--title", help="the title that goes with --text")
    add("--fill-missing", action="store_true", help="tag only the rows without keywords, and fill those in")
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", metavar="OUT", help="a file, in the format that its name says, or FOLDER/ for parts")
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
    from keyphrasekit.jobs.tagging.folder_job import FolderJob
    from keyphrasekit.jobs.tagging.formats import OutputFormat, format_name
    from keyphrasekit.jobs.tagging.job import TaggingJob, error_report

    output = None if args.output in (None, STDIN) else Path(args.output)
    in_parts = _is_folder(args, output)
    if args.part_size and not in_parts:
        raise InputError("--part-size goes with -o FOLDER/")
    name = format_name(args.format, output, args.long or args.keep_columns)
    below_cut = args.top_k is not None or args.min_score is not None
    form = OutputFormat(name, args.long, args.keep_columns, below_cut)
    if form.is_table or args.long or args.keep_columns:
        form = replace(form, uris=arguments.gives_uris(args))
    shard = processes.shard(args)
    if in_parts and shard.total > 1:
        raise InputError("a run in shards writes one file; for a folder of parts, use --workers or --scheduler")
    own_files = [error_report(output)] if output and output.name else []
    if output and output.is_file() and Progress(output, shard).owns_output():
        own_files.append(output)
    files = _files(args, [*own_files, *(output.glob("part-*") if output and in_parts else ())])
    other_files = list(filter(None, [args.vocabulary, *(learner.partition("=")[2] for learner in args.learners or ())]))
    if output:
        _check_outputs(output, in_parts, error_report(output) if args.skip_errors else None, [*files, *other_files])
    elif args.resume or shard.total > 1:
        raise InputError(f"{'--resume' if args.resume else 'a run in shards'} needs a file: give -o OUT")
    if (in_parts or shard.total > 1) and not all(map(can_reread, files)):
        raise InputError(
            f"a run in {'parts' if in_parts else 'shards'} needs files, since a pipe can be read only once"
        )
    # A table's columns, and the separator of the keywords, must be known before the first row.
    kept = spooled(files if form.is_table or args.fill_missing else ())
    with Interrupts(), kept, keeping_pdf_texts(), processes.workers(args) as workers:
        rereadable = all(map(can_reread, files))
        if args.resume and not rereadable:
            raise InputError("--resume needs files, since a pipe cannot be compared with the one before")
        kind = partial(FolderJob, part_size=args.part_size or FolderJob.part_size) if in_parts else TaggingJob
        job = kind(
            read=partial(_rows, args, files, args.fill_missing or form.needs_labels),
            rereadable=rereadable,
            format=form,
            output=output,
            settings=_settings(args, name, other_files),
            schema=partial(parquet_schema, files, partial(_rewritten, args)),
            shard=shard,
            signature=_signature(args, files, form.needs_labels) if shard.total > 1 else None,
            workers=workers,
            **{flag: getattr(args, flag) for flag in ("fill_missing", "skip_errors", "resume", "overwrite")},
        )
        job.run(lambda: arguments.load_tagger(args))


def _check_outputs(output: Path, in_parts: bool, report: Path | None, inputs: list[str]) -> None:
    if in_parts and output.is_file():
        raise InputError(f"{output} is a file; give a folder")
    if not (in_parts and output.is_dir()):
        arguments.check_output(output, inputs)
    elif any(Path(file).resolve().parent == output.resolve() for file in inputs):
        raise InputError(f"{output} holds an input, which could be lost; choose another output")
    if report:
        arguments.check_output(report, inputs)


def _is_folder(args: argparse.Namespace, output: Path | None) -> bool:
    """Whether the output is to be a folder with a file for each part."""
    if output is None:
        return False
    is_implied = args.scheduler and (output.is_dir() or not (output.suffix or output.exists()))
    return bool(is_implied or args.output.endswith(("/", os.sep)) or (output / RUN_FILE).is_file())


def _signature(args: argparse.Namespace, files: list[str], labelled: bool) -> object:
    """Whatever decides the documents. It tells a shard whether they may have changed, without reading them."""
    paths = [path for file in files for path in (Path(file), *sorted(Path(file).rglob("*")))]
    states = [(str(path), (own := path.stat()).st_size, own.st_mtime_ns, own.st_ctime_ns) for path in paths]
    flags = [args.text, args.title, args.fill_missing, args.skip_errors, args.max_chars]
    return states, reading_options(), arguments.fields(args), labelled, flags


def _rows(args: argparse.Namespace, files: list[str], labelled: bool, on_error: OnError | None) -> Iterator[Row]:
    if args.text is None:
        return read_rows(files, arguments.fields(args), labelled, args.max_chars, on_error)
    record = without_surrogates({"id": 0, "title": args.title or "", "text": args.text})
    document = Document(**record)
    check_length(document, "--text", args.max_chars)
    return iter([Row(document, record, "--text", {}, ";")])


def _rewritten(args: argparse.Namespace, names: list[str]) -> list[str | None]:
    """The columns that get filled in, and so may change their type."""
    record = dict.fromkeys(names)
    named = {role: key for role, key in arguments.fields(args).items() if key in names}
    return [column(record, "keyphrases", named, "the input"), our_column(record)] if args.fill_missing else []


def _files(args: argparse.Namespace, outputs: list[Path]) -> list[str]:
    if args.text is not None and args.inputs:
        raise InputError("give either --text or input files, not both")
    if args.text is not None:
        return []
    if args.title is not None:
        raise InputError("--title goes with --text")
    if not args.inputs and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("nothing to tag: give files, --text, or text on standard input")
    return list_files(args.inputs or [STDIN], without=outputs)


def _settings(args: argparse.Namespace, format_name: str, files: list[str]) -> dict[str, Any]:
    """Every flag that changes the result. The model counts by its weights, and a file by what it holds."""
    options = arguments.pipeline_options(args) | {"method": args.method or "generate", "format": format_name}
    for name in ("long", "keep_columns", "fill_missing", "skip_errors", "max_chars"):
        options[name] = getattr(args, name)
    options |= {f"{role}_field": key for role, key in arguments.fields(args).items()}
    for name in ("model", "device", "batch_size"):
        options.pop(name, None)
    digests = [file_digest(Path(file)) for file in files if Path(file).is_file()]
    return {arguments.flag(name): value for name, value in options.items()} | {"vocabulary or learner file": digests}
