"""What the two data set builders share: reading a corpus once, without repeats, and the paper's Table 1."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.generation.progress import in_batches
from keyphrasekit.generation.pseudo_labels import title_phrases
from keyphrasekit.pages.shown_ids import shown_id
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import without_repeats


def read_splits(
    files: Mapping[str, Sequence[str]], fields: Mapping[str, str] | None, labelled: bool, max_chars: int
) -> tuple[list[Document], list[Document]]:
    """Train and validation documents with unique string ids, and only those with keyphrases if `labelled`.

    A document is kept once: in validation if it is there, and with its keyphrases if a copy has them.
    """

    def read(split: str) -> list[Document]:
        try:
            documents = list(read_documents(files.get(split, ()), fields, True, max_chars))
        except InputError:
            if labelled:
                raise
            documents = list(read_documents(files.get(split, ()), fields, False, max_chars))
        return sorted(documents, key=lambda document: not document.keyphrases)

    uses: Counter[str] = Counter()

    def with_unique_id(document: Document) -> Document:
        name = shown_id(document.id)
        while uses[name]:
            uses[name] += 1
            name = f"{name}#{uses[name]}"
        uses[name] = 1
        return replace(document, id=name)

    validation, train = (
        [with_unique_id(document) for document in documents if document.keyphrases or not labelled]
        for documents in without_repeats([read("validation"), read("train")])
    )
    if files.get("validation") and not validation:
        raise InputError(f"{files['validation'][0]} holds no document{' with keyphrases' if labelled else ''}")
    return train, validation


def count_title_phrases(
    documents: Sequence[Document], tagger: str, form: str, progress: Path | None = None
) -> list[tuple[int, int]]:
    """How many of each title's noun phrases are present in its body, and how many absent."""

    def count(batch: Sequence[Document]) -> list[tuple[int, int]]:
        titles = (title_phrases(document, tagger, form) for document in batch)
        return [(len(title.present), len(title.absent)) for title in titles]

    return list(in_batches(count, documents, "Reading titles", (tagger, form), progress))


def title_statistics(counts: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The rows of the paper's Table 1."""
    return {
        "documents": len(counts),
        "absent_at_least": {str(n): sum(absent >= n for _, absent in counts) for n in range(1, 6)},
        "mean_present": sum(present for present, _ in counts) / len(counts),
        "mean_absent": sum(absent for _, absent in counts) / len(counts),
    }
