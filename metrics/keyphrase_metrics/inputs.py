# Generated from keyphrasekit/scoring/inputs.py by metrics/sync.py. Do not edit.
"""Check the scorer's arguments, and bring each to one shape."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .errors import InputError
from .document import as_document, phrase_of


class Case(NamedTuple):
    """One document to score: its predictions, each gold phrase's variants, and its title and text, if given."""

    predictions: list[str]
    references: list[list[str]]
    fields: list[str]
    below_cut: Sequence[int] = ()  # the positions of the predictions that do not count for @M


def read_cases(predictions: Any, references: Any, documents: Any = None) -> list[Case]:
    """One case for each document. Every item is checked, since a stray string would be read as its letters."""
    columns = {"predictions": _items(predictions, "predictions"), "references": _items(references, "references")}
    if documents is not None:
        columns["documents"] = _items(documents, "documents")
    if len({len(column) for column in columns.values()}) > 1:
        raise InputError("lengths differ: " + ", ".join(f"{len(rows)} {name}" for name, rows in columns.items()))

    cases = []
    for n, (predicted, gold) in enumerate(zip(columns["predictions"], columns["references"], strict=True)):
        items = _items(predicted, f"predictions[{n}]")
        phrases = [_prediction(item, f"predictions[{n}]") for item in items]
        below_cut = [rank for rank, item in enumerate(items) if isinstance(item, Mapping) and item.get("below_cut")]
        variants = [_variants(item, f"references[{n}]") for item in _items(gold, f"references[{n}]")]
        document = None if documents is None else as_document(columns["documents"][n], f"documents[{n}]")
        cases.append(Case(phrases, variants, [document.title, document.text] if document else [], below_cut))
    return cases


def read_cuts(k: Any) -> list[int | str]:
    """The ranks to score at: whole numbers, "M" (all that are above the cut) and "O" (as many as the gold)."""
    cuts = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    for cut in cuts or [None]:
        if cut not in ("M", "O") and (isinstance(cut, bool) or not hasattr(cut, "__index__") or cut < 1):
            raise InputError(f"k must hold positive whole numbers, 'M' or 'O', not {cut!r}")
    return [cut if isinstance(cut, str) else int(cut) for cut in cuts]


def _items(value: Any, place: str) -> list[Any]:
    if isinstance(value, (str, bytes, Mapping, set, frozenset)) or not isinstance(value, Iterable):
        raise TypeError(f"{place} is {type(value).__name__}, not a list")
    return list(value)


def _prediction(item: Any, place: str) -> str:
    if (phrase := phrase_of(item)) is None:
        raise TypeError(f"{place} holds {item!r}: expected a string, a (phrase, score) pair or a dict with 'keyphrase'")
    return phrase


def _variants(item: Any, place: str) -> list[str]:
    variants = list(item) if isinstance(item, Iterable) and not isinstance(item, (str, Mapping)) else [item]
    if not all(isinstance(variant, str) for variant in variants):
        raise TypeError(f"{place} holds {item!r}: expected a string, or a list of variants")
    return variants
