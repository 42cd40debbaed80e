"""From a recipe to a folder that the pipeline opens: train, save in half precision, tune the cut, write the card."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoTokenizer

from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.processes import is_main
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.sources.beams.forms import ABSENT, DELIMITER, SEP
from keyphrasekit.sources.beams.generator import WORDS_FILE, Generator
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.store.atomic import write_text
from keyphrasekit.store.files import describe, fetch
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.lexicon import learn_words
from keyphrasekit.training.baselines.export import EXHIRD, export_exhird
from keyphrasekit.training.checkpoints import read_json
from keyphrasekit.training.generator.control_tokens import ControlTokens
from keyphrasekit.training.generator.data import document_hashes, load_stage_data, without_documents
from keyphrasekit.training.generator.loading import load_trainable
from keyphrasekit.training.generator.model_card import model_card
from keyphrasekit.training.generator.one2set import slot_ids
from keyphrasekit.training.generator.recipe import Recipe
from keyphrasekit.training.generator.stages import StageData, prepare_stages, training_record
from keyphrasekit.training.generator.trainer import train_stages
from keyphrasekit.training.generator.tuning import tune
from keyphrasekit.training.output import GENERATOR, OutputFolder

_WORD_ROWS = 20_000  # of each stage; more would add only rare words


def run_recipe(recipe: Recipe, overwrite: bool = False) -> dict[str, Any] | None:
    """Train what is left of the recipe. The main process exports the result, and returns its validation scores."""
    kind = EXHIRD if recipe.paradigm == "exhird-h" else GENERATOR
    output = OutputFolder(Path(recipe.output), recipe.checkpoint_folder, kind, "generator", overwrite)
    output.check(resumes=any(recipe.checkpoint_folder.glob("*/report.json")))
    hub = recipe.destination if is_main() else None

    def push_checkpoint(stage: str, step: int, checkpoint: Path) -> None:
        if hub:
            hub.push_checkpoint(stage, step, lambda folder: save_weights(recipe, checkpoint, folder))

    if hub:
        hub.open_for_training()
    stages = prepare_stages(recipe)
    best, reports = train_stages(recipe, stages, push_checkpoint)
    if not is_main():
        return None
    with output.writing() as draft:
        if kind is EXHIRD:
            validation = list(stages.values())[-1].splits["validation"]
            scores = export_exhird(best, list(_documents(validation, recipe.tuning_rows)), draft)
        else:
            scores = _export(recipe, stages, best, reports, draft)["beams"]
    if hub:
        hub.push(output.path.resolve())
    return scores


def _export(
    recipe: Recipe, stages: Mapping[str, StageData], best: Path, reports: list[dict[str, Any]], draft: Path
) -> dict[str, Any]:
    save_weights(recipe, best, draft)
    splits = [stage.splits for stage in stages.values()]
    seen = [document for own in splits for document in _documents(own["train"], _WORD_ROWS)]
    write_text(draft / WORDS_FILE, json.dumps(known_words(map(Analysis, seen), recipe.start)) + "\n")
    record = training_record(fetch(recipe.start)) if recipe.start else CorpusRecord({}, [])
    record = record.including(hashes=(one for own in splits for one in document_hashes(own["train"])))
    record.save(draft)
    tokenizer = AutoTokenizer.from_pretrained(draft)
    has_titles = any(document.title for document in seen)  # TPG alone never shows it one
    GeneratorConfig(
        base_models={"generator": describe(recipe.base_model, recipe.base_revision)},
        text_form=recipe.form,
        separator=ControlTokens(tokenizer).separator if has_titles else "",
        max_source_tokens=recipe.max_source_tokens,
        long_texts=recipe.long_texts,
        slots=slot_ids(tokenizer) if recipe.paradigm == "one2set" else [],
        search=Search(**recipe.search.model_dump()),
        writes_absent=any(source.startswith(ABSENT) for source in splits[-1]["train"][:_WORD_ROWS]["source"]),
    ).write(draft)

    last = list(recipe.stages.values())[-1].model_copy(update={"max_rows": 1, "max_validation_rows": None})
    rows = without_documents(load_stage_data(last, recipe.form)["validation"], set(record.documents))
    validation = list(_documents(rows or splits[-1]["validation"], recipe.tuning_rows))
    settings, scores = tune(Generator(draft, Runtime.choose()), validation)
    settings.write(draft)
    write_text(draft / "README.md", model_card(recipe, settings, reports, scores, len(validation)))
    return scores


def known_words(documents: Iterable[Analysis], start: str | Path | None) -> list[str]:
    """The documents' words, and those that the generator to start from knew."""
    known = read_json(fetch(start) / WORDS_FILE) if start else []
    return sorted({word.lower(): word for word in learn_words(documents) + known}.values())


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
        adapter = read_json(best / "adapter_config.json")
        adapter |= {"base_model_name_or_path": recipe.base_model, "revision": base.name}
        adapter["target_modules"].sort()
        write_text(folder / "adapter_config.json", json.dumps(adapter, indent=2) + "\n")
        AutoConfig.from_pretrained(base).save_pretrained(folder)
    else:
        model, _ = load_trainable(recipe, best)
        (model.merge_and_unload() if recipe.lora else model).half().save_pretrained(folder)


def _documents(rows: Any, limit: int) -> Iterator[Document]:
    """A stage's rows, read back as documents."""
    for row in rows.select(range(min(limit, len(rows)))):
        if str(row.get("id")).endswith("#masked"):  # a copy of the row before
            continue
        title, _, text = row["source"].removeprefix(f"{ABSENT} ").rpartition(f" {SEP} ")
        phrases = map(str.strip, row["target"].split(DELIMITER))
        yield Document(text, title, keyphrases=tuple((phrase,) for phrase in phrases if phrase))
