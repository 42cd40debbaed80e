# Generated from keyphrasekit/scoring/scores.py by metrics/sync.py. Do not edit.
"""Scores under four protocols. Counting within a document is kept apart from averaging over documents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from .errors import InputError, check_choice
from .inputs import Case, read_cases, read_cuts
from .protocol import Runs, meng_tokens, stem

SCORER_VERSION = 1  # raised whenever the same input would get another score
CUTS = (5, 10, "M", "O")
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


def score(
    predictions: Any,
    references: Any,
    documents: Any = None,
    k: Any = CUTS,
    protocol: str = "kpgen",
    tokenize: str = "meng",
) -> dict[str, Any]:
    """Precision, recall and F1 as fractions, under keys such as `present_f1@5`, and a `signature`.

    Args:
        predictions: For each document, its phrases, best first: strings, or a pipeline's dicts.
        references: For each document, its gold phrases: strings, or lists of accepted variants.
        documents: Strings or `{"title", "text"}` dicts. Without them only the `all_` scores come back.
        k: Whole numbers, "M" (every prediction) and "O" (as many as there are gold phrases).
        protocol: "kpgen", "pke", "micro" or "openkp".
        tokenize: "meng", or "none" for text that is tokenised already.
    """
    return score_cases(read_cases(predictions, references, documents), k, protocol, tokenize)


def score_cases(
    cases: Sequence[Case], k: Any = CUTS, protocol: str = "kpgen", tokenize: str = "meng"
) -> dict[str, Any]:
    """`score`, for inputs that have been checked."""
    check_choice("protocol", protocol, PROTOCOLS)
    check_choice("tokenize", tokenize, TOKENIZERS)
    cuts, rules = read_cuts(k), PROTOCOLS[protocol]
    if not cases:
        raise InputError("there are no documents to score")
    if len({bool(case.fields) for case in cases}) > 1:
        raise InputError("documents were given for some predictions and not for others")

    counts = [count(case, cuts, rules, tokenize) for case in cases]
    result: dict[str, Any] = {}
    for kind, cut in counts[0]:
        values = average([document[kind, cut] for document in counts], rules.average)
        result |= {f"{kind}_{name}@{cut}": v for name, v in zip(("precision", "recall", "f1"), values, strict=True)}
    return result | {"signature": signature(protocol, tokenize)}


def signature(protocol: str, tokenize: str) -> str:
    """All that a score depends on, apart from the data."""
    rules = PROTOCOLS[protocol]
    return (
        f"protocol:{protocol}|tokenize:{tokenize}|stem:{'nltk-porter' if rules.stems else 'none'}"
        f"|precision:{'k' if rules.pad else 'min(k,n)'}|average:{rules.average}|version:{SCORER_VERSION}"
    )


def count(case: Case, cuts: Sequence[int | str], rules: Protocol, tokenize: str) -> dict[tuple[str, int | str], Counts]:
    """A document's counts by kind and cut. Both lists lose their repeats and are split by kind before any cut."""

    def key(text: str) -> Key:
        tokens = TOKENIZERS[tokenize](text)
        return tuple(map(stem, tokens) if rules.stems else tokens)

    predicted = [phrase for phrase in dict.fromkeys(map(key, case.predictions)) if phrase]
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
    return {(kind, cut): _count_at(*lists, cut, rules.pad) for kind, lists in kinds.items() for cut in cuts}


def average(counts: Sequence[Counts], method: str) -> tuple[float, float, float]:
    """Precision, recall and F1. A document with no gold, or no predictions, counts as zero."""
    if method == "pooled":
        counts = [Counts(*map(sum, zip(*counts, strict=True)))]
    precisions = [c.hits / c.predicted if c.predicted else 0.0 for c in counts]
    recalls = [c.hits / c.gold if c.gold else 0.0 for c in counts]
    precision, recall = fmean(precisions), fmean(recalls)
    return precision, recall, fmean(map(_f1, precisions, recalls)) if method == "mean-f1" else _f1(precision, recall)


def _count_at(predicted: list[Key], gold: list[set[Key]], cut: int | str, pad: bool) -> Counts:
    limit = cut if isinstance(cut, int) else len(predicted if cut == "M" else gold)
    top = set(predicted[:limit])
    hits = min(len(top), sum(not keys.isdisjoint(top) for keys in gold))
    return Counts(hits, limit if pad else len(top), len(gold))


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
