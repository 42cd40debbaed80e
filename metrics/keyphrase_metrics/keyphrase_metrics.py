"""Keyphrase precision, recall and F1 as an `evaluate` module. It runs without keyphrasekit installed."""

# evaluate reads the imports below to learn what must be installed and which siblings to copy, so some are unused.
# It takes a comment on an import's line for a URL.
# ruff: noqa: F401
from __future__ import annotations

from typing import Any

import datasets
import evaluate

from .document import as_document
from .errors import InputError
from .inputs import Case, read_cases
from .porter import stem
from .protocol import Runs
from .scores import score, score_cases
from .snowball import snowball_stem


class KeyphraseMetrics(evaluate.Metric):
    """Scores for all, present and absent keyphrases."""

    def _info(self) -> evaluate.MetricInfo:
        if not hasattr(datasets, "List"):
            raise ImportError("this metric needs datasets 4 or later: pip install --upgrade datasets")
        strings = datasets.List(datasets.Value("string"))
        features = {
            "predictions": strings,
            "references": datasets.List(strings),
            "documents": strings,
            "below_cut": datasets.List(datasets.Value("int32")),
        }
        return evaluate.MetricInfo(
            description="Precision, recall and F1 at k, M and O, for all, present and absent keyphrases.",
            citation="",
            inputs_description=score.__doc__ or "",
            features=datasets.Features(features),
        )

    def compute(self, *, predictions: Any = None, references: Any = None, documents: Any = None, **options: Any) -> Any:
        """Score these documents, together with any that were added before."""
        if predictions is not None or references is not None or documents is not None:
            self.add_batch(predictions=predictions, references=references, documents=documents)
        return super().compute(**options)

    def add_batch(self, *, predictions: Any = None, references: Any = None, documents: Any = None) -> None:
        """Add documents for a later `compute`."""
        cases = read_cases(predictions, references, documents)
        super().add_batch(
            predictions=[case.predictions for case in cases],
            references=[case.references for case in cases],
            documents=[case.fields for case in cases],
            below_cut=[case.below_cut for case in cases],
        )

    def add(self, *, prediction: Any = None, reference: Any = None, document: Any = None, **plural: Any) -> None:
        """Add one document for a later `compute`. As elsewhere in evaluate, the names may also be plural."""
        given = {"predictions": prediction, "references": reference, "documents": document} | plural
        self.add_batch(**{name: [value] for name, value in given.items() if value is not None})

    def _compute(self, predictions: Any, references: Any, documents: Any, below_cut: Any, **options: Any) -> Any:
        return score_cases(list(map(Case, predictions, references, documents, below_cut)), **options)
