"""Scores of subjects from a vocabulary. They match by their URIs, and are averaged over documents, as in Annif."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from keyphrasekit.scoring.intervals import estimate

FREQUENT = 10  # uses
SIGNATURE = "protocol:subjects|match:uri|precision:min(k,n)|average:mean-f1|version:1"


def score_subjects(
    predictions: Sequence[Sequence[Mapping[str, Any]]],
    references: Sequence[Sequence[str]],
    k: Sequence[int | str],
    uses: Mapping[str, int],
) -> dict[str, Any]:
    """Precision, recall, F1 with its interval, and nDCG, as fractions, under keys such as `f1@10`.

    Keys such as `rare_f1@10` pool the counts of all documents, over only the frequent or the rare subjects.

    Args:
        predictions: Each document's results, best first. One without a `uri` goes by its `keyphrase`.
        references: Each document's subjects. A document without any is left out.
        k: The ranks: whole numbers, "M" (all that are above the cut) and "O" (as many as the references).
        uses: How often each subject has been given, which tells the frequent from the rare.
    """
    pairs = [(own, set(gold)) for own, gold in zip(predictions, references, strict=True) if gold]
    scores: dict[str, Any] = {}
    for cut in k:
        cases = [(_top(own, cut, len(gold)), gold) for own, gold in pairs]
        precisions, recalls, f1s = zip(
            *(_measures(len(gold.intersection(top)), len(top), len(gold)) for top, gold in cases), strict=True
        )
        _, low, high = estimate([f1s])
        values = {"precision": fmean(precisions), "recall": fmean(recalls), "f1": fmean(f1s), "low": low, "high": high}
        values["ndcg"] = fmean(_ndcg(top, gold, cut if isinstance(cut, int) else len(gold)) for top, gold in cases)
        for group in ("frequent", "rare"):
            wanted = group == "frequent"
            lists = ((gold.intersection(top), top, gold) for top, gold in cases)
            counts = [
                [sum((uses.get(uri, 0) >= FREQUENT) == wanted for uri in own) for own in three] for three in lists
            ]
            pooled = _measures(*map(sum, zip(*counts, strict=True)))
            values |= {
                f"{group}_{name}": value for name, value in zip(("precision", "recall", "f1"), pooled, strict=True)
            }
        scores |= {f"{name}@{cut}": value for name, value in values.items()}
    return scores | {"documents": len(pairs), "signature": SIGNATURE}


def subject_rows(scores: Mapping[str, Any]) -> list[list[str]]:
    """The scores as a table with its header, in percent but for nDCG."""
    rows = [["Subjects", "Precision", "Recall", "F1", "95% interval", "nDCG"]]
    for group in ("", "frequent_", "rare_"):
        for cut in (key.removeprefix("f1@") for key in scores if key.startswith("f1@")):
            cells = [f"{100 * scores[f'{group}{name}@{cut}']:.2f}" for name in ("precision", "recall", "f1")]
            interval = " to ".join(f"{100 * scores[f'{end}@{cut}']:.2f}" for end in ("low", "high"))
            more = ["", ""] if group else [interval, f"{scores[f'ndcg@{cut}']:.3f}"]
            rows.append([f"{group.rstrip('_') or 'all'}@{cut}", *cells, *more])
    return rows


def _top(results: Sequence[Mapping[str, Any]], cut: int | str, gold: int) -> list[str]:
    kept = (result for result in results if cut != "M" or not result.get("below_cut"))
    names = list(dict.fromkeys(result.get("uri") or result["keyphrase"] for result in kept))
    return names if cut == "M" else names[: cut if isinstance(cut, int) else gold]


def _measures(hits: int, predicted: int, gold: int) -> tuple[float, float, float]:
    return hits / max(1, predicted), hits / max(1, gold), 2 * hits / max(1, predicted + gold)


def _ndcg(top: Sequence[str], gold: set[str], depth: int) -> float:
    gain = sum(1 / math.log2(rank + 2) for rank, uri in enumerate(top) if uri in gold)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(gold), depth)))
