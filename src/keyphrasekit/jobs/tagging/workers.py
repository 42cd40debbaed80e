"""Tag on other processes: this machine's, or a Dask cluster's. They are sent parts, and never open the input."""

import itertools
import logging
import multiprocessing
import os
import pickle
import signal
import threading
import uuid
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.threads import until_failure
from keyphrasekit.text.document import Document, Keyphrase

logger = logging.getLogger(__name__)
_PART = 16  # documents. A worker that dies loses no more
_AHEAD = 4  # parts for each worker, so that none waits while a slow part holds up the output
_ATTEMPTS = 3
_loading = threading.Lock()


@dataclass
class Part:
    """Some documents, and a pickled tagger, which names its model. Neither shows in a worker's log."""

    tagger: bytes = field(repr=False)
    documents: list[Document] = field(repr=False)

    def __call__(self) -> tuple[list[list[Keyphrase]], list[str]]:
        """The documents' phrases, and any warnings. This is all that a worker does."""
        with _loading:
            tagger = _loaded(self.tagger)
        with warnings.catch_warnings(record=True) as caught:
            return tagger(self.documents), [str(warning.message) for warning in caught]


@lru_cache(maxsize=1)
def _loaded(tagger: bytes) -> Any:
    """A worker loads the model once."""
    return pickle.loads(tagger)


class Workers(ABC):
    """Processes that run parts, and see to it that a part whose process dies is run again."""

    @abstractmethod
    def submit(self, part: Part) -> Any:
        """Start a part, and give what `result` needs."""

    @abstractmethod
    def result(self, submitted: Any) -> tuple[list[list[Keyphrase]], list[str]]:
        """Wait for what the part gives."""

    @abstractmethod
    def count(self) -> int:
        """How many parts can run at once."""

    @abstractmethod
    def close(self) -> None:
        """Drop whatever is left."""

    def tag(self, tagger: Any, documents: Iterable[Document]) -> Iterator[list[Keyphrase]]:
        """What `tagger(documents)` gives, in the same order. If reading fails, the earlier results still come first."""
        pickled = pickle.dumps(tagger)
        failures: list[Exception] = []
        remaining = until_failure(documents, failures)
        pending: deque[Any] = deque()
        has_warned = False
        while True:
            room = _AHEAD * self.count()
            while len(pending) < room and (own := list(itertools.islice(remaining, _PART))):
                pending.append(self.submit(Part(pickled, own)))
            if not pending:
                break
            results, messages = self.result(pending.popleft())
            for message in () if has_warned else messages:
                warnings.warn(message, stacklevel=2)
                has_warned = True
            yield from results
        if failures:
            raise failures[0]


class LocalWorkers(Workers):
    """Processes that divide this machine's cores, and take its GPUs in turn."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._futures: dict[int, tuple[Part, Any]] = {}
        self._numbers = itertools.count()
        self._start()

    def submit(self, part: Part) -> int:
        number = next(self._numbers)
        self._send(number, part)
        return number

    def result(self, submitted: int) -> Any:
        for attempt in range(1, _ATTEMPTS + 1):
            _, future = self._futures[submitted]
            if future and not isinstance(future.exception(), BrokenProcessPool):
                del self._futures[submitted]
                return future.result()
            if attempt < _ATTEMPTS:
                logger.warning("A worker died, so the workers start again.")
                self._restart()
        raise InputError(
            f"workers died {_ATTEMPTS} times on the same documents: is memory short? Add --resume to go on"
        )

    def count(self) -> int:
        return self._count

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        asked = os.environ.get("OMP_NUM_THREADS", "")
        threads = max(1, (int(asked) if asked.isdecimal() else cores) // self._count)
        theirs, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(self._count, context, _prepare_worker, (theirs, threads))

    def _send(self, number: int, part: Part) -> None:
        self._futures[number] = part, None
        with suppress(BrokenProcessPool):  # `result` mends that
            self._futures[number] = part, self._pool.submit(part)

    def _restart(self) -> None:
        self.close()
        self._start()
        for number, (part, future) in list(self._futures.items()):
            if not future or future.cancelled() or future.exception():
                self._send(number, part)


def _prepare_worker(lifeline: Any, threads: int) -> None:
    """A worker ends when the command closes its end of the pipe, which it does however it is stopped."""

    def end_with_command() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    number = multiprocessing.current_process().name.rpartition("-")[2]
    os.environ.update(OMP_NUM_THREADS=str(threads), LOCAL_RANK=number.rpartition(":")[2])
    threading.Thread(target=end_with_command, daemon=True).start()


class ClusterWorkers(Workers):
    """The workers of a Dask scheduler, which gives a dead one's parts to the others. They may come and go."""

    def __init__(self, address: str) -> None:
        from distributed import Client

        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {first_line(error)}") from error
        self._address = address
        if not self._client.nthreads():
            logger.info("Waiting for the first worker of %s.", address)

    def submit(self, part: Part) -> Any:
        return self._client.submit(part, key=f"keyphrasekit-{uuid.uuid4().hex}")

    def result(self, submitted: Any) -> Any:
        try:
            return submitted.result()
        except Exception as error:  # the workers' own, or Dask's for a lost scheduler or a part that kills workers
            reason = f"{type(error).__name__}: {first_line(error)}"
            raise InputError(f"the cluster at {self._address} failed ({reason}); add --resume to go on") from error

    def count(self) -> int:
        info = self._client.scheduler_info(n_workers=0)
        return max(1, info.get("total_threads", 1))

    def close(self) -> None:
        self._client.close()
