"""The slow steps of building TPG's data, kept batch by batch so that a killed run goes on where it was."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from keyphrasekit.runtime.processes import is_main, shared_map
from keyphrasekit.store.journal import Journal
from keyphrasekit.text.document import Document

logger = logging.getLogger(__name__)
_BATCH = 256


def in_batches(
    work: Callable[[Sequence[Document]], list[Any]],
    documents: Sequence[Document],
    label: str,
    settings: object = None,
    progress: Path | None = None,
) -> Iterator[Any]:
    """Each document's result, with a progress bar. Several processes share the batches.

    Args:
        work: Gives a JSON value for each document of a batch.
        documents: All of them.
        label: Names the step.
        settings: Whatever else decides the results. A batch is known by these and by its documents.
        progress: The file that keeps the results, if any. Batches that it holds are not worked on again.
    """
    batches = [documents[start : start + _BATCH] for start in range(0, len(documents), _BATCH)]
    names = [hashlib.sha256(ascii((label, settings, batch)).encode()).hexdigest() for batch in batches]
    wanted = set(names)
    known = {name: results for name, results in (Journal(progress) if progress else ()) if name in wanted}
    if known:
        logger.info("%s: resuming after %d of %d batches", label, len(known), len(batches))
    places = tqdm(range(len(batches)), label, unit="batch", disable=None)
    found = shared_map(lambda place: known.get(names[place]) or work(batches[place]), places)
    with Journal(progress).appending() if progress and is_main() else nullcontext() as append:
        for name, results in zip(names, found, strict=True):
            if append and name not in known:
                append([name, results])
            yield from results
