"""Work on several documents at once. The encoders release the GIL, so one document's text is analysed meanwhile."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_THREADS = 8  # past this, the work in Python sets the pace
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


def thread_count() -> int:
    """`OMP_NUM_THREADS`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked) if asked.isdecimal() else cores, _MAX_THREADS))


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on several threads. It reads a little ahead. If reading fails, the earlier results still come first."""
    work = _one_blas_thread()(work)
    if threads <= 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    failures: list[Exception] = []
    with ThreadPoolExecutor(threads + 1) as pool:  # the one more keeps the cores busy while others wait for the GIL
        for item in until_failure(items, failures):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    if failures:
        raise failures[0]


def until_failure(items: Iterable[Item], failures: list[Exception]) -> Iterator[Item]:
    """The items, up to an error. That goes into `failures`, to be raised once the work under way is done."""
    try:
        yield from items
    except Exception as error:
        failures.append(error)


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """NumPy's idle threads spin, and take cores from the encoders. The limit holds until its last user ends."""
    with _blas_lock:
        _blas_limits.append(None if _blas_limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_limits.pop():
                limit.restore_original_limits()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(internal_api="openblas").select(threading_layer="pthreads")
