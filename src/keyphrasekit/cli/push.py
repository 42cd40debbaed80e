"""Publish a model, a data set, the metric or the Space on the Hugging Face Hub."""

import argparse
from pathlib import Path

from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.errors import InputError

_REPOSITORIES = {
    "generator": "keyphrase-generator",
    "aeke": "keyphrase-ensemble",
    "multilingual": "keyphrase-multilingual",
    "metric": "keyphrase_metrics",
    "space": "keyphrasekit",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("folder", metavar="FOLDER", help=f"or a shipped part: {', '.join(_REPOSITORIES)}; or shipped, for all five")
    add("repo_id", metavar="REPO_ID", help="OWNER/NAME; with shipped, only OWNER")
    visibility = parser.add_mutually_exclusive_group().add_argument
    visibility("--private", action="store_true", default=None, help="the default for models and data sets")
    visibility("--public", action="store_false", dest="private", help="the default for the metric and the Space")
    add("--dry-run", action="store_true", help="list what would go, without a token or a connection")
    add("--message", metavar="TEXT", help="of the commit")


def run(args: argparse.Namespace) -> None:
    """Push, and print where each thing went."""
    from keyphrasekit.store.files import bundled
    from keyphrasekit.store.publishing import Destination
    from keyphrasekit.store.uploads import SHIPPED, pack

    jobs = [(args.folder, args.repo_id, args.private)]
    if args.folder == "shipped" and not Path(args.folder).is_dir():
        if "/" in args.repo_id:
            raise InputError("the shipped parts go to five repositories, so give only their OWNER")
        jobs = [
            (bundled(SHIPPED[p]), f"{args.repo_id}/{name}", bool(args.private)) for p, name in _REPOSITORIES.items()
        ]
    for folder, repo_id, private in jobs:
        destination = Destination(repo_id, private)
        upload = pack(folder, repo_id)
        if not args.dry_run:
            print(f"Pushed the {upload.kind} to {destination.send(upload, args.message)}")
            continue
        visibility = "private" if destination.is_private(upload) else "public"
        print(f"Would push the {upload.kind} to {repo_id}, {visibility}:")
        for name, content in upload.files.items():
            print(f"{len(content) if isinstance(content, bytes) else content.stat().st_size:>14,}  {printable(name)}")
