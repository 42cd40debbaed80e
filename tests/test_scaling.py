"""Both trainers, on one process and on two nodes, and what can be checked of the GPU paths without one."""

import json
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from helpers import CORPUS, ROOT, torchrun, write_jsonl
from keyphrasekit import pipeline
from keyphrasekit.cli.main import main
from keyphrasekit.errors import InputError
from keyphrasekit.training.generator.data import EpochSampler
from keyphrasekit.training.generator.recipe import load_recipe
from keyphrasekit.training.generator.stages import prepare_stages
from keyphrasekit.training.generator.trainer import train_stages

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="runs torchrun")


@pytest.fixture(scope="module")
def training(recipe_for):
    """Steps of four rows in all, on a number of rows that four divides."""

    def arguments(output, batch_size, *more):
        stage = [
            "max_rows=24",
            "max_steps=40",
            "checkpoint_steps=10",
            f"batch_size={batch_size}",
            "max_validation_rows=4",
        ]
        keys = ["stages.tpg=null", "dropout=0", "tuning_rows=1", *(f"stages.lrft.{key}" for key in stage)]
        return recipe_for(output, *keys, *more)

    return arguments


def outcome(output):
    folder = output.with_name(f"{output.name}-checkpoints") / "lrft"
    report = json.loads((folder / "report.json").read_text())
    return (
        report["steps"],
        report["validation_loss"],
        load_file(folder / "best/model.safetensors")["model.shared.weight"],
    )


@pytest.fixture(scope="module")
def same_as_one_process(training, tmp_path_factory):
    reference = tmp_path_factory.mktemp("one") / "model"
    assert main(training(reference, 4)) == 0
    steps, loss, weights = outcome(reference)

    def check(output):
        own = outcome(output)
        assert own[:2] == (steps, pytest.approx(loss, abs=1e-4))
        torch.testing.assert_close(own[2], weights, atol=2e-4, rtol=0)

    return check


@pytest.mark.parametrize("trainer", ["seq2seq", "accelerate"])
def test_accumulation_changes_nothing_and_losses_reach_tensorboard(
    run, training, same_as_one_process, tmp_path, trainer
):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    keys = (f"trainer={trainer}", "stages.lrft.accumulation=2", "tensorboard=true")
    assert run(*training(tmp_path / "m", 2, *keys))[0] == 0
    same_as_one_process(tmp_path / "m")
    [log] = tmp_path.rglob("events.out.*")
    assert [event.step for event in EventAccumulator(str(log)).Reload().Scalars("eval/loss")] == [10, 20, 30, 40]


@on_posix
@pytest.mark.parametrize("script", ["train_seq2seq.py", "train_accelerate.py"])
def test_two_nodes_learn_the_same_though_one_is_killed(training, same_as_one_process, tmp_path, script):
    command = (ROOT / "training" / script, *training(tmp_path / "m", 2)[1:])
    stage = tmp_path / "m-checkpoints/lrft"
    with torchrun(*command) as nodes:
        while not (stage / "checkpoint-10/trainer_state.json").is_file() and nodes[1].poll() is None:
            time.sleep(0.005)
        nodes[1].kill_all()
    assert any(stage.glob("checkpoint-*"))
    assert not (stage / "report.json").exists()
    with torchrun(*command) as nodes:
        assert [node.wait() for node in nodes] == [0, 0]
    same_as_one_process(tmp_path / "m")
    assert (tmp_path / "m/README.md").is_file()


PAPER = [f"stages.lrft.{key}" for key in ("schedule=constant", "weight_decay=0.1", "clipping=null", "shuffle=plain")]


@pytest.mark.parametrize("keys", [PAPER, ["paradigm=one2set"]], ids=["the paper's settings", "one2set"])
def test_both_trainers_learn_the_same(run, training, tmp_path, keys):
    for trainer, batches in (("seq2seq", 1), ("accelerate", 2)):
        own = (f"trainer={trainer}", f"stages.lrft.accumulation={batches}", "stages.lrft.stop_step=6")
        assert run(*training(tmp_path / trainer, 4 // batches, *keys, *own))[0] == 0
    assert outcome(tmp_path / "seq2seq")[1] == pytest.approx(outcome(tmp_path / "accelerate")[1], abs=1e-4)


def test_the_schedule_decay_and_clipping_each_change_what_is_learned(training, tmp_path):
    losses = []
    for number, keys in enumerate([[], *([key] for key in PAPER[:3])]):  # rows of one length shuffle alike
        _, path, *overrides = training(tmp_path / str(number), 4, *keys, "stages.lrft.stop_step=6")
        recipe = load_recipe(path, overrides)
        losses.append(train_stages(recipe, prepare_stages(recipe))[1][0]["validation_loss"])
    assert len(set(losses)) == 4, losses


def test_plain_shuffling_does_not_group_by_length():
    lengths = list(range(200))

    def padding(shuffle):
        order = list(EpochSampler(lengths, 4, 1, shuffle))
        assert sorted(order) == lengths
        return sum(4 * max(order[start : start + 4]) for start in range(0, 200, 4)) - sum(lengths)

    assert padding("plain") > 3 * padding("by-length")


@on_posix
def test_two_nodes_learn_the_same_set(run, training, tmp_path):
    keys = ("paradigm=one2set", "stages.lrft.stop_step=6")
    assert run(*training(tmp_path / "one", 4, *keys))[0] == 0
    with torchrun("-m", "keyphrasekit", *training(tmp_path / "two", 2, *keys)) as nodes:
        assert [node.wait() for node in nodes] == [0, 0]
    assert outcome(tmp_path / "two")[1] == pytest.approx(outcome(tmp_path / "one")[1], abs=1e-4)


def test_the_plain_loop_trains_an_adapter_in_bfloat16(run, training, tmp_path):
    from accelerate.state import AcceleratorState

    AcceleratorState._reset_state(reset_partial_state=True)  # it keeps one precision for a whole process
    try:
        keys = ("trainer=accelerate", "precision=bf16", "lora.rank=2", "stages.lrft.stop_step=3")
        assert run(*training(tmp_path / "m", 4, *keys))[0] == 0
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    assert json.loads((tmp_path / "m-checkpoints/lrft/report.json").read_text())["steps"] == 3


@on_posix
def test_two_nodes_mine_the_same_pseudo_labels(run, tiny_embedder, tmp_path):
    rows = [row | {"id": n, "text": f"{row['text']} Note {n}."} for n, row in enumerate(CORPUS * 8)]
    command = ["dataset", "tpg", write_jsonl(tmp_path / "in.jsonl", rows), "--embedder", tiny_embedder, "-o"]
    with torchrun("-m", "keyphrasekit", *command, tmp_path / "two") as nodes:
        assert run(*command, tmp_path / "one")[0] == 0
        assert [node.wait() for node in nodes] == [0, 0]
    assert (tmp_path / "one/README.md").read_text() == (tmp_path / "two/README.md").read_text()  # with the rows' hash


def test_batches_shrink_when_memory_runs_out(tiny_model, monkeypatch):
    generate = pipeline("keyphrase-generation", tiny_model, backend="transformers", num_beams=2, device="cpu")
    backend, sizes, room = generate.tagger.model.generator.decoder, [], [3]
    expected, real = generate(CORPUS[:9], top_k=1), backend._generate

    def cramped(batch, *search):
        sizes.append(len(batch))
        if len(batch) > room[0]:
            raise torch.OutOfMemoryError
        return real(batch, *search)

    monkeypatch.setattr(backend, "_generate", cramped)
    backend.largest_batch = 100
    found = generate(CORPUS[:9], top_k=1, batch_size=8)
    assert [own[0]["keyphrase"] for own in found] == [own[0]["keyphrase"] for own in expected]
    assert sizes == [8, 4, 2, 2, 2, 2, 1]
    room[0] = 0
    with pytest.raises(InputError, match="too little memory"):
        generate(CORPUS[0])


def test_the_decoder_runs_in_bfloat16(tiny_model, tiny):
    generate = pipeline("keyphrase-generation", tiny_model, backend="transformers", dtype="bfloat16", device="cpu")
    assert generate.tagger.model.generator.decoder.model.dtype == torch.bfloat16
    assert generate(CORPUS[0])[0]["keyphrase"] in [phrase["keyphrase"] for phrase in tiny(CORPUS[0])]
