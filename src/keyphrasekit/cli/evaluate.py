"""Score a file of predictions, or a model, against gold keyphrases."""

import argparse
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keyphrasekit.cli import arguments
from keyphrasekit.corpora.columns import our_column
from keyphrasekit.corpora.documents import Row, read_rows
from keyphrasekit.corpora.lines import can_reread
from keyphrasekit.corpora.predictions import read_predictions
from keyphrasekit.corpora.readers.predictions import read_prediction_file
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.progress import check_finished
from keyphrasekit.scoring.inputs import Case, read_cases
from keyphrasekit.scoring.scores import CUTS, MEASURES, PROTOCOLS, TOKENIZERS
from keyphrasekit.store.folders import is_indexer
from keyphrasekit.text.snowball import check_language

PREDICTIONS_HELP = "the output of tag, JSON, or a line of a;b;c for each document"
_SHARED = ("vocabulary", "language")  # between running a model and scoring


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add_scoring(parser)
    parser.add_argument("--predictions", metavar="FILE", help=PREDICTIONS_HELP)
    arguments.add_pipeline(parser)
    arguments.add_reading(parser, labelled=True)


def add_scoring(parser: argparse.ArgumentParser) -> None:
    """The flags that `compare` has too."""
    add = parser.add_argument
    add("gold", metavar="GOLD", help="a file with texts and their keyphrases")
    add("--protocol", choices=list(PROTOCOLS), default="kpgen", help="how to score (%(default)s)")
    add("--tokenize", choices=list(TOKENIZERS), default="meng", help="none splits on spaces (meng)")
    add("--k", type=_cuts, default=CUTS, metavar="K,K", help="the ranks to score at (5,10,M,O)")
    add("--by-position", action="store_true", help="pair predictions with documents in order, whatever their ids")
    add("--json", action="store_true", help="print fractions as JSON, not a table of percentages")


def scored_language(args: argparse.Namespace) -> str:
    """One stemmer serves a whole file, so it is never detected."""
    language = "en" if args.language in (None, "auto") else args.language
    check_language(language)
    return language


def read_gold(args: argparse.Namespace, labelled: bool = True) -> list[Row]:
    """The rows of GOLD. `--id-field` may name a key that only the predictions have."""
    check_finished(args.gold)
    fields = arguments.fields(args)
    try:
        gold = list(read_rows([args.gold], fields, labelled, args.max_chars))
    except InputError as error:
        if "(--id-field)" not in str(error) or not can_reread(args.gold):
            raise
        del fields["id"]
        gold = list(read_rows([args.gold], fields, labelled, args.max_chars))
    if labelled and not any(row.document.keyphrases for row in gold):
        raise InputError(f"{args.gold} has no gold keyphrases; name their key with --keyphrases-field")
    return gold


def file_cases(source: str, gold: list[Row], args: argparse.Namespace) -> list[Case]:
    """A file's predictions, each with its gold document."""
    return _cases(_file_predictions(source, gold, args), gold)


def _file_predictions(source: str, gold: list[Row], args: argparse.Namespace) -> list[list[Any]]:
    check_finished(source)
    documents = [row.document for row in gold]
    records = [row.record for row in gold]
    is_gold = Path(source).exists() and Path(args.gold).exists() and Path(source).samefile(args.gold)
    if is_gold and not any(map(our_column, records)):  # a tagged copy holds both sides
        raise InputError(f"{source} is the gold file itself, and holds no predictions")
    return read_predictions(source, documents, records, arguments.fields(args), args.by_position)


def run(args: argparse.Namespace) -> None:
    """Print the scores."""
    from keyphrasekit.scoring.intervals import score_with_intervals

    if args.predictions is None and args.method is None and args.model is None and args.vocabulary is None:
        raise InputError("give --predictions FILE, or --method generate or extract to run a model")
    unused = ["method"] if args.method else [name for name in arguments.pipeline_options(args) if name not in _SHARED]
    if args.predictions is not None and unused:
        raise InputError(f"{arguments.flag(unused[0])} runs a model, so it conflicts with --predictions")
    if arguments.gives_uris(args) or (args.predictions and _holds_uris(args.predictions)):
        _score_subjects(args)
        return
    if args.predictions is not None and args.vocabulary is not None:
        raise InputError("--vocabulary has no ids, so it says nothing of --predictions")
    gold = read_gold(args)
    if args.predictions is None:
        cases = _cases(_model_predictions(_tagger(gold, args), gold, args), gold)
    else:
        cases = file_cases(args.predictions, gold, args)
    scores = score_with_intervals(cases, args.k, args.protocol, args.tokenize, scored_language(args))
    print(json.dumps(scores) if args.json else f"{_table(scores)}\n\n{len(gold):,} documents, {scores['signature']}")


def _holds_uris(source: str) -> bool:
    """A pipe can be read only once, so there only `--vocabulary` says so."""
    check_finished(source)
    with suppress(InputError):  # reading it for its phrases will say what is wrong
        predictions = read_prediction_file(source, {}) if Path(source).is_file() or Path(source).is_dir() else ()
        return any(isinstance(item, dict) and "uri" in item for own in predictions for item in own.phrases)
    return False


def _score_subjects(args: argparse.Namespace) -> None:
    from keyphrasekit.cli.evaluate_subjects import show_scores
    from keyphrasekit.corpora.vocabularies import read_vocabulary

    if (args.protocol, args.tokenize) != ("kpgen", "meng"):
        raise InputError(
            "--protocol and --tokenize are for phrases, and these results are subjects, which match by URI"
        )
    gold = read_gold(args, labelled=False)
    if args.predictions is not None:
        vocabulary = read_vocabulary(args.vocabulary) if args.vocabulary else None
        show_scores(_file_predictions(args.predictions, gold, args), gold, vocabulary, None, args)
        return
    tagger = _tagger(gold, args)
    uses = tagger.model.uses if is_indexer(tagger.folder) else None
    show_scores(_model_predictions(tagger, gold, args), gold, tagger.vocabulary, uses, args)


def _tagger(gold: list[Row], args: argparse.Namespace) -> Any:
    if args.id_field and not any(args.id_field in row.record for row in gold):
        raise InputError(f"{args.gold} has no key {args.id_field!r} (--id-field)")
    return arguments.load_tagger(args)


def _model_predictions(tagger: Any, gold: list[Row], args: argparse.Namespace) -> list[Any]:
    """The model's whole ranking. `--top-k` and `--min-score` replace its cut, which matters only for @M."""
    results = tagger((row.document for row in gold), min_score=0, top_k=None)
    rankings = list(tqdm(results, "Tagging", len(gold), unit="doc", disable=None))
    if args.top_k is not None or args.min_score is not None:
        for ranking in rankings:
            kept = [rank for rank, phrase in enumerate(ranking) if phrase["score"] >= (args.min_score or 0)]
            above_cut = set(kept[: args.top_k])
            for rank, phrase in enumerate(ranking):
                phrase["below_cut"] = rank not in above_cut
    return rankings


def _cases(predictions: list[Any], gold: list[Row]) -> list[Case]:
    """A gold file without texts gives only the `all_` scores."""
    documents = [row.document for row in gold]
    has_texts = any(document.text or document.title for document in documents)
    return read_cases(predictions, [document.keyphrases for document in documents], documents if has_texts else None)


def _cuts(text: str) -> list[int | str]:
    return [cut if cut in ("M", "O") else arguments.positive(cut) for cut in text.replace(" ", "").split(",")]


def _table(scores: dict[str, Any]) -> str:
    lines = [f"{'':12}{'precision':>10}{'recall':>10}{'F1':>10}{'95% interval':>18}"]
    for kind, _, cut in (key.partition("_f1@") for key in scores if "_f1@" in key):
        values = "".join(f"{100 * scores[f'{kind}_{name}@{cut}']:10.2f}" for name in MEASURES)
        interval = " to ".join(f"{100 * scores[f'{kind}_{end}@{cut}']:.2f}" for end in ("low", "high"))
        lines.append(f"{f'{kind}@{cut}':12}{values}{interval:>18}")
    return "\n".join(lines)
