"""Time a few steps of each stage on the user's own documents."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import datasets
import torch
from accelerate.utils import send_to_device
from transformers import DataCollatorForSeq2Seq

from keyphrasekit.generation.salient_spans import salient_spans
from keyphrasekit.ranking.generation import Generation
from keyphrasekit.ranking.model import Ranker
from keyphrasekit.ranking.options import GenerationOptions
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.adapt import stages
from keyphrasekit.training.adapt.collection import Collection
from keyphrasekit.training.adapt.plan import BATCH, Rates
from keyphrasekit.training.bank.building import build_bank
from keyphrasekit.training.encoder.trainer import labelled_windows, new_model
from keyphrasekit.training.generator.data import encode_splits
from keyphrasekit.training.generator.loading import load_trainable

_LOADS = 16  # all the loading, saving and converting that is to come takes about this many loads of BART
_FIXED_SECONDS = 20


def measure(generator: Generator, ranker: Ranker, collection: Collection) -> Rates:
    """Nothing that is trained here is kept."""
    sample = typical(collection.labelled + collection.unlabelled, 2 * BATCH)
    timed = sample[BATCH:]
    settings = stages.bart_settings(generator, seed=0)
    device = generator.runtime.device

    def rate(work: Callable[[Sequence[Document]], object]) -> float:
        work(sample[:1])
        start = time.perf_counter()
        work(timed)
        return (time.perf_counter() - start) / len(timed)

    mining = rate(lambda batch: stages.pseudo_rows(batch, ranker.embedder, settings.form))
    banking = rate(lambda batch: build_bank(stages.mined_labels(batch), ranker.embedder))
    generation = Generation(generator.folder, generator.runtime)
    tagging = rate(lambda batch: list(generation.rank(map(Analysis, batch), GenerationOptions(), threads=1)))

    start = time.perf_counter()
    bart, paradigm = load_trainable(settings, None)
    overhead = _FIXED_SECONDS + _LOADS * min(time.perf_counter() - start, 3)
    heads = new_model(stages.span_settings(ranker.spans, stages.bank_weight(ranker)))
    bart.to(device)
    heads.to(device)

    def bart_step(batch: Sequence[Document]) -> None:
        rows = datasets.Dataset.from_list(stages.labelled_rows(_labelled(batch), settings.form))
        encoded = encode_splits(datasets.DatasetDict(train=rows), paradigm)["train"]
        optimizer_step(
            bart, paradigm.summed_loss(bart, DataCollatorForSeq2Seq(paradigm.tokenizer)(list(encoded)).to(device))
        )

    def span_step(batch: Sequence[Document]) -> None:
        learns = torch.ones(len(heads.heads), dtype=torch.bool)
        if examples := [e for d in _labelled(batch) for e in labelled_windows(heads, Analysis(d), learns)]:
            optimizer_step(heads, heads(send_to_device(examples, device)))

    return Rates(tagging, rate(bart_step), rate(span_step), mining, banking, overhead)


def typical(documents: Sequence[Document], count: int) -> list[Document]:
    """A few of about the mean length."""
    mean = sum(map(_size, documents)) / len(documents)
    return sorted(documents[:2_000], key=lambda document: abs(_size(document) - mean))[:count]


def _size(document: Document) -> int:
    return len(document.title) + len(document.text)


def _labelled(documents: Sequence[Document]) -> list[Document]:
    """Salient spans stand in for labels, which the documents may lack."""
    found = zip(documents, salient_spans(documents), strict=True)
    return [replace(document, keyphrases=tuple((p,) for p in salient.phrases)) for document, salient in found]


def optimizer_step(model: torch.nn.Module, loss: torch.Tensor) -> None:
    """One that takes the usual time, and changes nothing."""
    loss.backward()
    torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], lr=0, fused=True).step()
    model.zero_grad()
    loss.item()  # waits for a GPU
