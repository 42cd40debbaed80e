"""Adapt the multilingual ensemble, for a collection that is not in English. BART and the bank know only English."""

import math
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from accelerate.utils import send_to_device

from keyphrasekit.ensemble.model import Ensemble
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.store.atomic import replacing
from keyphrasekit.store.files import REPORT
from keyphrasekit.store.folders import copy_files
from keyphrasekit.tagger import Tagger
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.adapt import report, stages
from keyphrasekit.training.adapt.collection import Collection, Parts
from keyphrasekit.training.adapt.plan import BATCH, LEAST_ASIDE, SPAN_EPOCHS, USABLE, Row, share_of
from keyphrasekit.training.adapt.timing import optimizer_step, typical
from keyphrasekit.training.encoder.trainer import labelled_windows, new_model
from keyphrasekit.training.ensemble.fitting import retuned
from keyphrasekit.training.ensemble.learner_outputs import gather
from keyphrasekit.training.output import ENSEMBLE

_OVERHEAD = 40  # seconds, for saving and converting the new encoder
_PSEUDO_LABELS = 5


class ExtractorPlan(NamedTuple):
    """How many documents each stage takes, and the seconds for one. `spans` counts a document once for each pass."""

    spans: int
    vote: int
    held_out: int
    training: float
    tagging: float

    def rows(self, parts: Parts) -> list[Row]:
        """Each stage's name, work and minutes."""
        rows = (
            ("Span model", self.spans, len(parts.labelled or parts.unlabelled), self.training),
            ("Vote and cut", self.vote, self.vote, 2 * self.tagging),
            ("Before and after", self.held_out, self.held_out, 2 * self.tagging),
        )
        return [
            (name, share_of(count, total), f"{count * each / 60:.1f}") for name, count, total, each in rows if count
        ]


class ExtractorAdaptation:
    """The first model's `folder`, and how to train it further. `GeneratorAdaptation` has the same methods."""

    kind = ENSEMBLE

    def __init__(self, folder: Path, seed: int, work: Path) -> None:
        self.folder = folder
        self._first = Ensemble(folder, Runtime.choose())
        self._spans = next(iter(self._first.encoders.values()))
        self._seed = seed
        self._work = work
        self.seen = self._spans.corpus
        self.has_trained = (work / "ensemble/config.json").is_file()

    def plan(self, collection: Collection, minutes: float, started: float) -> dict[str, Any]:
        """Time a few documents, and share out what is left of the budget."""
        sample = typical(collection.labelled + collection.unlabelled, BATCH)
        tagger = Tagger("extract", self.folder, device=self._first.runtime.device, num_workers=1)
        tagger(sample[0])
        start = time.perf_counter()
        labelled = _pseudo_labelled(sample, tagger)
        tagging = (time.perf_counter() - start) / len(sample)
        heads = new_model(stages.span_settings(self._spans)).to(tagger.device)
        learns = torch.ones(len(heads.heads), dtype=torch.bool)
        start = time.perf_counter()
        if examples := [own for document in labelled for own in labelled_windows(heads, Analysis(document), learns)]:
            optimizer_step(heads, heads(send_to_device(examples, tagger.device)))
        training = max(tagging, (time.perf_counter() - start) / len(sample)) + tagging * (not collection.learns_labels)

        spent = time.monotonic() - started + _OVERHEAD
        seconds = USABLE * 60 * minutes - spent
        aside = max(LEAST_ASIDE, int(0.15 * seconds / (2 * tagging)))
        held_out = min(aside, collection.most_held_out())
        vote = min(aside, collection.most_for_ranker())
        parts = collection.split(held_out, vote)
        seconds -= 2 * tagging * (held_out + vote)
        if seconds < 2 * BATCH * training:
            needed = math.ceil(1.2 * (spent + 4 * LEAST_ASIDE * tagging + 4 * BATCH * training) / 60 / USABLE)
            raise InputError(
                f"a time budget of {minutes:g} is too short on this machine: give at least {needed} minutes"
            )
        total = len(parts.labelled or parts.unlabelled)
        spans = min(SPAN_EPOCHS * total if parts.labelled else total, int(seconds / training))
        whole_passes = spans - spans % total if spans > total else spans
        return {"plan": ExtractorPlan(whole_passes, vote, held_out, training, tagging)}

    def stages(self, collection: Collection, saved: dict[str, Any]) -> tuple[Parts, list[Row]]:
        """The part that each document plays, and the plan as it is shown."""
        plan = ExtractorPlan(*saved["plan"])
        parts = collection.split(plan.held_out, plan.vote)
        return parts, plan.rows(parts)

    def train(self, parts: Parts, saved: dict[str, Any]) -> Path:
        """Train what is left, and give a folder with the adapted ensemble."""
        folder = self._work / "ensemble"
        if self.has_trained:
            return folder
        plan = ExtractorPlan(*saved["plan"])
        documents = parts.labelled[: plan.spans]
        if not documents:
            tagger = Tagger("extract", self.folder, device=self._first.runtime.device)
            documents = _pseudo_labelled(parts.unlabelled[: plan.spans], tagger)
        trained = stages.train_spans(self._spans, documents, plan.spans, plan.training, self._seed, self._work)
        with replacing(folder, marker="config.json") as draft:
            copy_files(self.folder, draft, without=[REPORT])
            encoder = draft / self._spans.folder.relative_to(self.folder)
            shutil.rmtree(encoder)
            copy_files(trained, encoder)
            if parts.ranker:
                self._tune(Ensemble(draft, self._first.runtime), parts.ranker)
        return folder

    def predictions(self, folder: Path, documents: Sequence[Document]) -> report.Predictions:
        """One model's phrases."""
        ranked = Tagger("extract", folder, device=self._first.runtime.device)(list(documents), top_k=30)
        return report.Predictions(ranked, [[phrase for phrase in own if not phrase.get("below_cut")] for own in ranked])

    def card(self, results: dict[str, Any], rows: Sequence[Row]) -> str:
        """The README of the adapted model."""
        bases = list(self._first.settings.base_models.values())
        return report.adapted_card("keyphrase-extraction", self.folder, bases, "finetune", results, rows)

    def _tune(self, adapted: Ensemble, documents: Sequence[Document]) -> None:
        settings = adapted.settings
        outputs = gather(adapted.learner_set, adapted.topic_model, documents, "Vote")
        heads = [member.kind == "head" for member in settings.members]
        rule = retuned(adapted.weigher, settings.strategy, outputs, heads)
        replace(settings, rules=settings.rules | {settings.strategy: rule}).write(adapted.folder)


def _pseudo_labelled(documents: Sequence[Document], tagger: Tagger) -> list[Document]:
    """The documents, model-labelled with their titles in view, and then without those, as in TPG."""
    labelled = zip(documents, tagger(list(documents), top_k=_PSEUDO_LABELS), strict=True)
    return [
        Document(document.text or document.title, keyphrases=tuple((phrase["keyphrase"],) for phrase in own))
        for document, own in labelled
    ]
