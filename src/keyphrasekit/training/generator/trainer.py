"""Train a recipe's stages through `Seq2SeqTrainer`, picking up wherever an earlier run was stopped."""

import itertools
import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import DataCollatorForSeq2Seq, Seq2SeqTrainer, Seq2SeqTrainingArguments, TrainerCallback, set_seed

from keyphrasekit.runtime.devices import mixed_precision
from keyphrasekit.runtime.processes import is_main, on_cpu, wait
from keyphrasekit.training.baselines.exhird_words import load_exhird
from keyphrasekit.training.checkpoints import last_whole_checkpoint, read_json, write_json
from keyphrasekit.training.generator.accelerated import WEIGHTS, train_stage
from keyphrasekit.training.generator.data import EpochSampler, encode_splits
from keyphrasekit.training.generator.loading import load_trainable
from keyphrasekit.training.generator.paradigm import Paradigm
from keyphrasekit.training.generator.recipe import Recipe, Stage
from keyphrasekit.training.generator.stages import StageData
from keyphrasekit.training.generator.steps import same_random_state, validation_loss

logger = logging.getLogger(__name__)
OnSave = Callable[[str, int, Path], None]  # is told each checkpoint's stage, step and folder


class _Trainer(Seq2SeqTrainer):
    """Its loss is the mean over all of a step's labels, however batches and processes share them."""

    control: Any
    loss_is_scaled_for_ga = True

    def __init__(self, paradigm: Paradigm, stage: Stage, **arguments: Any) -> None:
        collator = DataCollatorForSeq2Seq(paradigm.tokenizer)
        super().__init__(data_collator=collator, processing_class=paradigm.tokenizer, **arguments)
        self._paradigm = paradigm
        self._stage = stage

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], Any]:
        batches = list(itertools.islice(epoch_iterator, num_batches))
        labels = torch.tensor(sum(int(batch["labels"].ne(-100).sum()) for batch in batches), device=device)
        return batches, self.accelerator.reduce(labels, "sum")

    def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = 1) -> Any:
        return self._paradigm.summed_loss(model, inputs) * self.accelerator.num_processes / num_items_in_batch

    def get_decay_parameter_names(self, model: Any) -> list[str]:
        """Biases and norms too, as in torch's own AdamW."""
        return [name for name, _ in model.named_parameters()]

    def _get_train_sampler(self, train_dataset: Any = None) -> EpochSampler:
        lengths = [len(ids) for ids in self.train_dataset["input_ids"]]
        total = self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size
        sampler = EpochSampler(lengths, total, self.args.seed, self._stage.shuffle)
        self.add_callback(_TellEpoch(sampler))
        return sampler

    def evaluate(self, *args: Any, **options: Any) -> dict[str, float]:
        """The trainer's own loss is a mean of batches' means, which varies with the batch size."""
        size = self.args.per_device_eval_batch_size
        loss = validation_loss(self.accelerator, self.model, self.eval_dataset, self._paradigm, size)
        metrics = {"eval_loss": loss}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics


class _TellEpoch(TrainerCallback):
    """When several processes resume within an epoch, the sampler lies too deep in wrappers for the trainer's call."""

    def __init__(self, sampler: EpochSampler) -> None:
        self._sampler = sampler

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self._sampler.set_epoch(int(state.epoch or 0))


class _StopAt(TrainerCallback):
    def __init__(self, step: int) -> None:
        self._step = step

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if state.global_step >= self._step:
            control.should_evaluate = control.should_save = control.should_training_stop = True


class _OnSave(TrainerCallback):
    def __init__(self, call: Callable[[int, Path], None]) -> None:
        self._call = call

    def on_save(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        if state.is_world_process_zero:
            with same_random_state():
                self._call(state.global_step, Path(args.output_dir) / f"checkpoint-{state.global_step}")


def train_stages(
    recipe: Recipe, stages: Mapping[str, StageData], on_save: OnSave | None = None
) -> tuple[Path, list[dict[str, Any]]]:
    """Run what is left of the recipe. Returns the last stage's best weights, and a report on each stage."""
    best = None
    reports = []
    for name, (data, plan) in stages.items():
        folder = recipe.checkpoint_folder / name
        if not (folder / "report.json").is_file():
            wait()
            if is_main():
                write_json(folder / "plan.json", plan)
            report = {"stage": name, **_train(recipe, name, data, best, on_save)}
            if is_main():
                write_json(folder / "report.json", report)
            wait()
        reports.append(read_json(folder / "report.json"))
        best = folder / "best"
    assert best is not None
    return best, reports


def _train(recipe: Recipe, name: str, data: Any, start: Path | None, on_save: OnSave | None) -> dict[str, Any]:
    stage = recipe.stages[name]
    folder = recipe.checkpoint_folder / name
    set_seed(recipe.seed)
    checkpoint = last_whole_checkpoint(folder)
    if checkpoint and recipe.trainer == "accelerate":
        start = checkpoint / WEIGHTS
    is_exhird = recipe.paradigm == "exhird-h"
    model, paradigm = load_exhird(recipe, start, data["train"]) if is_exhird else load_trainable(recipe, start)
    if stage.frozen:
        model.get_encoder().requires_grad_(False)
    encoded = encode_splits(data, paradigm)
    logger.info("Stage %s: %s", name, f"resuming from {checkpoint.name}" if checkpoint else "starting")
    saved = partial(on_save or (lambda *_: None), name)
    if recipe.trainer == "accelerate":
        return {"rows": len(encoded["train"]), **train_stage(recipe, stage, model, paradigm, encoded, folder, saved)}
    trainer = _Trainer(
        paradigm,
        stage,
        model=model,
        args=_arguments(recipe, stage, folder),
        train_dataset=encoded["train"],
        eval_dataset=encoded["validation"],
        callbacks=[_StopAt(stage.stop_step)] if stage.stop_step else None,
    )
    trainer.add_callback(_OnSave(saved))
    trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    trainer.save_model(str(folder / "best"))
    state = trainer.state
    return {
        "rows": len(encoded["train"]),
        "steps": state.global_step,
        "best_step": state.best_global_step,
        "validation_loss": state.best_metric,
    }


def _arguments(recipe: Recipe, stage: Stage, folder: Path) -> Seq2SeqTrainingArguments:
    when = "steps" if stage.checkpoint_steps else "epoch"
    precision = mixed_precision(recipe.precision)
    arguments = Seq2SeqTrainingArguments(
        output_dir=str(folder),
        per_device_train_batch_size=stage.batch_size,
        per_device_eval_batch_size=stage.batch_size,
        gradient_accumulation_steps=stage.accumulation,
        learning_rate=stage.learning_rate,
        num_train_epochs=stage.epochs,
        max_steps=stage.max_steps or -1,
        warmup_steps=stage.warmup,
        lr_scheduler_type=stage.scheduler,
        weight_decay=stage.weight_decay,
        max_grad_norm=stage.clipping or 0,
        eval_strategy=when,
        save_strategy=when,
        eval_steps=stage.checkpoint_steps,
        save_steps=stage.checkpoint_steps or 1,
        save_total_limit=2,
        load_best_model_at_end=True,
        metric_for_best_model="loss",
        logging_steps=25,
        dataloader_pin_memory=torch.cuda.is_available(),
        report_to="tensorboard" if recipe.tensorboard else "none",
        seed=recipe.seed,
        use_cpu=on_cpu(),
        bf16=precision == "bf16",
        fp16=precision == "fp16",
        ddp_find_unused_parameters=False,
    )
    # One GPU a process. The trainer would spread one process over all, which changes the batch and the loss's scale.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments
