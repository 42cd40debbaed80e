"""Serve taggers over HTTP. The page /docs describes the routes."""

import argparse
import os
import re
from pathlib import Path
from typing import Any

from keyphrasekit.cli import arguments
from keyphrasekit.errors import InputError
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import is_indexer, method_of
from keyphrasekit.text.document import MAX_CHARS

_TOKEN = "KEYPHRASEKIT_TOKEN"
_LEAST_TOKEN = 8  # characters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("--model", action="append", metavar="[NAME=]M", help="a folder, OWNER/NAME, generate or extract (those two)")
    add("--host", default="127.0.0.1", help=f"any other address needs a token in {_TOKEN} (%(default)s)")
    add("--port", type=arguments.positive, default=8000, metavar="N", help="(%(default)s)")
    add("--token-file", metavar="FILE", help=f"holds the token, in place of {_TOKEN}")
    add("--vocabulary", metavar="FILE", help="a thesaurus, for every model that has none of its own")
    add("--preset", choices=["fast", "balanced", "best"], help="for requests that name none (balanced)")
    arguments.add_device(parser)
    add = parser.add_argument_group("limits").add_argument
    add("--max-chars", type=arguments.positive, default=MAX_CHARS, metavar="N", help="in a document (%(default)s)")
    add("--max-documents", type=arguments.positive, metavar="N", help="in a request (256)")
    add("--max-request", type=arguments.positive, metavar="MB", help="in a request's body (5)")
    add("--queue", type=arguments.positive, metavar="N", help="requests that may wait or run at once (64)")


def run(args: argparse.Namespace) -> None:
    """Load the models, and serve until stopped."""
    from keyphrasekit.serving.http.app import serve
    from keyphrasekit.serving.http.gate import Limits, is_loopback

    token = _token(args.token_file)
    if not token and not is_loopback(args.host):
        raise InputError(f"other machines can reach {args.host!r}, so it needs a token: set {_TOKEN} or --token-file")
    arguments.check_port(args.host, args.port)
    names = ("max_chars", "max_documents", "max_request", "queue")
    limits = Limits(**{name: getattr(args, name) for name in names if getattr(args, name)}, token=token)
    serve(_taggers(args), limits, args.host.strip("[]"), args.port)


def _token(file: str | None) -> str | None:
    """It is never a flag's value, which other users of the machine could read."""
    token = Path(file).read_bytes().decode("utf-8-sig", "replace") if file else os.environ.get(_TOKEN) or None
    if token is not None and not re.fullmatch(rf"[!-~]{{{_LEAST_TOKEN},}}", token.strip()):
        raise InputError(
            f"the token in {file or _TOKEN} must be {_LEAST_TOKEN} or more ASCII characters, without spaces"
        )
    return token and token.strip()


def _taggers(args: argparse.Namespace) -> dict[str, Any]:
    from keyphrasekit.tagger import SHIPPED, Tagger

    options = {"device": args.device, "preset": args.preset, "max_chars": args.max_chars}
    taggers = {}
    for given in args.model or SHIPPED:
        name, _, model = given.partition("=") if re.match(r"[\w.-]+=", given) else ("", "", given)
        name = name or Path(model).resolve().name
        if name in taggers:
            raise InputError(f"two models are called {name}: give each a name, as in --model NAME={model}")
        if model in SHIPPED and not Path(model).is_dir():
            taggers[name] = Tagger(model, vocabulary=args.vocabulary, **options)
        else:
            folder = fetch(model)
            vocabulary = None if is_indexer(folder) else args.vocabulary
            taggers[name] = Tagger(method_of(folder), model, vocabulary=vocabulary, **options)
    return taggers
