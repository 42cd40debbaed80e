"""The part of `evaluate` that scores subjects from a vocabulary, by their URIs."""

import argparse
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from typing import Any

from keyphrasekit.corpora.documents import Row
from keyphrasekit.corpora.subjects import read_subjects, unknown_note
from keyphrasekit.errors import InputError
from keyphrasekit.text.vocabulary import Vocabulary


def show_scores(
    predictions: list[list[Any]], gold: list[Row], vocabulary: Vocabulary | None, uses: Any, args: argparse.Namespace
) -> None:
    """Print the scores. Without the `uses` that a model has learned from, the gold file says which are frequent."""
    from keyphrasekit.scoring.subjects import FREQUENT, score_subjects, subject_rows

    references, unknown = read_subjects(gold, vocabulary)
    if not any(references):
        advice = unknown_note(unknown) if unknown else "name their key with --keyphrases-field"
        raise InputError(f"{args.gold} has no known subjects: {advice}")
    if unknown:
        warnings.warn(unknown_note(unknown), stacklevel=2)
    results = [[_identified(item, vocabulary) for item in own] for own in predictions]
    given = Counter(name for own in references for name in own)
    predicted = {result["uri"] for own in results for result in own}
    if not vocabulary and _look_like_ids(predicted) and not _look_like_ids(given):
        raise InputError(f"{args.gold} names its subjects by label, and the predictions by URI: pass --vocabulary")
    scores = score_subjects(results, references, args.k, uses or given)
    if args.json:
        print(json.dumps(scores))
        return
    for row in subject_rows(scores):
        print("{:14}{:>10}{:>10}{:>10}{:>18}{:>8}".format(*row).rstrip())
    where = "the model's training records" if uses else "the gold file"
    print(f"\nA frequent subject has {FREQUENT} uses or more in {where}.")
    print(f"{scores['documents']:,} documents with subjects, {scores['signature']}")


def _look_like_ids(names: Collection[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"\S*[\d:]\S*", name)) for name in names) > len(names)


def _identified(item: Any, vocabulary: Vocabulary | None) -> dict[str, Any]:
    """A prediction with a `uri`. Another tool's may be a bare label or URI."""
    result = dict(item) if isinstance(item, dict) else {"keyphrase": item}
    if not result.get("uri"):
        place = vocabulary.resolve(result["keyphrase"]) if vocabulary else None
        entry = None if place is None or not vocabulary else vocabulary.entries[place]
        result["uri"] = (entry.uri or entry.label) if entry else result["keyphrase"]
    return result
