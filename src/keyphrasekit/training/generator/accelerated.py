"""One stage in a plain Accelerate loop, which learns what `Seq2SeqTrainer` learns from the same recipe."""

import itertools
import logging
import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from tqdm.auto import tqdm
from transformers import DataCollatorForSeq2Seq, get_scheduler

from keyphrasekit.runtime.devices import mixed_precision
from keyphrasekit.runtime.processes import on_cpu
from keyphrasekit.training.checkpoints import (
    STATE_FILE,
    last_whole_checkpoint,
    read_json,
    saved_checkpoints,
    write_json,
)
from keyphrasekit.training.generator.data import EpochSampler
from keyphrasekit.training.generator.paradigm import Paradigm
from keyphrasekit.training.generator.recipe import Recipe, Stage
from keyphrasekit.training.generator.steps import own_batches, same_random_state, validation_loss

logger = logging.getLogger(__name__)
WEIGHTS = "weights"  # within a checkpoint: the adapter, or else the whole model
_LOG_STEPS = 25


def train_stage(
    recipe: Recipe,
    stage: Stage,
    model: Any,
    paradigm: Paradigm,
    data: Any,
    folder: Path,
    on_save: Callable[[int, Path], None],
) -> dict[str, Any]:
    """Train what is left of the stage, and leave its best weights in `folder / "best"`.

    On resuming, `model` must have the last checkpoint's weights already.
    """
    accelerator = Accelerator(
        cpu=on_cpu(),
        mixed_precision=mixed_precision(recipe.precision),
        log_with="tensorboard" if recipe.tensorboard else None,
        project_dir=folder,
    )
    accelerator.init_trackers("logs")
    # Accelerate's own state would hold the whole model, and with it an adapter's frozen base.
    accelerator.register_save_state_pre_hook(lambda models, weights, path: weights.clear())
    accelerator.register_load_state_pre_hook(lambda models, path: models.clear())
    loop = _Loop(accelerator, stage, model, paradigm, data, recipe.seed)
    state: dict[str, Any] = {"global_step": 0, "best_step": None, "validation_loss": None}
    if checkpoint := last_whole_checkpoint(folder):
        accelerator.load_state(checkpoint)
        loop.schedule.load_state_dict(torch.load(checkpoint / "schedule.pt", weights_only=True))
        state = read_json(checkpoint / STATE_FILE)

    done = state["global_step"]
    last = min(loop.steps, stage.stop_step or loop.steps)
    batches = itertools.islice(loop.batches(), done, max(done, last))
    losses = []
    hidden = not accelerator.is_main_process
    for step, rows in enumerate(tqdm(batches, folder.name, last, initial=done, disable=hidden or None), done + 1):
        losses.append(loop.step(rows))
        if step % _LOG_STEPS == 0 or step == last:
            accelerator.log(
                {"train/loss": sum(losses) / len(losses), "train/learning_rate": loop.schedule.get_last_lr()[0]}, step
            )
            losses = []
        if step % (stage.checkpoint_steps or loop.steps_in_epoch) == 0 or step == last:
            loss = loop.validate()
            accelerator.log({"eval/loss": loss}, step)
            logger.log(logging.DEBUG if hidden else logging.INFO, "Step %d: validation loss %.4f", step, loss)
            better = state["best_step"] is None or loss < state["validation_loss"]
            state |= {"global_step": step} | ({"best_step": step, "validation_loss": loss} if better else {})
            loop.save(folder, state, on_save)
    if accelerator.is_main_process:
        shutil.copytree(folder / f"checkpoint-{state['best_step']}" / WEIGHTS, folder / "best", dirs_exist_ok=True)
    for tracker in accelerator.trackers:  # `end_training` would also end the process group, which later stages need
        tracker.finish()
    accelerator.free_memory()
    return {"steps": state.pop("global_step"), **state}


class _Loop:
    def __init__(self, accelerator: Any, stage: Stage, model: Any, paradigm: Paradigm, data: Any, seed: int) -> None:
        self._accelerator = accelerator
        self._size = stage.batch_size
        self._clipping = stage.clipping
        self._paradigm = paradigm
        self._data = data
        self._collate = DataCollatorForSeq2Seq(paradigm.tokenizer)
        self._total = stage.batch_size * stage.accumulation * accelerator.num_processes
        lengths = [len(ids) for ids in data["train"]["input_ids"]]
        self._sampler = EpochSampler(lengths, self._total, seed, stage.shuffle)
        self.steps_in_epoch = math.ceil(len(self._sampler) / self._total)
        self.steps = stage.max_steps or math.ceil(stage.epochs * self.steps_in_epoch)
        weights = [weight for weight in model.to(accelerator.device).parameters() if weight.requires_grad]
        optimizer = torch.optim.AdamW(weights, stage.learning_rate, weight_decay=stage.weight_decay, fused=True)
        # Not prepared, since Accelerate would advance it once for each process.
        self.schedule = get_scheduler(stage.scheduler, optimizer, math.ceil(stage.warmup * self.steps), self.steps)
        self._model, self._optimizer = accelerator.prepare(model.train(), optimizer)

    def batches(self) -> Iterator[list[int]]:
        """The rows of each step, for all processes together, without end."""
        for epoch in itertools.count():
            self._sampler.set_epoch(epoch)
            order = list(self._sampler)
            yield from (order[start : start + self._total] for start in range(0, len(order), self._total))

    def step(self, rows: list[int]) -> float:
        """The loss is the mean over all the step's target tokens, however they are shared out."""
        accelerator = self._accelerator
        train = self._data["train"]
        tokens = sum(map(len, train[rows]["labels"]))
        own = own_batches(accelerator, rows, self._size)
        total = torch.zeros((), device=accelerator.device)
        for n, part in enumerate(own or [rows[:1]], 1):  # a process without rows must still join in the sum
            with accelerator.no_sync(self._model) if n < len(own) else nullcontext():
                batch = self._collate([train[row] for row in part]).to(accelerator.device)
                loss = self._paradigm.summed_loss(self._model, batch) * bool(own) / tokens
                accelerator.backward(loss * accelerator.num_processes)
            total += loss.detach()
        if self._clipping:
            accelerator.clip_grad_norm_(self._model.parameters(), self._clipping)
        self._optimizer.step()
        self.schedule.step()
        self._optimizer.zero_grad()
        return float(accelerator.reduce(total, "sum"))

    def validate(self) -> float:
        """The mean loss of a target token."""
        return validation_loss(self._accelerator, self._model, self._data["validation"], self._paradigm, self._size)

    def save(self, folder: Path, state: dict[str, Any], on_save: Callable[[int, Path], None]) -> None:
        """The state is written last, and marks the checkpoint as whole. Only it and the best one stay."""
        accelerator = self._accelerator
        checkpoint = folder / f"checkpoint-{state['global_step']}"
        accelerator.save_state(checkpoint)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            torch.save(self.schedule.state_dict(), checkpoint / "schedule.pt")
            for part in (accelerator.unwrap_model(self._model), self._paradigm.tokenizer):
                part.save_pretrained(checkpoint / WEIGHTS)
            write_json(checkpoint / STATE_FILE, state)
            for old in set(saved_checkpoints(folder)) - {checkpoint, folder / f"checkpoint-{state['best_step']}"}:
                shutil.rmtree(old)
            with same_random_state():
                on_save(state["global_step"], checkpoint / WEIGHTS)
        accelerator.wait_for_everyone()
