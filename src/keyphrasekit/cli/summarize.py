"""Write an overview of a tagged collection as one HTML page."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.lines import can_reread, source_name, spooled
from keyphrasekit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("tagged", nargs="+", metavar="TAGGED", help="the output of tag, or any file with keywords")
    add("-o", "--output", required=True, type=Path, metavar="HTML", help="the page")
    add("--counts", type=Path, metavar="CSV", help="also write every phrase's counts")
    add("--network", type=Path, metavar="JSON", help="also write the top phrases' network, for VOSviewer")
    add(
        "--documents",
        action="append",
        metavar="FILE",
        help="what was tagged, for the titles and years of plain JSON Lines",
    )
    add("--source", choices=["all", "authors", "keyphrasekit"], default="all", help="whose phrases to count (all)")
    add("--top", type=arguments.positive, default=200, metavar="N", help="phrases on the page and in the network (200)")
    add("--overwrite", action="store_true", help="replace the outputs if they exist")
    arguments.add_reading(parser, labelled=True, dated=True)


def run(args: argparse.Namespace) -> None:
    """Count, and write what was asked for."""
    from keyphrasekit.corpora.documents import list_files
    from keyphrasekit.corpora.writers.tables import write_table
    from keyphrasekit.jobs.overview.counting import count_terms
    from keyphrasekit.jobs.overview.items import read_items
    from keyphrasekit.jobs.overview.network import connect, for_vosviewer
    from keyphrasekit.jobs.overview.report import count_rows, overview_page

    files, documents = list_files(args.tagged), list_files(args.documents or ())
    outputs = [path for path in (args.output, args.counts, args.network) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("-o, --counts and --network must name different files")
    if args.counts and args.counts.suffix not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"--counts writes .csv, .tsv or .xlsx, not {args.counts}")
    for path in outputs:
        arguments.check_output(path, [*files, *documents], args.overwrite)
    with spooled([file for file in files if not can_reread(file)]):
        items = read_items(files, documents, args.source, arguments.fields(args), args.max_chars)
    terms, name = count_terms(items), Path(source_name(args.tagged[0])).name
    args.output.write_text(overview_page(name, items, terms, args.top), encoding="utf-8", errors="replace")
    if args.counts:
        write_table(args.counts, count_rows(items, terms))
    if args.network:
        args.network.write_text(json.dumps(for_vosviewer(connect(terms[: args.top]), items)), encoding="utf-8")
    print(f"Counted {len(terms):,} phrases in {len(items):,} documents. Wrote {', '.join(map(str, outputs))}.")
