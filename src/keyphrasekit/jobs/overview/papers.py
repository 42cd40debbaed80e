"""Read a tagged collection, in any form that `tag` writes, as documents with their phrases."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import BY_AUTHORS, BY_US, SOURCE
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.readers.predictions import join_long_rows
from keyphrasekit.corpora.records import our_phrases, year_of
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.overview.acronyms import definitions
from keyphrasekit.jobs.tagging.progress import check_finished


class Paper(NamedTuple):
    """A document of the collection. `acronyms` maps those that its text defines to their long forms."""

    id: str
    title: str
    year: int | None
    phrases: list[str]
    acronyms: dict[str, str]


def read_papers(
    files: Sequence[str], documents: Sequence[str], source: str, fields: Mapping[str, str], max_chars: int
) -> list[Paper]:
    """The documents of tagged files, with their phrases.

    Args:
        files: Outputs of `tag`, or any files with keywords.
        documents: What was tagged. It supplies titles, years and keywords for outputs that have only ids and phrases.
        source: Whose phrases count: "all", "authors" or "keyphrasekit".
        fields: The keys that the user named.
        max_chars: The longest document.
    """
    papers = {}
    without_columns = []
    for file in files:
        check_finished(file)
        first = next((record for _, record in read_records(file, fields, max_chars)), None)
        if _is_short(first) or _is_long(first):
            papers[file] = _from_phrases(file, source, max_chars)
            without_columns.append(file)
        else:
            papers[file] = list(_from_rows([file], source, fields, max_chars))
    if documents and without_columns:
        keywords = None if source == BY_US else BY_AUTHORS
        each = [list(_from_rows([name], keywords, fields, max_chars)) for name in documents]
        together = list(_from_rows(documents, keywords, fields, max_chars)) if len(each) > 1 else each[0]
        ids = {file: _ids(papers[file]) for file in without_columns}
        for file, originals in _pair(ids, each, together).items():
            pairs = zip(originals, papers[file], strict=True)
            papers[file] = [original._replace(phrases=original.phrases + own.phrases) for original, own in pairs]
    found = [paper for file in files for paper in papers[file]]
    if not any(paper.phrases for paper in found):
        whose = "" if source == "all" else f" by {source}"
        raise InputError(f"{files[0]} has no keyphrases{whose}: run `tag` on it first")
    return found


def _pair(ids: dict[str, list[str]], each: list[list[Paper]], together: list[Paper]) -> dict[str, list[Paper]]:
    """For each tagged file's ids, the documents behind them.

    `each` has the documents of each `--documents`, as a run of its own numbers them, and `together` as one run does.
    """
    if len(each) == len(ids) > 1:
        own = dict(zip(ids, each, strict=True))
        if all(ids[file] == _ids(own[file]) for file in ids):
            return own
    every_id = list(itertools.chain(*ids.values()))
    if every_id == _ids(together):
        remaining = iter(together)
        return {file: list(itertools.islice(remaining, len(ids[file]))) for file in ids}
    # Otherwise an id must mean one document, however the runs were made.
    is_complete = sorted(every_id) == sorted(_ids(together))
    known: dict[str, Paper | None] = {}
    for paper in together if is_complete else itertools.chain(together, *each):
        known[paper.id] = paper if known.get(paper.id, paper) == paper else None
    paired = {}
    for file, wanted in ids.items():
        equal = [papers for papers in each if _ids(papers) == wanted]
        is_start = any(_ids(papers[: len(wanted)]) == wanted for papers in (*each, together))
        if is_start and not equal and not is_complete:
            raise InputError(f"{file} stops after {len(wanted):,} of its documents: tag the rest first")
        paired[file] = equal[0] if len(equal) == 1 else [_document(file, identifier, known) for identifier in wanted]
    return paired


def _document(file: str, identifier: str, known: dict[str, Paper | None]) -> Paper:
    if identifier not in known:
        raise InputError(f"{file}: the id {identifier!r} is not among the --documents")
    if (paper := known[identifier]) is None:
        raise InputError(
            f"{file}: several documents have the id {identifier!r}; give one --documents for each tagged file, in order"
        )
    return paper


def _ids(papers: Sequence[Paper]) -> list[str]:
    return [paper.id for paper in papers]


def _from_rows(files: Sequence[str], source: str | None, fields: Mapping[str, str], max_chars: int) -> Iterator[Paper]:
    for document, record, place, row_fields, _ in read_rows(files, fields, True, max_chars):
        phrases = document.labels if source in ("all", BY_AUTHORS) else []
        phrases += our_phrases(record, place) if source in ("all", BY_US) else []
        opening = " ".join(document.text[:120].split()) + ("…" if len(document.text) > 120 else "")
        title = " ".join(document.title.split()) or opening
        acronyms = definitions(f"{document.title}. {document.text}")
        yield Paper(str(document.id), title, year_of(record, row_fields, place), phrases, acronyms)


def _is_short(record: Any) -> bool:
    has_keys = isinstance(record, dict) and set(record) - {SOURCE} == {"id", "keyphrases"}
    return has_keys and isinstance(record["keyphrases"], list)


def _is_long(record: Any) -> bool:
    return isinstance(record, dict) and {"id", "rank", "keyphrase", SOURCE} <= set(record)


def _from_phrases(file: str, source: str, max_chars: int) -> list[Paper]:
    """Each document of the short or the long form."""
    records = list(read_records(file, {}, max_chars))
    is_alike = _is_long if _is_long(records[0][1]) else _is_short
    for place, record in records:
        if not is_alike(record):
            raise InputError(getattr(record, "problem", f"{place}: not like the lines before it"))
    papers = []
    for place, record in join_long_rows(records) if is_alike is _is_long else records:
        phrases = our_phrases(record, place, "keyphrases") if source in ("all", record.get(SOURCE, BY_US)) else []
        papers.append(Paper(str(record["id"]), str(record.get("title") or ""), year_of(record, {}, place), phrases, {}))
    return papers
