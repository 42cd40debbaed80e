"""Write an overview of a tagged collection as one HTML page."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.documents import list_files
from keyphrasekit.corpora.lines import source_name, spooled
from keyphrasekit.corpora.readers.pdf import keeping_pdf_texts
from keyphrasekit.corpora.writers.cells import encoded
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.interrupts import Interrupts
from keyphrasekit.store.atomic import atomic_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("tagged", nargs="+", metavar="TAGGED", help="the output of tag, or any file with keywords")
    add("-o", "--output", required=True, type=Path, metavar="HTML", help="the page")
    add("--counts", type=Path, metavar="CSV", help="also write every phrase's counts")
    add("--network", type=Path, metavar="JSON", help="also write the top phrases' network, for VOSviewer")
    add("--documents", action="append", default=[], metavar="FILE", help="what each TAGGED was made from, in order")
    add("--source", choices=["all", "authors", "keyphrasekit"], default="all", help="whose phrases to count (all)")
    add("--top", type=arguments.positive, default=200, metavar="N", help="phrases on the page and in the network (200)")
    add("--overwrite", action="store_true", help="replace the outputs if they exist")
    arguments.add_reading(parser, labelled=True, dated=True)


def run(args: argparse.Namespace) -> None:
    """Count, and write what was asked for."""
    from keyphrasekit.corpora.writers.tables import write_table
    from keyphrasekit.jobs.overview.counting import count_terms
    from keyphrasekit.jobs.overview.network import for_vosviewer, term_network
    from keyphrasekit.jobs.overview.papers import read_papers
    from keyphrasekit.jobs.overview.report import count_rows, overview_page

    files = list_files(args.tagged)
    documents = list_files(args.documents)
    outputs = [path for path in (args.output, args.counts, args.network) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("-o, --counts and --network must name different files")
    if args.counts and args.counts.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"--counts writes .csv, .tsv or .xlsx, not {args.counts}")
    for path in outputs:
        arguments.check_output(path, [*files, *documents], args.overwrite)
    with Interrupts(), spooled([*files, *documents]), keeping_pdf_texts():
        papers = read_papers(files, args.documents, args.source, arguments.fields(args), args.max_chars)
    terms = count_terms(papers)
    name = Path(source_name(args.tagged[0])).absolute().name
    with Interrupts(), ExitStack() as stack:  # no output is replaced until all are written
        drafts = {path: stack.enter_context(atomic_write(path)) for path in outputs}
        drafts[args.output].write_bytes(encoded(overview_page(name, papers, terms, args.top)))
        if args.counts:
            write_table(drafts[args.counts], count_rows(papers, terms))
        if args.network:
            network = for_vosviewer(term_network(terms[: args.top]), papers)
            drafts[args.network].write_text(json.dumps(network), encoding="utf-8")
    print(f"Counted {len(terms):,} phrases in {len(papers):,} documents. Wrote {', '.join(map(str, outputs))}.")
