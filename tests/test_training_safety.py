"""Training keeps validation documents apart, matches labels exactly, and destroys nothing."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from datasets import load_dataset

from helpers import CORPUS, SAMPLES, write_jsonl
from keyphrasekit.errors import InputError
from keyphrasekit.generation.benchmark_rows import benchmark_rows
from keyphrasekit.generation.corpus import read_splits
from keyphrasekit.generation.labels import labelled_example
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.store.atomic import replacing
from keyphrasekit.text.document import Document
from keyphrasekit.training.checkpoints import last_whole_checkpoint, write_json
from keyphrasekit.training.generator.data import load_stage_data
from keyphrasekit.training.generator.recipe import Recipe, Stage
from keyphrasekit.training.generator.stages import prepare_stages
from keyphrasekit.training.output import GENERATOR, OutputFolder
from keyphrasekit.training.ranker.fitting import is_gold
from keyphrasekit.training.thresholds import ScoredPhrases, tune_threshold

UNLABELLED = [{key: row[key] for key in ("id", "title", "text")} for row in CORPUS]


def ids(folder, config, split):
    return set(load_dataset(str(folder), config)[split]["id"])


def test_labels_that_differ_in_a_number_are_different():
    document = Document("Levels of IL-17 rose in clusters.", keyphrases=(("IL-17",), ("IL-23",), ("clustering",)))
    example = labelled_example(document, "natural")
    assert (example.present, example.absent) == (["IL-17", "clustering"], ["IL-23"])
    assert is_gold(["IL-6", "il 23", "clusters"], document) == [False, True, True]
    assert labelled_example(document, "paper").absent == []


@pytest.mark.parametrize("kinds", [("tpg", "lrft"), ("lrft", "tpg")])
@pytest.mark.parametrize("together", [True, False])
def test_lrfts_validation_documents_are_not_in_tpgs_training(run, corpus, tmp_path, kinds, together):
    papers = write_jsonl(tmp_path / "papers.jsonl", UNLABELLED) if together else corpus
    folders = {kind: tmp_path / ("data" if together else kind) for kind in kinds}
    inputs = {"tpg": [papers, "--objective", "title"], "lrft": [corpus]}
    for kind in kinds:
        assert run("dataset", kind, *inputs[kind], "-o", folders[kind])[0] == 0
    train = ids(folders["tpg"], "tpg", "train")
    assert not train & ids(folders["lrft"], "lrft", "validation")
    assert len(train) + len(ids(folders["tpg"], "tpg", "validation")) == len(CORPUS)


def test_a_recipe_keeps_a_later_stages_validation_documents_out(run, corpus, tmp_path):
    papers = write_jsonl(tmp_path / "papers.jsonl", UNLABELLED)
    assert run("dataset", "tpg", papers, "--objective", "title", "-o", tmp_path / "tpg")[0] == 0
    assert run("dataset", "lrft", corpus, "-o", tmp_path / "lrft")[0] == 0
    stages = {kind: Stage(dataset=str(tmp_path / kind), config=kind, learning_rate=1) for kind in ("tpg", "lrft")}
    prepared = prepare_stages(Recipe(output=str(tmp_path / "m"), stages=stages))
    before = ids(tmp_path / "tpg", "tpg", "train")
    validation = ids(tmp_path / "lrft", "lrft", "validation")
    assert before & validation
    assert set(prepared["tpg"].splits["train"]["id"]) == before - validation
    assert set(prepared["lrft"].splits["validation"]["id"]) == validation


def test_a_stage_does_not_outlive_the_one_that_it_started_from(data_folder, tmp_path):
    stages = {kind: Stage(dataset=str(data_folder), config=kind, learning_rate=1) for kind in ("tpg", "lrft")}
    recipe = Recipe(output=str(tmp_path / "m"), stages=stages)
    write_json(recipe.checkpoint_folder / "lrft/plan.json", prepare_stages(recipe)["lrft"].plan)
    (recipe.checkpoint_folder / "lrft/best").mkdir()
    with pytest.raises(InputError, match="lrft started from weights of tpg that are gone"):
        prepare_stages(recipe)


def test_a_users_copy_of_a_checkpoint_is_left_alone(tmp_path):
    write_json(tmp_path / "checkpoint-9/trainer_state.json", {})
    for name in ("checkpoint-10", "checkpoint-best", "checkpoint-9-20"):
        (tmp_path / name).mkdir()
    assert last_whole_checkpoint(tmp_path) == tmp_path / "checkpoint-9"
    assert {path.name for path in tmp_path.iterdir()} == {"checkpoint-9", "checkpoint-best", "checkpoint-9-20"}


def test_ids_stay_apart_and_hold_no_path(tmp_path):
    names = ["a", "a", "a#2", "/home/someone/gone.txt", "../private/b.pdf"]
    path = write_jsonl(tmp_path / "a.jsonl", [row | {"id": name} for row, name in zip(CORPUS, names, strict=False)])
    train, _ = read_splits({"train": [str(path)]}, None, True, 10_000)
    assert [document.id for document in train] == ["a", "a#2", "a#2#2", "gone.txt", "b.pdf"]
    assert benchmark_rows([str(path)], {}, 10_000)["id"][3:] == ["gone.txt", "b.pdf"]


def test_a_validation_file_is_not_replaced_in_silence(refused, corpus, tmp_path):
    bare = write_jsonl(tmp_path / "bare.jsonl", UNLABELLED[:3])
    assert "no document with keyphrases" in refused(
        "dataset", "lrft", corpus, "--validation", bare, "-o", tmp_path / "d"
    )


def test_seeds_that_give_the_same_documents_are_one_config_that_recipes_can_name(run, corpus, tmp_path):
    status, out, _ = run("dataset", "lrft", corpus, "-o", tmp_path / "data")
    assert (status, out.count("not written")) == (0, 2)
    stage = Stage(dataset=str(tmp_path / "data"), config="lrft-29-seed3", learning_rate=1)
    assert load_stage_data(stage, "natural").num_rows == {"train": 29, "validation": 7}


def test_both_trainers_report_the_mean_loss_of_a_token(run, recipe_for, tmp_path):
    losses = []
    for trainer, size in (("seq2seq", 2), ("accelerate", 5)):
        settings = [f"stages.lrft.{s}" for s in ("max_steps=1", "learning_rate=1e-30", f"batch_size={size}")]
        assert run(*recipe_for(tmp_path / trainer, "stages.tpg=null", f"trainer={trainer}", *settings))[0] == 0
        losses.append(json.loads((tmp_path / f"{trainer}-checkpoints/lrft/report.json").read_text())["validation_loss"])
    assert losses[0] == pytest.approx(losses[1], abs=1e-5)


def test_a_finished_run_keeps_its_ranker_and_records_its_documents(run, recipe_for, data_folder, tmp_path):
    output = tmp_path / "m"
    command = recipe_for(output, "stages.lrft=null")
    assert run(*command)[0] == 0
    record = CorpusRecord.load(output)
    seen = {row["id"] for row in CORPUS if Document(row["text"], row["title"]) in record}
    assert seen == ids(data_folder, "tpg", "train")
    shutil.copytree(SAMPLES / "ranker-v1", output / "ranker")
    (output / "README.md").write_text("The ranker's card")
    assert run(*command)[0] == 0
    status, _, err = run(*recipe_for(output))  # new weights, which the ranker does not fit
    assert (status, "would be lost" in err) == (2, True)
    assert (output / "ranker/bank.json").is_file()
    assert (output / "README.md").read_text() == "The ranker's card"


def test_a_rerun_does_not_replace_another_runs_model(tmp_path):
    first, second = (OutputFolder(tmp_path / "m", tmp_path / name, GENERATOR, "train", name == "b") for name in "ab")
    for output in (first, second):
        with output.writing() as draft:
            (draft / "words.json").write_text("[]")
            (draft / "model.safetensors").write_text(output.checkpoints.name)
    with pytest.raises(InputError, match="another run"):
        first.check(resumes=True)


@pytest.mark.parametrize("failing", range(7))
def test_replacing_never_shows_a_mix_and_undoes_a_failure(tmp_path, monkeypatch, failing):
    def contents():
        return {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()}

    old = dict.fromkeys(("config.json", "a", "z", "stale"), "old")
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    states = []
    move = Path.replace

    def watched(source, target):
        states.append(contents())
        if len(states) == failing + 1:
            raise OSError("no space")
        return move(source, target)

    def write():
        with replacing(tmp_path, ["stale"]) as draft:
            for name in ("config.json", "a", "z"):
                (draft / name).write_text("new")

    monkeypatch.setattr(Path, "replace", watched)
    with pytest.raises(OSError, match="no space"):
        write()
    assert contents() == old
    assert all(state == old for state in states if "config.json" in state)


def test_the_lowest_of_the_best_thresholds_is_chosen():
    documents = [ScoredPhrases(np.array([0.9, 0.6, 0.2]), np.array([True, True, False]), gold=2)]
    assert tune_threshold(documents, [0.1, 0.3, 0.5, 0.7]) == (0.3, 1)
    assert tune_threshold(documents, [0.1, 0.3, 0.5, 0.7], nearly=0.75) == (0.1, 1)


@pytest.mark.parametrize("command", [["lrft"], ["tpg", "--objective", "title"]])
def test_half_a_surrogate_pair_loses_no_document(run, tmp_path, command):
    rows = [row | {"id": f"{row['id']}\ud83d", "text": f"{row['text']} \ud83d"} for row in CORPUS]
    assert run("dataset", *command, "-o", tmp_path / "data", write_jsonl(tmp_path / "a.jsonl", rows))[0] == 0
    assert sum(load_dataset(str(tmp_path / "data"), command[0]).num_rows.values()) == len(CORPUS)
