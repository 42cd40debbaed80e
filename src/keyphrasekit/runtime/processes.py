"""Work that several processes share under `accelerate launch` or `torchrun`. With one process all of it is plain."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_PATIENCE = timedelta(hours=6)  # the others wait while one process reads a corpus or exports a model


def launched() -> bool:
    """Whether a launcher started this process among others."""
    return "LOCAL_RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


def join() -> Any:
    """Accelerate's state. Without a GPU it shares nothing unless it is told to use the CPU."""
    import torch
    from accelerate import PartialState

    if launched() and not torch.accelerator.is_available():
        os.environ["ACCELERATE_USE_CPU"] = "true"
    return PartialState(cpu=on_cpu(), timeout=_PATIENCE)


def on_cpu() -> bool:
    """Whether training is to keep off the GPUs."""
    return os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("true", "1")


def is_main() -> bool:
    """Whether this is the process that writes."""
    return not launched() or os.environ["RANK"] == "0"


def wait() -> None:
    """Until every process is here."""
    if launched():
        join().wait_for_everyone()


def shared_map(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, where the processes take the items in turn, and each gets every result in order."""
    if not launched():
        yield from map(work, items)
        return
    from accelerate.utils import gather_object

    state = join()
    remaining = iter(items)
    while turn := list(itertools.islice(remaining, state.num_processes)):
        yield from gather_object([work(item) for item in turn[state.process_index :][:1]])
