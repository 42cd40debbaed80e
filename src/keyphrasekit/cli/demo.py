"""Start the Gradio demo with the shipped models."""

import argparse
import os

from keyphrasekit.cli import arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (%(default)s)")
    parser.add_argument("--port", type=arguments.positive, metavar="N", help="the first free one from 7860")
    arguments.add_device(parser)


def run(args: argparse.Namespace) -> None:
    """Serve until Ctrl-C."""
    arguments.check_port(args.host, args.port)
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
    from keyphrasekit.serving.demo.app import launch

    launch(args.host, args.port, args.device)
