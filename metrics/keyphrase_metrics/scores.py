# Generated from keyphrasekit/scoring/scores.py by metrics/sync.py. Do not edit.
"""Scores under four protocols. Counting within a document is kept apart from averaging over documents."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from .errors import InputError, check_choice
from .inputs import Case, read_cases, read_cuts
from .porter import stem
from .protocol import Runs, any_script_tokens, meng_tokens
from .snowball import check_language, has_stemmer, snowball_stem

SCORER_VERSION = 1  # raised whenever the same input would get another score
CUTS = (5, 10, "M", "O")
MEASURES = ("precision", "recall", "f1")
Key = tuple[str, ...]


class Protocol(NamedTuple):
    """`pad` divides precision by k even when there are fewer predictions."""

    stems: bool
    pad: bool
    average: str


PROTOCOLS = {
    "kpgen": Protocol(stems=True, pad=True, average="f1-of-means"),
    "pke": Protocol(stems=True, pad=False, average="mean-f1"),
    "micro": Protocol(stems=True, pad=False, average="pooled"),
    "openkp": Protocol(stems=False, pad=True, average="mean-f1"),
}
TOKENIZERS: dict[str, Callable[[str], list[str]]] = {"meng": meng_tokens, "none": lambda text: text.lower().split()}


class Counts(NamedTuple):
    """One document at one cut: the hits, and what precision and recall divide them by."""

    hits: int
    predicted: int
    gold: int


CountTable = dict[tuple[str, int | str], list[Counts]]  # each document's counts, by kind and cut


def score(
    predictions: Any,
    references: Any,
    documents: Any = None,
    k: Any = CUTS,
    protocol: str = "kpgen",
    tokenize: str = "meng",
    language: str = "en",
) -> dict[str, Any]:
    """Precision, recall and F1 as fractions, under keys such as `present_f1@5`, and a `signature`.

    Args:
        predictions: For each document, its phrases, best first: strings, or a pipeline's dicts. Call a pipeline
            with `min_score=0`: a dict with `"below_cut": True` counts at every k but "M".
        references: For each document, its gold phrases: strings, or lists of accepted variants.
        documents: Strings or `{"title", "text"}` dicts. Without them only the `all_` scores come back.
        k: Whole numbers, "M" (every prediction above the cut) and "O" (as many as there are gold phrases).
        protocol: "kpgen", "pke", "micro" or "openkp".
        tokenize: "meng", or "none" for text that is tokenised already.
        language: An ISO 639-1 code. Any but "en" takes its Snowball stemmer, which needs the package PyStemmer.
    """
    return score_cases(read_cases(predictions, references, documents), k, protocol, tokenize, language)


def score_cases(
    cases: Sequence[Case], k: Any = CUTS, protocol: str = "kpgen", tokenize: str = "meng", language: str = "en"
) -> dict[str, Any]:
    """`score`, for inputs that have been checked."""
    return score_counts(count_cases(cases, k, protocol, tokenize, language), protocol, tokenize, language)


def count_cases(cases: Sequence[Case], k: Any, protocol: str, tokenize: str, language: str = "en") -> CountTable:
    """The counts that scores, intervals and comparisons are all worked out from."""
    check_choice("protocol", protocol, PROTOCOLS)
    check_choice("tokenize", tokenize, TOKENIZERS)
    check_language(language)
    cuts = read_cuts(k)
    if not cases:
        raise InputError("there are no documents to score")
    if len({bool(case.fields) for case in cases}) > 1:
        raise InputError("documents were given for some predictions and not for others")
    documents = [count(case, cuts, PROTOCOLS[protocol], tokenize, language) for case in cases]
    return {name: [document[name] for document in documents] for name in documents[0]}


def score_counts(table: CountTable, protocol: str, tokenize: str, language: str = "en") -> dict[str, Any]:
    """The scores of a table of counts, and their signature."""
    result: dict[str, Any] = {}
    for (kind, cut), counts in table.items():
        values = average(counts, PROTOCOLS[protocol].average)
        result |= {f"{kind}_{name}@{cut}": value for name, value in zip(MEASURES, values, strict=True)}
    return result | {"signature": signature(protocol, tokenize, language)}


def signature(protocol: str, tokenize: str, language: str = "en") -> str:
    """All that a score depends on, apart from the data."""
    rules = PROTOCOLS[protocol]
    stemmer = "nltk-porter" if language == "en" else f"snowball-{language}" if has_stemmer(language) else "none"
    named = "" if language == "en" else f"|language:{language}"
    return (
        f"protocol:{protocol}{named}|tokenize:{tokenize}|stem:{stemmer if rules.stems else 'none'}"
        f"|precision:{'k' if rules.pad else 'min(k,n)'}|average:{rules.average}|version:{SCORER_VERSION}"
    )


def scoring_key(text: str, rules: Protocol, tokenize: str = "meng", language: str = "en") -> Key:
    """What two phrases that match have in common."""
    tokens = any_script_tokens(text) if language != "en" and tokenize == "meng" else TOKENIZERS[tokenize](text)
    stemmer = stem if language == "en" else partial(snowball_stem, language)
    return tuple(map(stemmer, tokens) if rules.stems else tokens)


def count(
    case: Case, cuts: Sequence[int | str], rules: Protocol, tokenize: str, language: str = "en"
) -> dict[tuple[str, int | str], Counts]:
    """A document's counts by kind and cut. Both lists lose their repeats and are split by kind before any cut."""
    key = partial(scoring_key, rules=rules, tokenize=tokenize, language=language)
    ranking = list(map(key, case.predictions))
    below_cut = set(case.below_cut)
    above_cut = {phrase for rank, phrase in enumerate(ranking) if rank not in below_cut}
    predicted = [phrase for phrase in dict.fromkeys(ranking) if phrase]
    gold: list[set[Key]] = []
    for variants in case.references:
        keys = set(map(key, variants)) - {()}
        repeated = next((earlier for earlier in gold if earlier & keys), None)
        if repeated:
            repeated |= keys
        elif keys:
            gold.append(keys)

    kinds = {"all": (predicted, gold)}
    if case.fields:
        runs = Runs([token for field in case.fields for token in (*key(field), "")])
        for kind, wanted in (("present", True), ("absent", False)):
            kinds[kind] = (
                [phrase for phrase in predicted if bool(runs.find(phrase)) == wanted],
                [keys for keys in gold if any(map(runs.find, keys)) == wanted],
            )
    return {(kind, cut): _count_at(*lists, above_cut, cut, rules.pad) for kind, lists in kinds.items() for cut in cuts}


def average(counts: Sequence[Counts], method: str, total: Callable[[Any], Any] = math.fsum) -> tuple[Any, Any, Any]:
    """Precision, recall and F1. A document with no gold, or no predictions, counts as zero.

    `total` adds up one value for each document. The bootstrap passes one that gives a sum for each resample.
    """
    if method == "pooled":
        hits, predicted, gold = map(total, zip(*counts, strict=True))
        precision = _ratio(hits, predicted)
        recall = _ratio(hits, gold)
        return precision, recall, f1(precision, recall)
    precisions = [_ratio(document.hits, document.predicted) for document in counts]
    recalls = [_ratio(document.hits, document.gold) for document in counts]
    precision = total(precisions) / len(counts)
    recall = total(recalls) / len(counts)
    if method == "mean-f1":
        return precision, recall, total(list(map(f1, precisions, recalls))) / len(counts)
    return precision, recall, f1(precision, recall)


def f1(precision: Any, recall: Any) -> Any:
    """The harmonic mean of two numbers or arrays. It is zero where both are."""
    return _ratio(2 * precision * recall, precision + recall)


def _ratio(numerator: Any, denominator: Any) -> Any:
    return numerator / (denominator + (denominator == 0))


def _count_at(predicted: list[Key], gold: list[set[Key]], above_cut: set[Key], cut: int | str, pad: bool) -> Counts:
    if cut == "M":
        top = above_cut.intersection(predicted)
        limit = len(top)
    else:
        limit = cut if isinstance(cut, int) else len(gold)
        top = set(predicted[:limit])
    hits = min(len(top), sum(not keys.isdisjoint(top) for keys in gold))
    return Counts(hits, limit if pad else len(top), len(gold))
