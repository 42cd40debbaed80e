"""From a recipe to a folder that the pipeline opens: train, save in half precision, tune the cut, write the card."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoTokenizer

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.devices import usable_device
from keyphrasekit.runtime.processes import is_main
from keyphrasekit.sources.beams.configuration import GeneratorConfig, Search
from keyphrasekit.sources.beams.forms import DELIMITER, SEP
from keyphrasekit.sources.beams.model import WORDS_FILE, KeyphraseGenerator
from keyphrasekit.store.files import describe, fetch
from keyphrasekit.store.folders import replacing
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.lexicon import learn_words
from keyphrasekit.training.generator.data import load_stage_data
from keyphrasekit.training.generator.model_card import model_card
from keyphrasekit.training.generator.recipe import Recipe, Stage
from keyphrasekit.training.generator.trainer import load_trainable, train_stages
from keyphrasekit.training.generator.tuning import tune
from keyphrasekit.training.recipes import Run

# An old adapter would be applied on top of whole weights, and an old ranker was fitted with other beams.
REPLACED = (
    "adapter_config.json",
    "adapter_model.safetensors",
    "model.safetensors",
    "generation_config.json",
    "ranker",
    "report.html",
)
_WORD_ROWS = 20_000  # of each stage; more would add only rare words


def run_recipe(recipe: Recipe, overwrite: bool = False) -> dict[str, Any] | None:
    """Train what is left of the recipe. The main process exports the result, and returns its validation scores."""
    output = Path(recipe.output).resolve()
    check_output(recipe, overwrite, resumes=any(recipe.checkpoint_folder.glob("*/report.json")))
    hub = recipe.destination if is_main() else None

    def push_checkpoint(stage: str, step: int, checkpoint: Path) -> None:
        if hub:
            hub.push_checkpoint(stage, step, lambda folder: save_weights(recipe, checkpoint, folder))

    if hub:
        hub.open_for_training()
    best, reports = train_stages(recipe, push_checkpoint)
    if not is_main():
        return None
    with replacing(output, stale=REPLACED) as partial:
        scores = _export(recipe, best, reports, partial)
    if hub:
        hub.push(output)
    return scores


def _export(recipe: Recipe, best: Path, reports: list[dict[str, Any]], partial: Path) -> dict[str, Any]:
    save_weights(recipe, best, partial)
    stages = list(recipe.stages.values())
    seen = [d for stage in stages for d in _documents(recipe, stage, "train", _WORD_ROWS)]
    (partial / WORDS_FILE).write_text(
        json.dumps(known_words(map(Analysis, seen), recipe.start)) + "\n", encoding="utf-8"
    )
    GeneratorConfig(
        base_models={"generator": describe(recipe.base_model, recipe.base_revision)},
        text_form=recipe.form,
        separator=SEP if any(document.title for document in seen) else "",  # TPG alone never shows it a title
        max_source_tokens=recipe.max_source_tokens,
        search=Search(**recipe.search.model_dump()),
    ).write(partial)

    validation = list(_documents(recipe, stages[-1], "validation", recipe.tuning_rows))
    settings, scores = tune(KeyphraseGenerator(partial).to(usable_device()), validation)
    settings.write(partial)
    (partial / "README.md").write_text(model_card(recipe, settings, reports, scores, len(validation)), encoding="utf-8")
    return scores


def known_words(documents: Iterable[Analysis], start: str | Path | None) -> list[str]:
    """The documents' words, and those that the generator to start from knew."""
    known = json.loads((fetch(start) / WORDS_FILE).read_text(encoding="utf-8")) if start else []
    return sorted({word.lower(): word for word in learn_words(documents) + known}.values())


def check_output(recipe: Run, overwrite: bool, resumes: bool) -> None:
    """Refuse an output folder in which something would be lost."""
    output = Path(recipe.output).resolve()
    if recipe.checkpoint_folder.resolve().is_relative_to(output):
        raise InputError(f"checkpoints must be outside the output folder {recipe.output}, which is meant to be shared")
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not (output / WORDS_FILE).is_file():
        raise InputError(f"{recipe.output} holds something other than a generator; set output= to a new folder")
    if not overwrite and not resumes:
        raise InputError(f"{recipe.output} holds a model from another run; pass --overwrite to replace it")


def save_weights(recipe: Recipe, best: Path, folder: Path) -> None:
    """Write a checkpoint's weights in half precision, with its config and tokenizer."""
    tokenizer = AutoTokenizer.from_pretrained(best)
    for name in ("max_length", "stride", "truncation_side", "truncation_strategy"):  # left by the last call in training
        tokenizer.init_kwargs.pop(name, None)
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    base = fetch(recipe.base_model, recipe.base_revision)
    if recipe.lora and not Path(recipe.base_model).is_dir():
        weights = load_file(best / "adapter_model.safetensors")
        save_file({k: v.half() for k, v in weights.items()}, folder / "adapter_model.safetensors", {"format": "pt"})
        adapter = json.loads((best / "adapter_config.json").read_text(encoding="utf-8"))
        adapter |= {"base_model_name_or_path": recipe.base_model, "revision": base.name}
        adapter["target_modules"].sort()
        (folder / "adapter_config.json").write_text(json.dumps(adapter, indent=2) + "\n", encoding="utf-8")
        AutoConfig.from_pretrained(base).save_pretrained(folder)
    else:
        model, _ = load_trainable(recipe, best)
        (model.merge_and_unload() if recipe.lora else model).half().save_pretrained(folder)


def _documents(recipe: Recipe, stage: Stage, split: str, limit: int) -> Iterator[Document]:
    """A stage's rows, read back as documents."""
    rows = load_stage_data(stage.model_copy(update={"max_validation_rows": limit}), recipe.form)[split]
    for row in rows.select(range(min(limit, len(rows)))):
        if str(row.get("id")).endswith("#masked"):  # a copy of the row before
            continue
        title, _, text = row["source"].rpartition(f" {SEP} ")
        yield Document(text, title, keyphrases=tuple((phrase,) for phrase in row["target"].split(DELIMITER)))
