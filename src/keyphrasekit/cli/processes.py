"""The flags that share one `tag` run among processes: its own workers, a job array, a launcher or a Dask cluster."""

import argparse
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from keyphrasekit.cli.arguments import positive
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.progress import Shard
from keyphrasekit.runtime.processes import launched


def add_arguments(add: Any) -> None:
    """The flags."""
    add("--workers", type=positive, metavar="N", help="tag in N processes on this machine")
    add("--shard", metavar="I/N", help="do the Ith of N shares, from 1; the last share to end writes OUT")
    add("--scheduler", metavar="ADDRESS", help="tag on this Dask cluster; OUT may then be a folder")
    add("--part-size", type=positive, metavar="N", help="rows in each file of such a folder (1000)")


def shard(args: argparse.Namespace) -> Shard:
    """This process's share, by `--shard` or by what started it."""
    if sum(map(bool, (args.shard, args.workers, args.scheduler, launched()))) > 1:
        raise InputError("--shard, --workers, --scheduler and a launcher such as torchrun each share the work: use one")
    if not args.shard:
        return Shard(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if launched() else Shard()
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", args.shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard must be I/N, with I from 1 to N, not {args.shard!r}")
    return Shard(int(found[1]) - 1, int(found[2]))


@contextmanager
def workers(args: argparse.Namespace) -> Iterator[Any]:
    """The other processes that are to tag, if there are any. Local ones end with the block."""
    if not args.scheduler and (args.workers or 1) == 1:
        yield None
        return
    from keyphrasekit.jobs.tagging.workers import ClusterWorkers, LocalWorkers

    with closing(ClusterWorkers(args.scheduler) if args.scheduler else LocalWorkers(args.workers)) as chosen:
        yield chosen
