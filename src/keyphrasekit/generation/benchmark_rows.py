"""Any labelled corpus in one schema, with its present and absent keyphrases marked."""

from collections.abc import Mapping, Sequence
from typing import Any

import datasets

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.pages.shown_ids import shown_id
from keyphrasekit.text.document import Document
from keyphrasekit.text.protocol import Runs, protocol_key

_STRING = datasets.Value("string")
_FEATURES = datasets.Features(
    dict.fromkeys(("id", "title", "text"), _STRING)
    | {"keyphrases": datasets.List(datasets.List(_STRING))}
    | dict.fromkeys(("present", "absent"), datasets.List(_STRING))
)


def benchmark_rows(files: Sequence[str], fields: Mapping[str, str], max_chars: int) -> datasets.Dataset:
    """Every document, in order. None is dropped, so that scores compare with published ones."""
    rows = [_row(document) for document in read_documents(files, fields, labelled=True, max_chars=max_chars)]
    if not any(row["keyphrases"] for row in rows):
        raise InputError(f"{files[0]} has no keyphrases; name their key with --keyphrases-field")
    return datasets.Dataset.from_list(rows, _FEATURES)


def _row(document: Document) -> dict[str, Any]:
    """A phrase is present as it is for the scorer: when the stems of any variant are a run of the title or text."""
    stems = protocol_key.__wrapped__  # whole documents would swamp its cache
    runs = Runs([*stems(document.title), "", *stems(document.text)])
    row: dict[str, Any] = {"id": shown_id(document.id), "title": document.title, "text": document.text}
    row |= {"keyphrases": list(map(list, document.keyphrases)), "present": [], "absent": []}
    for variants in document.keyphrases:
        row["present" if any(runs.find(protocol_key(variant)) for variant in variants) else "absent"].append(
            variants[0]
        )
    return row
