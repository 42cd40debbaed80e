"""One `tag` run on several processes: its own workers, a job array, or a launcher such as torchrun."""

import argparse
import os
import re
import signal
import subprocess
import sys
import threading
import time
from typing import Any

from keyphrasekit.cli.arguments import positive
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.interrupts import Interrupts
from keyphrasekit.jobs.tagging.progress import Shard
from keyphrasekit.runtime.processes import launched

_WORKER = "KEYPHRASEKIT_WORKER"  # holds a worker's I/N
_PARENT = "KEYPHRASEKIT_PARENT"  # holds the process id of what started it


class WorkerError(Exception):
    """A worker ended with an exit status other than 0."""

    def __init__(self, status: int) -> None:
        self.status = status


def add_arguments(add: Any) -> None:
    """The flags."""
    add("--shard", metavar="I/N", help="do the Ith of N shares, from 1; the last share to end writes OUT")
    add("--workers", type=positive, metavar="N", help="run N shares on this machine at once")


def shard(args: argparse.Namespace) -> Shard:
    """This process's share, by `--shard` or by what started it. It also settles `args.workers`."""
    if sum(map(bool, (args.shard, args.workers, launched()))) > 1:
        raise InputError("--shard, --workers and a launcher such as torchrun each share out the work: use one")
    if _PARENT in os.environ and os.name == "posix":
        threading.Thread(target=_end_with_parent, args=[int(os.environ[_PARENT])], daemon=True).start()
    given = os.environ.get(_WORKER) or args.shard
    if given or args.workers == 1:
        args.workers = None
    if not given:
        return Shard(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if launched() else Shard()
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", given)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard must be I/N, with I from 1 to N, not {given!r}")
    return Shard(int(found[1]) - 1, int(found[2]))


def run_workers(args: argparse.Namespace) -> None:
    """Run the same command once for each share. They divide the cores, and take the GPUs in turn."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = max(1, int(os.environ.get("OMP_NUM_THREADS") or cores) // args.workers)
    command = [sys.executable, "-m", "keyphrasekit", *args.argv]
    shared = os.environ | {"OMP_NUM_THREADS": str(threads), _PARENT: str(os.getpid())}
    workers = []
    with Interrupts() as interrupts:
        try:
            for n in range(args.workers):
                own = {_WORKER: f"{n + 1}/{args.workers}", "LOCAL_RANK": str(n)}
                with interrupts.held():
                    workers.append(subprocess.Popen(command, env=shared | own))
            statuses = [worker.wait() for worker in workers]
        finally:
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.wait()
    if min(statuses) < 0:
        raise InputError(f"a worker was killed by signal {-min(statuses)}; add --resume to go on")
    if any(statuses):
        raise WorkerError(max(statuses))


def _end_with_parent(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so each watches for that."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
