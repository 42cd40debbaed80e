"""Train encoders and their heads through Accelerate, picking up wherever an earlier run was stopped."""

import hashlib
import itertools
import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup, set_seed

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.embeddings import MeanEmbedder
from keyphrasekit.runtime.processes import join, on_cpu
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.sources.spans.model import HeadSettings
from keyphrasekit.sources.spans.windows import Window
from keyphrasekit.store.files import describe, fetch
from keyphrasekit.store.publishing import Destination
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.checkpoints import check_plan, saved_checkpoints, write_json
from keyphrasekit.training.encoder.label_loss import LabelLoss
from keyphrasekit.training.encoder.modeling import Example, HeadedEncoder
from keyphrasekit.training.encoder.recipe import EncoderRecipe, HeadTraining
from keyphrasekit.training.gold import gold_ngrams

logger = logging.getLogger(__name__)
_LEARNED = 0.05  # the share of the documents that makes a language one of the model's
_POOL = 16  # batches that are sorted by length together: more pads less, and mixes the domains less


def train_encoders(recipe: HeadTraining, checkpoints: Path, hub: Destination | None = None) -> dict[str, Path]:
    """Run what is left of the recipe, and give the folder of each trained encoder."""
    data = {
        domain: list(itertools.islice(read_documents(source.files, labelled=True), source.max_documents))
        for domain, source in recipe.data.items()
    }
    digest = hashlib.sha256(ascii([(d.title, d.text, d.keyphrases) for ds in data.values() for d in ds]).encode())
    repeats = {domain: source.repeat for domain, source in recipe.data.items()}
    join()
    accelerator = Accelerator(
        cpu=on_cpu(), kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)]
    )
    shared = {"data": [digest.hexdigest(), repeats], "seed": recipe.seed, "processes": accelerator.num_processes}
    for name, encoder in recipe.encoders.items():  # every encoder is checked before the first one takes hours
        for head, domains in encoder.specialists.items():
            check_choice(f"a key of encoders.{name}.specialists", head, encoder.heads)
            for domain in domains:
                check_choice(f"a domain in encoders.{name}.specialists.{head}", domain, data)
        with accelerator.main_process_first():
            plan = encoder.model_dump(exclude={"checkpoint_steps"}) | shared
            check_plan(checkpoints / name, plan)
            write_json(checkpoints / name / "plan.json", plan)
            if not (checkpoints / name / "trained").is_dir() and not encoder.start:
                fetch(encoder.base_model, encoder.base_revision)
    for name in recipe.encoders:
        if not (checkpoints / name / "trained").is_dir():
            _train(accelerator, recipe, name, data, checkpoints / name, hub)
    return {name: checkpoints / name / "trained" for name in recipe.encoders}


def labelled_windows(model: HeadedEncoder, analysis: Analysis, learns: torch.Tensor) -> Iterator[Example]:
    """The document's windows that hold a keyphrase."""
    gold = torch.tensor(gold_ngrams(analysis), dtype=torch.bool)
    rows = model.label_loss.rows(analysis.document) if model.label_loss else ()
    for arrays in model.make_windows(analysis):
        window = Window(*map(torch.tensor, arrays))
        if gold[window.phrases].any():
            yield Example(window, gold[window.phrases], learns, rows)


def _train(
    accelerator: Any,
    recipe: HeadTraining,
    name: str,
    data: Mapping[str, list[Document]],
    folder: Path,
    hub: Destination | None,
) -> None:
    plan = recipe.encoders[name]
    set_seed(recipe.seed)
    model = new_model(plan)
    if plan.bank_weight:
        if not model.settings.projection:
            model.add_projection()
        embed = MeanEmbedder(Weights(fetch(plan.base_model, plan.base_revision)), Runtime.choose(accelerator.device))
        model.label_loss = LabelLoss([d for own in data.values() for d in own], embed, plan.bank_weight)
    examples: list[Example] = []
    languages: Counter[str] = Counter()
    for domain, documents in data.items():
        learns = torch.tensor([domain in plan.specialists.get(head, data) for head in plan.heads])
        progress = tqdm(documents if learns.any() else [], f"Reading {domain}", unit="doc", disable=None)
        found: list[Example] = []
        for analysis in map(Analysis, progress):
            found += labelled_windows(model, analysis, learns)
            languages[analysis.language.code] += 1
        if learns.any() and not found:
            raise InputError(f"data.{domain}: no keyphrase stands in its text, so the heads have nothing to learn")
        examples += found * recipe.data[domain].repeat
    known = {code for code, count in languages.items() if count >= _LEARNED * languages.total()}
    known |= set(model.settings.languages if plan.start else ())
    model.settings = replace(model.settings, languages=tuple(sorted(known)))

    groups = [
        {"params": [weight for weight in model.encoder.parameters() if weight.requires_grad], "lr": plan.learning_rate},
        {
            "params": [w for key, w in model.named_parameters() if not key.startswith("encoder.")],
            "lr": plan.head_learning_rate,
        },
    ]
    order = _order([len(example.window.ids) for example in examples], plan, recipe.seed)
    loader = torch.utils.data.DataLoader(
        examples, plan.batch_size, sampler=order, collate_fn=list, generator=torch.Generator()
    )
    model.to(accelerator.device).train()
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, int(plan.warmup * len(loader)), len(loader))
    prepared, optimizer, loader, schedule = accelerator.prepare(model, optimizer, loader, schedule)

    done = max((int(path.name.rpartition("-")[2]) for path in saved_checkpoints(folder)), default=0)
    if done:
        accelerator.load_state(folder / f"checkpoint-{done}")
    logger.info("Encoder %s: %s", name, f"resuming from step {done}" if done else f"{len(loader):,} steps")
    batches = accelerator.skip_first_batches(loader, done)
    losses = []
    for step, batch in enumerate(tqdm(batches, name, len(loader), initial=done, disable=None), done + 1):
        loss = prepared(batch)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % plan.checkpoint_steps == 0:
            logger.info("Step %d: loss %.3f", step, fmean(losses[-plan.checkpoint_steps :]))
            accelerator.save_state(folder / "partial")
            _publish(accelerator, folder, f"checkpoint-{step}")
            if hub and accelerator.is_main_process:
                hub.push_checkpoint(name, step, model.save)

    if accelerator.is_main_process:
        shutil.rmtree(folder / "partial", ignore_errors=True)
        model.save(folder / "partial")
        record = CorpusRecord.of(document for documents in data.values() for document in documents)
        earlier = CorpusRecord.load(Path(plan.start)).documents if plan.start else []
        record.including(hashes=earlier).save(folder / "partial")
    _publish(accelerator, folder, "trained")
    accelerator.free_memory()


def new_model(plan: EncoderRecipe) -> HeadedEncoder:
    """The model to train: the one in `start`, or else the base with new heads."""
    if plan.start:
        model = HeadedEncoder.load(Path(plan.start), plan.dropout)
        if model.settings.heads != plan.heads:
            raise InputError(f"start: {plan.start} has the heads {model.settings.heads}, not {plan.heads}")
    else:
        settings = HeadSettings(
            plan.base_model, plan.base_revision, list(plan.heads), plan.width, plan.max_tokens, skips_spaces=True
        )
        model = HeadedEncoder.from_base(settings, plan.dropout, plan.layers)
        base = describe(plan.base_model, plan.base_revision)
        model.settings = replace(settings, base_model=str(base["name"]), base_revision=base["revision"])
    model.encoder.get_input_embeddings().requires_grad_(not plan.freeze_embeddings)
    if getattr(model.encoder, "pooler", None) is not None:
        model.encoder.pooler.requires_grad_(False)
    if plan.lora_rank:
        if plan.start or not model.settings.base_revision:
            raise InputError("lora_rank needs a base_model on the Hub, and no start: only the adapter is saved")
        model.add_adapter(plan.lora_rank)
    return model


def _order(lengths: Sequence[int], plan: EncoderRecipe, seed: int) -> list[int]:
    """Every epoch's examples, in shuffled batches of similar length. It depends on the seed alone, so it resumes."""
    generator = torch.Generator().manual_seed(seed)
    size = plan.batch_size
    drawn = torch.cat([torch.randperm(len(lengths), generator=generator) for _ in range(plan.epochs)])
    order = []
    for pool in drawn.split(size * _POOL):
        batches = torch.tensor(sorted(pool.tolist(), key=lengths.__getitem__)).split(size)
        whole = torch.randperm(len(pool) // size, generator=generator).tolist()
        order += [n for batch in (*(batches[b] for b in whole), *batches[len(whole) :]) for n in batch.tolist()]
    return order


def _publish(accelerator: Any, folder: Path, name: str) -> None:
    """A folder gets its name only once it is whole. Earlier checkpoints go after that."""
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        earlier = saved_checkpoints(folder)
        (folder / "partial").rename(folder / name)
        for checkpoint in earlier:
            shutil.rmtree(checkpoint)
    accelerator.wait_for_everyone()
