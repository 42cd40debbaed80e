"""The `keyphrasekit` command. A user's mistake is one line on standard error, and exit status 2."""

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn, TextIO

from keyphrasekit.cli import (
    adapt,
    compare,
    dataset,
    demo,
    evaluate,
    export,
    fit_ensemble,
    push,
    serve,
    summarize,
    tag,
    train,
)
from keyphrasekit.corpora.limits import limited
from keyphrasekit.corpora.reading_log import logging_reads
from keyphrasekit.corpora.writers.terminal import printable
from keyphrasekit.errors import InputError, needing_extras, suggestion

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
    "serve": serve,
}
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


class _MessageStream:
    """A standard stream that carries only messages. If it cannot be written, they are dropped and the work goes on."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            encoding = self._stream.encoding or "utf-8"
            self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        except OSError:
            _discard(self._stream)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError:
            _discard(self._stream)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status. It is 0 only if the command gave its whole result."""
    with _messages():
        try:
            with needing_extras():
                return _run(list(sys.argv[1:] if argv is None else argv))
        except KeyboardInterrupt:
            _say("interrupted")
            return 130
        except (InputError, OSError) as error:
            _say(f"error: {error}")
            return 2


def _run(argv: list[str]) -> int:
    parser = _Parser(prog="keyphrasekit", description="Find the keyphrases of documents, and train models that do.")
    parser.add_argument("--version", action="version", version=f"keyphrasekit {version('keyphrasekit')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))
    if not argv or argv[0].startswith("-"):
        parser.parse_args(argv or ["--help"])
    name = argv[0]
    if name not in COMMANDS:
        parser.error(f"there is no command {name!r}: {suggestion(name, COMMANDS)}")
    command = subparsers.choices[name]
    # Files may stand on both sides of a flag, which argparse allows only in a command without subcommands.
    parse = command.parse_args if name == "dataset" else command.parse_intermixed_args
    args = parse(argv[1:])
    prints_result = name in ("tag", "evaluate", "compare") and getattr(args, "output", None) in (None, "-")
    with limited(dict(vars(args))), logging_reads():
        if prints_result or getattr(args, "dry_run", False):
            return _print_result(COMMANDS[name], args)
        with _for_messages(sys.stdout, redirect_stdout):
            COMMANDS[name].run(args)
    return 0


def _print_result(command: Any, args: argparse.Namespace) -> int:
    if sys.stdout is None:
        raise InputError("standard output is closed, so the result has nowhere to go")
    try:
        command.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has left
        return _CLOSED_PIPE
    finally:
        _MessageStream(sys.stdout).flush()
    return 0


def _discard(stream: TextIO) -> None:
    """Point a stream at the null device, so that no later write fails, here or in a child process."""
    with Path(os.devnull).open("wb") as null:
        os.dup2(null.fileno(), stream.fileno())


@contextmanager
def _for_messages(stream: TextIO | None, redirect: Any) -> Iterator[None]:
    with ExitStack() as stack:
        messages = _MessageStream(stream or stack.enter_context(Path(os.devnull).open("w", encoding="utf-8")))
        stack.callback(messages.flush)
        with redirect(messages):
            yield


def _say(message: str) -> None:
    print("keyphrasekit: " + printable(" ".join(message.splitlines())), file=sys.stderr)


@contextmanager
def _messages() -> Iterator[None]:
    """Show the package's log, and each warning as one line, on standard error."""
    with _for_messages(sys.stderr, redirect_stderr), warnings.catch_warnings():
        warnings.showwarning = lambda message, *args, **options: _say(f"warning: {message}")
        handler = logging.StreamHandler()
        logger = logging.getLogger("keyphrasekit")
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            yield
        finally:
            logger.removeHandler(handler)
