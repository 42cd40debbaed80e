"""What the two data set builders share: reading a corpus once, without repeats, and the paper's Table 1."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.generation.pseudo_labels import title_phrases
from keyphrasekit.runtime.processes import shared_map
from keyphrasekit.text.document import Document

_BATCH = 256


def read_splits(
    files: Mapping[str, Sequence[str]], fields: Mapping[str, str] | None, labelled: bool, max_chars: int
) -> tuple[list[Document], list[Document]]:
    """Train and validation documents with unique string ids, and only those with labels if `labelled`.

    A text is kept once, in validation if it is there, so that no later split can put it on both sides.
    """
    texts: set[bytes] = set()
    ids: dict[str, int] = {}
    splits: dict[str, list[Document]] = {"validation": [], "train": []}
    for split, kept in splits.items():
        for document in read_documents(files.get(split, ()), fields, labelled, max_chars):
            letters = "".join(filter(str.isalnum, (document.text.strip() or document.title).casefold()))
            digest = hashlib.sha256(letters.encode()).digest()
            if letters and digest not in texts and (document.keyphrases or not labelled):
                texts.add(digest)
                name = str(document.id)
                ids[name] = ids.get(name, 0) + 1
                kept.append(replace(document, id=name if ids[name] == 1 else f"{name}#{ids[name]}"))
    return splits["train"], splits["validation"]


def count_title_phrases(documents: Sequence[Document], tagger: str) -> list[tuple[int, int]]:
    """How many of each title's noun phrases are present in its body, and how many absent."""

    def count(start: int) -> list[tuple[int, int]]:
        titles = (title_phrases(document, tagger) for document in documents[start : start + _BATCH])
        return [(len(title.present), len(title.absent)) for title in titles]

    starts = tqdm(range(0, len(documents), _BATCH), "Reading titles", unit="batch", disable=None)
    return [pair for batch in shared_map(count, starts) for pair in batch]


def title_statistics(counts: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The rows of the paper's Table 1."""
    return {
        "documents": len(counts),
        "absent_at_least": {str(n): sum(absent >= n for _, absent in counts) for n in range(1, 6)},
        "mean_present": sum(present for present, _ in counts) / len(counts),
        "mean_absent": sum(absent for _, absent in counts) / len(counts),
    }
