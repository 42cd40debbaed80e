"""Requests that wait with the same options are tagged together, which is quicker, and changes no result on a CPU."""

import asyncio
import itertools
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from keyphrasekit.text.document import Document, Keyphrase

_THREADS = 2  # one batch gathers and starts while the other ends
_BATCH = 16  # documents, unless one request has more


class _Request(NamedTuple):
    tagger: Any
    options: dict[str, Any]
    documents: list[Document]
    future: Future[list[list[Keyphrase]]]


class Batcher:
    """Runs the taggers away from the server's event loop, first come first served."""

    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(_THREADS)

    async def tag(self, tagger: Any, documents: list[Document], options: dict[str, Any]) -> list[list[Keyphrase]]:
        """What `tagger(documents, **options)` gives."""
        request = _Request(tagger, options, documents, Future())
        request.future.set_running_or_notify_cancel()
        with self._lock:
            self._waiting.append(request)
        self._pool.submit(self._run_next)
        return await asyncio.wrap_future(request.future)

    def _run_next(self) -> None:
        with self._lock:
            batch = self._waiting[:1]
            for request in self._waiting[1:] if batch and batch[0].tagger.device == "cpu" else ():
                size = sum(len(own.documents) for own in (*batch, request))
                if request[:2] == batch[0][:2] and size <= _BATCH:
                    batch.append(request)
            self._waiting = [request for request in self._waiting if all(request is not own for own in batch)]
        _run(batch)


def _run(batch: list[_Request]) -> None:
    if not batch:  # an earlier call took its request along
        return
    tagger, options, *_ = batch[0]
    try:
        results = iter(tagger([document for request in batch for document in request.documents], **options))
    except Exception as error:
        if len(batch) == 1:
            batch[0].future.set_exception(error)
            return
        for request in batch:  # so that one request's fault is not another's
            _run([request])
    else:
        for request in batch:
            request.future.set_result(list(itertools.islice(results, len(request.documents))))
