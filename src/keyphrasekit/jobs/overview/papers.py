"""Read a tagged collection, in any form that `tag` writes, as documents with their phrases."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from keyphrasekit.corpora.columns import BY_AUTHORS, BY_US, SOURCE, with_readable_keys
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.readers.predictions import join_long_rows
from keyphrasekit.corpora.records import doi_of, our_phrases, year_of
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.overview.acronyms import definitions
from keyphrasekit.jobs.tagging.progress import check_finished
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.languages.detection import detect


class Paper(NamedTuple):
    """A document of the collection.

    Attributes:
        keywords: The authors'.
        phrases: Ours.
        acronyms: The long form of each that its text defines.
        opening: What stands for a title that it lacks.
        language: Of its text, or else of its phrases.
    """

    id: str
    title: str
    year: int | None
    keywords: list[str]
    phrases: list[str]
    acronyms: dict[str, str]
    doi: str = ""
    opening: str = ""
    language: str = "en"

    def joined(self, other: "Paper") -> "Paper":
        """This paper with the phrases of another record of it, and with what only that one says."""
        return self._replace(
            year=self.year or other.year,
            keywords=self.keywords + other.keywords,
            phrases=self.phrases + other.phrases,
            acronyms=other.acronyms | self.acronyms,
            doi=self.doi or other.doi,
            language=other.language if self.language == "en" else self.language,
        )


class Counted(NamedTuple):
    """Which phrases count: the authors' keywords, ours from the text, and our suggestions too."""

    keywords: bool
    phrases: bool
    suggestions: bool


def read_papers(
    files: Sequence[str], documents: Sequence[str], counted: Counted, fields: Mapping[str, str], max_chars: int
) -> list[Paper]:
    """The documents of tagged files, with their phrases.

    Args:
        files: Outputs of `tag`, or any files with keywords.
        documents: What was tagged. It supplies titles, years and keywords for outputs that have only ids and phrases.
        counted: Which phrases to take.
        fields: The keys that the user named.
        max_chars: The longest document.
    """
    papers = {}
    without_columns = []
    for file in files:
        check_finished(file)
        first = next((record for _, record in read_records(file, fields, max_chars)), None)
        if _is_short(first) or _is_long(first):
            papers[file] = _from_phrases(file, counted, max_chars)
            without_columns.append(file)
        else:
            papers[file] = list(_from_rows([file], counted, fields, max_chars))
    if documents and without_columns:
        keywords = counted._replace(phrases=False)
        each = [list(_from_rows([name], keywords, fields, max_chars)) for name in documents]
        together = list(_from_rows(documents, keywords, fields, max_chars)) if len(each) > 1 else each[0]
        ids = {file: _ids(papers[file]) for file in without_columns}
        for file, originals in _pair(ids, each, together).items():
            pairs = zip(originals, papers[file], strict=True)
            papers[file] = [original.joined(own) for original, own in pairs]
    found = [paper for file in files for paper in papers[file]]
    if not any(paper.keywords or paper.phrases for paper in found):
        whose = "" if counted.keywords and counted.phrases else f" by {BY_US if counted.phrases else BY_AUTHORS}"
        advice = ", or pass --suggestions" if counted.phrases and not counted.suggestions else ""
        raise InputError(f"{files[0]} has no keyphrases{whose}: run `tag` on it first{advice}")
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
    positions = list(map(str, range(len(together))))  # which `tag` writes where it finds no ids
    if every_id == _ids(together) or (every_id == positions and set(positions).isdisjoint(_ids(together))):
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


def _from_rows(files: Sequence[str], counted: Counted, fields: Mapping[str, str], max_chars: int) -> Iterator[Paper]:
    for row in read_rows(files, fields, True, max_chars):
        document = row.document
        yield Paper(
            id=str(document.id),
            title=" ".join(document.title.split()),
            year=year_of(row.record, row.fields, row.place),
            keywords=document.labels if counted.keywords else [],
            phrases=_ours(row.record, row.place, document, counted) if counted.phrases else [],
            acronyms=definitions(f"{document.title}. {document.text}"),
            doi=doi_of(with_readable_keys(row.record, row.fields)),
            opening=" ".join(document.text[:120].split()) + ("…" if len(document.text) > 120 else ""),
            language=detect(document if document.text or document.title else Document(", ".join(document.labels))),
        )


def _ours(record: dict[str, Any], place: str, document: Document, counted: Counted) -> list[str]:
    """The text shows which of a copy's phrases are suggestions, whichever release wrote it."""
    phrases = our_phrases(record, place)
    text = re.sub(r"[.,;:()]", " | ", f" {document.title}. {document.text} ")  # spares most phrases the full test
    doubtful = [] if counted.suggestions else [phrase for phrase in phrases if f" {phrase} " not in text]
    absent = set(itertools.filterfalse(Analysis(document).product.find, doubtful)) if doubtful else ()
    return [phrase for phrase in phrases if phrase not in absent]


def _is_short(record: Any) -> bool:
    has_keys = isinstance(record, dict) and set(record) - {SOURCE} == {"id", "keyphrases"}
    return has_keys and isinstance(record["keyphrases"], list)


def _is_long(record: Any) -> bool:
    return isinstance(record, dict) and {"id", "rank", "keyphrase", SOURCE} <= set(record)


def _from_phrases(file: str, counted: Counted, max_chars: int) -> list[Paper]:
    """Each document of the short or the long form."""
    records = list(read_records(file, {}, max_chars))
    is_alike = _is_long if _is_long(records[0][1]) else _is_short
    for place, record in records:
        if not is_alike(record):
            raise InputError(getattr(record, "problem", f"{place}: not like the lines before it"))
    papers = []
    for place, record in join_long_rows(records) if is_alike is _is_long else records:
        is_ours = record.get(SOURCE, BY_US) == BY_US
        if is_ours and not counted.suggestions:
            shown = [own for own in record["keyphrases"] if not isinstance(own, dict) or own.get("present", True)]
            record = record | {"keyphrases": shown}
        found = our_phrases(record, place, "keyphrases")
        keywords = found if counted.keywords and not is_ours else []
        phrases = found if counted.phrases and is_ours else []
        title = str(record.get("title") or "")
        paper = Paper(str(record["id"]), title, year_of(record, {}, place), keywords, phrases, {})
        papers.append(paper._replace(language=detect(Document(", ".join(found), title))))
    return papers
