"""Score a file of predictions, or a model, against gold keyphrases."""

from __future__ import annotations

import argparse
import json
from typing import Any

from tqdm import tqdm

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.predictions import read_predictions
from keyphrasekit.errors import InputError
from keyphrasekit.scoring.inputs import Case, read_cases
from keyphrasekit.scoring.scores import CUTS, PROTOCOLS, TOKENIZERS, score_cases
from keyphrasekit.text.document import Document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add_scoring(parser)
    parser.add_argument("--predictions", metavar="FILE", help="the output of tag, or a line of a;b;c for each document")
    arguments.add_pipeline(parser)
    arguments.add_reading(parser, labelled=True)


def add_scoring(parser: argparse.ArgumentParser) -> None:
    """The flags that `compare` has too."""
    parser.add_argument("gold", metavar="GOLD", help="a file with texts and their keyphrases")
    parser.add_argument("--protocol", choices=list(PROTOCOLS), default="kpgen", help="how to score (%(default)s)")
    parser.add_argument("--tokenize", choices=list(TOKENIZERS), default="meng", help="none splits on spaces (meng)")
    parser.add_argument("--k", type=_cuts, default=CUTS, metavar="K,K", help="the ranks to score at (5,10,M,O)")
    parser.add_argument("--json", action="store_true", help="print fractions as JSON, not a table of percentages")


def read_gold(args: argparse.Namespace) -> list[Document]:
    """The documents of GOLD."""
    gold = list(read_documents([args.gold], arguments.fields(args), labelled=True, max_chars=args.max_chars))
    if not any(document.keyphrases for document in gold):
        raise InputError(f"{args.gold} has no gold keyphrases; name their key with --keyphrases-field")
    return gold


def as_cases(predictions: list[Any], gold: list[Document]) -> list[Case]:
    """What the scorer reads. A file without texts gives only the `all_` scores."""
    has_texts = any(document.text or document.title for document in gold)
    return read_cases(predictions, [document.keyphrases for document in gold], gold if has_texts else None)


def run(args: argparse.Namespace) -> None:
    """Print the scores."""
    if args.predictions is None and args.method is None and args.model is None:
        raise InputError("give --predictions FILE, or --method generate or extract to run a model")
    unused = ["method"] if args.method else list(arguments.pipeline_options(args))
    if args.predictions is not None and unused:
        raise InputError(f"{arguments.flag(unused[0])} runs a model, so it conflicts with --predictions")
    gold = read_gold(args)
    predictions: list[Any]
    if args.predictions is not None:
        predictions = read_predictions(args.predictions, gold)
    else:
        results = arguments.load_pipeline(args)(iter(gold))
        predictions = list(tqdm(results, "Tagging", len(gold), unit="doc", disable=None))

    from keyphrasekit.scoring.intervals import f1_intervals

    how = (as_cases(predictions, gold), args.k, args.protocol, args.tokenize)
    scores = score_cases(*how)
    for name, (_, low, high) in f1_intervals(*how).items():
        scores |= {name.replace("_f1@", "_low@"): low, name.replace("_f1@", "_high@"): high}
    print(json.dumps(scores) if args.json else f"{_table(scores)}\n\n{len(gold):,} documents, {scores['signature']}")


def _cuts(text: str) -> list[int | str]:
    return [cut if cut in ("M", "O") else arguments.positive(cut) for cut in text.replace(" ", "").split(",")]


def _table(scores: dict[str, Any]) -> str:
    lines = [f"{'':12}{'precision':>10}{'recall':>10}{'F1':>10}{'95% interval':>18}"]
    for kind, _, cut in (key.partition("_f1@") for key in scores if "_f1@" in key):
        values = (100 * scores[f"{kind}_{name}@{cut}"] for name in ("precision", "recall", "f1"))
        interval = " to ".join(f"{100 * scores[f'{kind}_{end}@{cut}']:.2f}" for end in ("low", "high"))
        lines.append(f"{f'{kind}@{cut}':12}" + "".join(f"{value:10.2f}" for value in values) + f"{interval:>18}")
    return "\n".join(lines)
