"""Write an overview of a tagged collection as one HTML page."""

import argparse
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.documents import list_files
from keyphrasekit.corpora.lines import source_name, spooled
from keyphrasekit.corpora.readers.pdf import keeping_pdf_texts
from keyphrasekit.corpora.reading_log import report_reads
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
    add("--figures", type=Path, metavar="FOLDER", help="also write the figures there, as SVG")
    add("--documents", action="append", default=[], metavar="FILE", help="what each TAGGED was made from, in order")
    add("--source", choices=["all", "authors", "keyphrasekit"], default="all", help="whose phrases to count (all)")
    add("--suggestions", action="store_true", help="also count our phrases that a text does not hold")
    add("--exclude", action="append", default=[], metavar="PHRASE", help="leave this out; may be repeated")
    add("--exclude-file", action="append", default=[], metavar="FILE", help="leave out these phrases, one a line")
    add(
        "--merge",
        "--thesaurus",
        action="append",
        default=[],
        metavar="FILE",
        help="lines of a phrase and its variants, with ';' between them; or a VOSviewer thesaurus file",
    )
    add("--top", type=arguments.positive, default=200, metavar="N", help="phrases on the page and in the network (200)")
    add("--overwrite", action="store_true", help="replace the outputs if they exist")
    arguments.add_reading(parser, labelled=True, dated=True)


def run(args: argparse.Namespace) -> None:
    """Count, and write what was asked for."""
    from keyphrasekit.corpora.writers.tables import write_table
    from keyphrasekit.jobs.overview.counting import count_terms
    from keyphrasekit.jobs.overview.duplicates import without_duplicates
    from keyphrasekit.jobs.overview.network import for_vosviewer, term_network
    from keyphrasekit.jobs.overview.papers import Counted, read_papers
    from keyphrasekit.jobs.overview.report import FIGURES, Overview
    from keyphrasekit.jobs.overview.thesaurus import read_exclusions, read_merges

    files = list_files(args.tagged)
    documents = list_files(args.documents)
    _check_outputs(args, FIGURES, [*files, *documents, *args.merge, *args.exclude_file])
    replacements = [pair for file in args.merge for pair in read_merges(file)]
    replacements += [*read_exclusions(args.exclude_file), *((phrase, "") for phrase in args.exclude)]
    counted = Counted(args.source != "keyphrasekit", args.source != "authors", args.suggestions)
    with Interrupts(), spooled([*files, *documents]), keeping_pdf_texts():
        records = read_papers(files, args.documents, counted, arguments.fields(args), args.max_chars)
    papers = without_duplicates(records)
    merged = len(records) - len(papers)
    if not (terms := count_terms(papers, replacements)):
        raise InputError("every phrase is among those to leave out")

    overview = Overview(papers, terms, args.top)
    texts = {args.output: overview.page(Path(source_name(args.tagged[0])).absolute().name, merged, args.suggestions)}
    if args.network:
        texts[args.network] = json.dumps(for_vosviewer(term_network(terms[: args.top]), papers))
    if args.figures:
        texts |= {args.figures / name: text for name, text in overview.figures().items()}
    with Interrupts(), ExitStack() as stack:  # no output is replaced until all are written
        for path, text in texts.items():
            stack.enter_context(atomic_write(path)).write_bytes(encoded(text))
        if args.counts:
            write_table(stack.enter_context(atomic_write(args.counts)), overview.count_rows())
    report_reads()
    written = ", ".join(str(path) for path in (args.output, args.counts, args.network, args.figures) if path)
    duplicates = f", after merging {merged:,} duplicate{'' if merged == 1 else 's'}" if merged else ""
    print(f"Counted {len(terms):,} phrases in {len(papers):,} documents{duplicates}. Wrote {written}.")


def _check_outputs(args: argparse.Namespace, figures: Sequence[str], inputs: list[str]) -> None:
    outputs = [path for path in (args.output, args.counts, args.network) if path]
    if args.figures and args.figures.is_dir():
        outputs += [args.figures / name for name in figures]
    elif args.figures and args.figures.exists():
        raise InputError(f"--figures takes a folder, and {args.figures} is a file")
    elif args.figures:
        outputs.append(args.figures)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("-o, --counts, --network and --figures must name different files")
    if args.counts and args.counts.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"--counts writes .csv, .tsv or .xlsx, not {args.counts}")
    for path in outputs:
        arguments.check_output(path, inputs, args.overwrite)
