"""Train a recipe's stages through `Seq2SeqTrainer`, picking up wherever an earlier run was stopped."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    TrainerCallback,
    set_seed,
)

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.devices import mixed_precision
from keyphrasekit.runtime.processes import is_main, on_cpu, wait
from keyphrasekit.runtime.torch_backend import plain_generation_config
from keyphrasekit.sources.beams.forms import SEP
from keyphrasekit.sources.beams.generator import Generator
from keyphrasekit.store.files import fetch
from keyphrasekit.text.protocol import DIGIT
from keyphrasekit.training.checkpoints import last_whole_checkpoint, read_json, write_json
from keyphrasekit.training.generator.accelerated import train_stage
from keyphrasekit.training.generator.data import EpochSampler, encode_splits
from keyphrasekit.training.generator.recipe import Recipe, Stage, Training
from keyphrasekit.training.generator.stages import StageData
from keyphrasekit.training.generator.steps import same_random_state, validation_loss

logger = logging.getLogger(__name__)
OnSave = Callable[[str, int, Path], None]  # is told each checkpoint's stage, step and folder


class _Trainer(Seq2SeqTrainer):
    control: Any

    def _get_train_sampler(self, train_dataset: Any = None) -> EpochSampler:
        lengths = [len(ids) for ids in self.train_dataset["input_ids"]]
        total = self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size
        sampler = EpochSampler(lengths, total, self.args.seed)
        self.add_callback(_TellEpoch(sampler))
        return sampler

    def evaluate(self, *args: Any, **options: Any) -> dict[str, float]:
        """The trainer's own loss is a mean of batches' means, which varies with the batch size."""
        size = self.args.per_device_eval_batch_size
        loss = validation_loss(self.accelerator, self.model, self.eval_dataset, self.data_collator, size)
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


def _token_loss(outputs: Any, labels: Any, num_items_in_batch: Any = None) -> Any:
    """The mean over all of a step's target tokens. BART's own is over one batch's, and so varies with the sharing."""
    total = torch.nn.functional.cross_entropy(
        outputs["logits"].float().flatten(0, 1), labels.flatten(), reduction="sum"
    )
    return total / (labels.ne(-100).sum() if num_items_in_batch is None else num_items_in_batch)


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


def load_trainable(recipe: Training, start: Path | None) -> tuple[Any, Any]:
    """The model and tokenizer, from an earlier stage's weights, or else from the recipe's start or its base model."""
    if recipe.lora and not recipe.pretrained:
        raise InputError("lora needs pretrained weights: set lora=null with pretrained=false")
    if start is None and recipe.start:
        start = _exported(recipe, recipe.start)
    source = start if start and not recipe.lora else fetch(recipe.base_model, recipe.base_revision)
    config = AutoConfig.from_pretrained(source)
    if not config.is_encoder_decoder:
        raise InputError(f"base_model {recipe.base_model} is not a sequence-to-sequence model such as BART")
    positions = getattr(config, "max_position_embeddings", None)
    if positions and max(recipe.max_source_tokens, recipe.max_target_tokens) > positions:
        raise InputError(
            f"{recipe.base_model} has {positions} positions: lower max_source_tokens and max_target_tokens"
        )
    if recipe.dropout is not None:
        config.update(dict.fromkeys(["dropout", "attention_dropout", "activation_dropout"], recipe.dropout))
    if recipe.pretrained or start:
        model = AutoModelForSeq2SeqLM.from_pretrained(source, config=config, dtype=torch.float32)
    else:
        model = AutoModelForSeq2SeqLM.from_config(config, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(source)
    model.generation_config = plain_generation_config(config)
    if recipe.lora:
        return _with_adapter(model, recipe, start), tokenizer
    if recipe.form == "paper" and start is None:  # an adapter cannot learn new rows, so there they stay in pieces
        from tokenizers import AddedToken

        tokenizer.add_tokens([AddedToken(token, lstrip=True) for token in (DIGIT, SEP)])
        model.resize_token_embeddings(len(tokenizer))
    return model, tokenizer


def _exported(recipe: Training, name: str) -> Path:
    generator = Generator(fetch(name), Runtime())
    base = generator.weights.base
    if generator.settings.text_form != recipe.form:
        raise InputError(
            f"start: {name} reads the {generator.settings.text_form} form, but the recipe says {recipe.form}"
        )
    if bool(base) != bool(recipe.lora):
        advice = "is an adapter: set lora" if base else "has whole weights: set lora=null"
        raise InputError(f"start: {name} {advice}")
    if base and base[0] != recipe.base_model:
        raise InputError(f"start: {name} is an adapter for {base[0]}, not for {recipe.base_model}")
    return generator.folder


def _with_adapter(model: Any, recipe: Training, start: Path | None) -> Any:
    from peft import LoraConfig, PeftModel, get_peft_model

    assert recipe.lora
    if start:
        return PeftModel.from_pretrained(model, start, is_trainable=True, torch_device="cpu")
    config = LoraConfig(
        task_type="SEQ_2_SEQ_LM", r=recipe.lora.rank, lora_alpha=recipe.lora.alpha, target_modules=recipe.lora.modules
    )
    return get_peft_model(model, config)


def _train(recipe: Recipe, name: str, data: Any, start: Path | None, on_save: OnSave | None) -> dict[str, Any]:
    stage = recipe.stages[name]
    folder = recipe.checkpoint_folder / name
    set_seed(recipe.seed)
    model, tokenizer = load_trainable(recipe, start)
    if stage.frozen:
        model.get_encoder().requires_grad_(False)
    encoded = encode_splits(data, tokenizer, recipe)
    checkpoint = last_whole_checkpoint(folder)
    logger.info("Stage %s: %s", name, f"resuming from {checkpoint.name}" if checkpoint else "starting")
    saved = partial(on_save or (lambda *_: None), name)
    if recipe.trainer == "accelerate":
        return {"rows": len(encoded["train"]), **train_stage(recipe, stage, model, tokenizer, encoded, folder, saved)}
    trainer = _Trainer(
        model=model,
        args=_arguments(recipe, stage, folder),
        train_dataset=encoded["train"],
        eval_dataset=encoded["validation"],
        data_collator=DataCollatorForSeq2Seq(tokenizer, model),
        compute_loss_func=_token_loss,
        processing_class=tokenizer,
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
