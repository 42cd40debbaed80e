"""The phrases that a user wants merged or left out."""

import csv
from collections.abc import Iterable, Iterator

from keyphrasekit.corpora.lines import read_lines
from keyphrasekit.errors import InputError

Replacement = tuple[str, str]  # a phrase and what to count it as, which is empty if it is to be left out


def read_exclusions(files: Iterable[str]) -> Iterator[Replacement]:
    """A phrase on each line, or several with semicolons between them."""
    for line in (line for file in files for line in read_lines(file)):
        yield from ((phrase, "") for cell in line.split(";") if (phrase := cell.strip().strip('",').strip()))


def read_merges(file: str) -> Iterator[Replacement]:
    """A VOSviewer thesaurus, or else lines that give a phrase and then its variants."""
    lines = list(read_lines(file))
    delimiter = next((mark for mark in "\t;" if any(mark in line.strip() for line in lines)), ",")
    try:
        rows = [_cells(line, delimiter) for line in lines]
    except csv.Error as error:
        raise InputError(f"{file} cannot be read as a list of phrases: {error}") from None
    numbered = [(number, row) for number, row in enumerate(rows, 1) if any(row)]
    header = [cell.lower() for cell in numbered[0][1]] if numbered else []
    if "label" in header and ("replace by" in header or len(header) == 1):
        for _, row in numbered[1:]:
            cells = dict(zip(header, row, strict=False))
            yield cells.get("label", ""), cells.get("replace by", "")
        return
    for number, row in numbered:
        label, *variants = filter(None, row)
        if not variants:
            raise InputError(f"{file}, line {number}: give a phrase and then its variants, with ';' between them")
        yield from ((variant, label) for variant in variants)


def _cells(line: str, delimiter: str) -> list[str]:
    """Each line is read alone, since a quote that is never closed would take in the rest of the file."""
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
