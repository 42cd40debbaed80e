"""The `keyphrasekit` command. A user's mistake is one line on standard error, and exit status 2."""

from __future__ import annotations

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, NoReturn

from keyphrasekit.cli import (
    adapt,
    compare,
    dataset,
    demo,
    evaluate,
    export,
    fit_ensemble,
    processes,
    push,
    summarize,
    tag,
    train,
)
from keyphrasekit.corpora.limits import limited
from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.errors import InputError, suggestion

COMMANDS = {
    "tag": tag,
    "summarize": summarize,
    "evaluate": evaluate,
    "compare": compare,
    "adapt": adapt,
    "dataset": dataset,
    "train": train,
    "fit-ensemble": fit_ensemble,
    "export": export,
    "push": push,
    "demo": demo,
}
_EXTRAS = {"accelerate": "train", "datasets": "train", "pydantic": "train", "gradio": "demo"}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    try:
        with _messages():
            _run(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except processes.WorkerError as error:  # which has said why
        return error.status
    except (InputError, OSError) as error:
        _say(f"error: {error}")
        return 2
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        _say(f"error: {error.name} is missing: run pip install '.[{_EXTRAS[error.name]}]' in keyphrasekit's folder")
        return 2
    return 0


def _run(argv: list[str]) -> None:
    parser = _Parser(prog="keyphrasekit", description="Find the keyphrases of documents, and train models that do.")
    parser.add_argument("--version", action="version", version=f"keyphrasekit {version('keyphrasekit')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))
    if argv and argv[0] in COMMANDS:
        command = subparsers.choices[argv[0]]
        # Files may stand on both sides of a flag, which argparse allows only in a command without subcommands.
        parse = command.parse_args if argv[0] == "dataset" else command.parse_intermixed_args
        args = parse(argv[1:])
        args.argv = argv
        with limited(dict(vars(args))):
            COMMANDS[argv[0]].run(args)
    elif argv and not argv[0].startswith("-"):
        parser.error(f"there is no command {argv[0]!r}: {suggestion(argv[0], COMMANDS)}")
    else:
        parser.parse_args(argv or ["--help"])


def _say(message: str) -> None:
    print("keyphrasekit: " + printable(" ".join(message.splitlines())), file=sys.stderr)


@contextmanager
def _messages() -> Iterator[None]:
    """Show the package's log, and each warning as one line, on standard error."""
    logger, handler = logging.getLogger("keyphrasekit"), logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *args, **options: _say(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)
