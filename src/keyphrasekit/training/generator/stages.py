"""Load and check every stage before the first one takes hours, and keep validation documents out of training."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import datasets

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.processes import join
from keyphrasekit.sources.spans.corpus_record import CORPUS_FILE, CorpusRecord
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import folder_digest, span_folder
from keyphrasekit.training.checkpoints import check_plan, has_begun, read_json
from keyphrasekit.training.generator.data import document_hashes, load_stage_data, stage_digest, without_documents
from keyphrasekit.training.generator.recipe import Recipe, Stage, Training


class StageData(NamedTuple):
    """A stage's rows, and the plan that it must have to resume."""

    splits: datasets.DatasetDict
    plan: dict[str, Any]


def prepare_stages(
    recipe: Recipe, load: Callable[[Stage, str], datasets.DatasetDict] = load_stage_data
) -> dict[str, StageData]:
    """No stage trains on a document that it or a later stage validates on.

    A stage that has begun keeps its rows. If it holds a later stage's validation documents, that stage drops them.
    """
    settings = recipe.model_dump(include=set(Training.model_fields))
    settings["start"] = recipe.start and folder_digest(fetch(recipe.start))
    settings["processes"] = join().num_processes
    loaded = [load(stage, recipe.form) for stage in recipe.stages.values()]
    trained = set(training_record(fetch(recipe.start)).documents if recipe.start else ())
    stages: dict[str, StageData] = {}
    for position, (name, stage) in enumerate(recipe.stages.items()):
        data = loaded[position]
        folder = recipe.checkpoint_folder / name
        plan: dict[str, Any] = (
            settings | stage.model_dump(exclude={"dataset"}) | {"data": stage_digest(data), "after": list(stages)}
        )
        # Neither of the two changes a step that has been taken.
        check_plan(folder, plan, ["left_out", "processes" if (folder / "report.json").is_file() else "stop_step"])
        if has_begun(folder):
            if gone := [before for before in stages if not (folder.parent / before / "report.json").is_file()]:
                raise InputError(f"{folder} started from weights of {gone[0]} that are gone: delete it too")
            plan["left_out"] = read_json(folder / "plan.json").get("left_out", {})
        else:
            reserved = set().union(*(document_hashes(later["validation"]) for later in loaded[position:])) - trained
            plan["left_out"] = {
                "train": sorted(document_hashes(data["train"]) & reserved),
                "validation": sorted(document_hashes(data["validation"]) & trained),
            }
        splits = datasets.DatasetDict(
            {split: without_documents(rows, set(plan["left_out"].get(split, ()))) for split, rows in data.items()}
        )
        for split, rows in splits.items():
            if not len(rows):
                raise InputError(f"stages.{name}: no {split} row is left once training and validation are kept apart")
        trained |= document_hashes(splits["train"])
        stages[name] = StageData(splits, plan)
    return stages


def training_record(generator: Path) -> CorpusRecord:
    """The documents that a generator was trained on. An older one has only its span model's record, or none."""
    for folder in (generator, span_folder(generator / "ranker")):
        if (folder / CORPUS_FILE).is_file():
            return CorpusRecord({}, CorpusRecord.load(folder).documents)
    return CorpusRecord({}, [])
