"""Say whether one file of predictions beats another, by a paired bootstrap."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from keyphrasekit.cli import arguments, evaluate
from keyphrasekit.scoring.scores import signature

if TYPE_CHECKING:
    from keyphrasekit.scoring.intervals import Comparison


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    evaluate.add_scoring(parser)
    parser.add_argument("a", metavar="A", help=evaluate.PREDICTIONS_HELP)
    parser.add_argument("b", metavar="B", help="another such file")
    parser.add_argument("--language", metavar="CODE", help="whose stemmer matches the phrases (en)")
    arguments.add_reading(parser, labelled=True)


def run(args: argparse.Namespace) -> None:
    """Print both systems' F1, and the interval of the difference."""
    from keyphrasekit.scoring.intervals import compare

    gold = evaluate.read_gold(args)
    first = evaluate.file_cases(args.a, gold, args)
    second = evaluate.file_cases(args.b, gold, args)
    results = compare(first, second, args.k, args.protocol, args.tokenize, evaluate.scored_language(args))
    signed = signature(args.protocol, args.tokenize, evaluate.scored_language(args))
    if args.json:
        rows = {
            name: {"a": a.mean, "b": b.mean, "difference": d.mean, "low": d.low, "high": d.high, "p": p}
            for name, (a, b, d, p) in results.items()
        }
        print(json.dumps({**rows, "signature": signed}))
        return
    print(f"{'F1':12}{'A':>8}{'B':>8}{'B - A':>8}{'95% interval':>20}{'p':>8}")
    print(*(_line(name, result) for name, result in results.items()), sep="\n")
    print(f"\n{len(gold):,} documents, {signed}")


def _line(name: str, result: Comparison) -> str:
    a, b, (difference, low, high), p = result
    interval = f"{100 * low:+.2f} to {100 * high:+.2f}"
    verdict = "  B is better" if low > 0 else "  A is better" if high < 0 else ""
    figures = f"{100 * a.mean:8.2f}{100 * b.mean:8.2f}{100 * difference:+8.2f}{interval:>20}{p:8.3f}"
    return f"{name.replace('_f1', ''):12}{figures}{verdict}"
