"""An indexer's card and report. Neither quotes a document."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from keyphrasekit.pages import cards
from keyphrasekit.pages.templating import render
from keyphrasekit.ranking.indexer import IndexerConfig
from keyphrasekit.scoring.subjects import FREQUENT, SIGNATURE, score_subjects, subject_rows
from keyphrasekit.text.document import Document, Keyphrase
from keyphrasekit.text.vocabulary import Vocabulary

_TASK = "keyphrase-generation"
_BANDS = (0.05, 0.2, 0.4, 0.6, 0.8, 1.0)
_UNKNOWN_SHOWN = 200


@dataclass(frozen=True)
class Findings:
    """The held-out `scores`, and the `values` that the pages show."""

    config: IndexerConfig
    scores: dict[str, Any]
    values: dict[str, Any]

    @classmethod
    def of(
        cls,
        config: IndexerConfig,
        vocabulary: Vocabulary,
        train: Sequence[Document],
        held_out: Sequence[Document],
        results: Sequence[Sequence[Keyphrase]],
        unknown: Counter[str],
        notes: Sequence[str],
    ) -> "Findings":
        """`results` are the model's whole rankings of the held-out documents."""
        uses = Counter(subject for document in train for subject in document.labels)
        scores = score_subjects(results, [document.labels for document in held_out], [5, 10, "M"], uses)
        judged = [
            (result["score"], result.get("uri", result["keyphrase"]) in document.labels)
            for own, document in zip(results, held_out, strict=True)
            for result in own
        ]
        calibration = [
            [
                f"{low:.2f} to {high:.2f}",
                f"{len(band):,}",
                *(f"{fmean(column):.2f}" for column in zip(*band, strict=True)),
            ]
            for low, high in itertools.pairwise(_BANDS)
            if (band := [pair for pair in judged if low < pair[0] <= high])
        ]
        frequent = sum(count >= FREQUENT for count in uses.values())
        sizes = (
            f"It learned from {len(train):,} records. They use {len(uses):,} of the vocabulary's "
            f"{len(vocabulary.entries):,} entries. {frequent:,} of those are frequent, with {FREQUENT} uses or more."
        )
        header, *rows = subject_rows(scores)
        values = {"header": header, "rows": rows, "calibration": calibration, "sizes": sizes, "notes": notes}
        values |= {"unknown": [[name, f"{count:,}"] for name, count in unknown.most_common(_UNKNOWN_SHOWN)]}
        return cls(config, scores, values | {"signature": SIGNATURE, "cut": config.cut})

    @property
    def summary(self) -> str:
        """One line on how well it does."""
        shown = {name: cards.percent(self.scores[f"{name}@M"]) for name in ("precision", "recall")}
        return (
            f"On {self.scores['documents']:,} held-out records, {shown['precision']}% of its suggestions are the "
            f"indexers' own, and it finds {shown['recall']}% of theirs."
        )

    def page(self) -> str:
        """The report."""
        return render(
            "indexer_report.html", title="How well the subjects are learned", summary=self.summary, **self.values
        )

    def card(self) -> str:
        """The README."""
        index = [cards.Result("held-out", name, self.scores[name], SIGNATURE) for name in ("f1@5", "f1@10")]
        metadata = cards.model_metadata(_TASK, self.config.base_models.values(), "adapter", None, index)
        return cards.card("indexer_card.md", metadata, task=_TASK, summary=self.summary, **self.values)
