import json
import shutil
import subprocess
import sys
import time

import pytest

from helpers import CORPUS, ROOT, SAMPLES, phrases
from keyphrasekit import pipeline
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.generator.recipe import load_recipe


def weights(folder, name="model.safetensors"):
    from safetensors.torch import load_file

    return load_file(folder / name)


def report(output, stage):
    return json.loads((output.with_name(f"{output.name}-checkpoints") / stage / "report.json").read_text())


def test_the_model_learns_present_and_absent_phrases(tiny):
    results = tiny(CORPUS, top_k=6)
    assert sum(set(d["keyphrases"]) <= set(phrases(r)) for d, r in zip(CORPUS, results, strict=True)) >= 24


def test_the_export_is_portable(tiny_model, tiny_bart):
    config = json.loads((tiny_model / "config.json").read_text())
    assert (config["format_version"], config["text_form"], config["separator"]) == (2, "natural", "[sep]")
    assert 0 < config["cut"] < 1
    assert {str(tensor.dtype) for tensor in weights(tiny_model).values()} == {"torch.float16"}
    for path in tiny_model.iterdir():
        assert path.suffix in (".json", ".safetensors", ".md")
        assert str(tiny_bart.parent).encode() not in path.read_bytes()
    card = (tiny_model / "README.md").read_text(encoding="utf-8")
    assert "&lt;b&gt;tests" in card
    assert "protocol:kpgen" in card


def test_the_best_checkpoint_is_kept_and_not_the_last(tmp_path, recipe_for, run):
    # Learning two rows by heart makes the validation loss rise again.
    overfit = [f"stages.lrft.{s}" for s in ("max_rows=2", "max_steps=120", "checkpoint_steps=20", "learning_rate=0.02")]
    assert run(*recipe_for(tmp_path / "m", "stages.tpg=null", *overfit))[0] == 0
    best = report(tmp_path / "m", "lrft")["best_step"]
    assert best < 120
    kept = weights(tmp_path / f"m-checkpoints/lrft/checkpoint-{best}")
    assert all(tensor.equal(kept[name].half()) for name, tensor in weights(tmp_path / "m").items())


@pytest.mark.parametrize("trainer", ["seq2seq", "accelerate"])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, recipe_for, run, trainer):
    longer = [f"trainer={trainer}", "stages.lrft.max_steps=100", "stages.lrft.checkpoint_steps=10", "lora.rank=2"]
    assert run(*recipe_for(tmp_path / "whole", *longer))[0] == 0

    command = recipe_for(tmp_path / "killed", *longer)
    stage = tmp_path / "killed-checkpoints/lrft"
    with subprocess.Popen([sys.executable, "-m", "keyphrasekit", *command], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (stage / "checkpoint-20").exists():
            time.sleep(0.005)
        process.kill()
    assert not (stage / "report.json").exists()
    (stage / "checkpoint-990").mkdir()  # as if killed while saving

    status, _, err = run(*command)
    assert status == 0
    assert "Stage lrft: resuming from checkpoint-" in err
    assert "Stage tpg" not in err
    for file in stage.glob("checkpoint-*/**/*"):  # an adapter's checkpoints leave out the frozen base
        assert file.name not in ("model.safetensors", "pytorch_model.bin")
    whole = weights(tmp_path / "whole")
    assert all(tensor.allclose(whole[name], atol=1e-3) for name, tensor in weights(tmp_path / "killed").items())


def test_a_run_can_be_extended_but_not_altered(tmp_path, recipe_for, run, refused):
    output = tmp_path / "m"
    assert run(*recipe_for(output, "stages.lrft=null"))[0] == 0
    assert json.loads((output / "config.json").read_text())["separator"] == ""
    (output / "notes.txt").write_text("mine")
    status, _, err = run(*recipe_for(output))
    assert (output / "notes.txt").read_text() == "mine"
    assert (status, "Stage tpg" in err, "Stage lrft: starting" in err) == (0, False, True)
    assert "another learning_rate" in refused(*recipe_for(output, "stages.tpg.learning_rate=1"))
    shutil.rmtree(tmp_path / "m-checkpoints")
    assert "--overwrite" in refused(*recipe_for(output))


def test_checkpoints_from_before_the_newer_keys_can_be_extended(tmp_path, recipe_for, run):
    assert run(*recipe_for(tmp_path / "m", "stages.lrft=null", "lora.rank=2"))[0] == 0
    file = tmp_path / "m-checkpoints/tpg/plan.json"
    plan = json.loads(file.read_text())
    plan["lora"]["modules"] = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]
    newer = ("paradigm", "schedule", "weight_decay", "clipping", "shuffle")
    file.write_text(json.dumps({key: value for key, value in plan.items() if key not in newer}))
    status, _, err = run(*recipe_for(tmp_path / "m", "lora.rank=2"))
    assert (status, "Stage tpg" in err) == (0, False)


def test_a_stage_can_stop_early(tmp_path, recipe_for, run):
    assert run(*recipe_for(tmp_path / "m", "stages.tpg=null", "stages.lrft.stop_step=3"))[0] == 0
    assert [report(tmp_path / "m", "lrft")[key] for key in ("steps", "best_step")] == [3, 3]


def test_the_papers_recipe_runs_on_a_tiny_model(tmp_path, corpus, tiny_bart, tiny_embedder, run):
    data = tmp_path / "data"
    assert run("dataset", "tpg", corpus, "-o", data, "--form", "paper", "--embedder", tiny_embedder)[0] == 0
    assert run("dataset", "lrft", corpus, "-o", data, "--form", "paper", "--seeds", 1)[0] == 0
    stages = [f"stages.{stage}.{s}" for stage in ("tpg", "lrft") for s in (f"dataset={data}", "epochs=2")]
    others = ["stages.lrft.config=lrft", "search.max_new_tokens=8", f"base_model={tiny_bart}"]
    assert run("train", "paper", f"output={tmp_path / 'm'}", *stages, *others)[0] == 0
    generator = pipeline("keyphrase-generation", model=tmp_path / "m").tagger.model.generator
    [ids] = generator.sources(Analysis(Document("In 1999", "Maps")))
    assert {"[sep]", "[digit]"} <= {generator.weights.tokenizer.id_to_token(one).strip() for one in ids}
    assert [len(ids) for ids in generator.sources(Analysis(Document("Maps are drawn. " * 400)))] == [512]


def test_the_papers_recipe_has_the_papers_settings():
    recipe = load_recipe(ROOT / "training/recipes/paper.yaml")
    settings = [(s.batch_size, s.learning_rate, s.warmup, s.epochs) for s in recipe.stages.values()]
    assert settings == [(32, 2e-4, 0.1, 10), (16, 1e-5, 0, 10)]
    habits = [(s.schedule, s.weight_decay, s.clipping, s.shuffle) for s in recipe.stages.values()]
    assert habits == [("linear", 0.01, None, "plain"), ("constant", 0.01, None, "plain")]
    assert (recipe.search.no_repeat_ngram_size, recipe.search.max_new_tokens, recipe.long_texts) == (3, 512, "cut")
    assert (recipe.form, recipe.lora, recipe.search.num_beams) == ("paper", None, 20)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("stages.lrft.learning_rat=1", "stages.lrft.learning_rat: not a recipe key"),
        ("stages.lrft.batch_size=0", "stages.lrft.batch_size"),
        ("stages.lrtf=null", "no such stage"),
        ("seed", "key=value"),
        ("format_version=2", "format_version"),
        ("form=paper", "natural form, but the recipe says paper"),
        ("stages.lrft.config=nope", "cannot load 'nope'"),
        ("stages.lrft.dataset=no/such/folder", "no such folder"),
        ("base_model=no/such/folder", "no such folder"),
        ("max_source_tokens=5000", "512 positions"),
        ("lora.modules=[q]", "whose linear layers are fc1, fc2, k_proj"),
        ("paradigm=one2many", "paradigm: Input should be 'one2seq', 'one2set' or 'exhird-h'"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_training(tmp_path, recipe_for, refused, override, message):
    assert message in refused(*recipe_for(tmp_path / "m", override))
    assert not list(tmp_path.rglob("checkpoint-*"))


def test_an_output_folder_of_other_files_is_left_alone(tmp_path, recipe_for, refused):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "other than a generator" in refused(*recipe_for(tmp_path), "--overwrite")


def test_a_stored_generator_of_format_2_still_opens():
    found = pipeline("keyphrase-generation", model=SAMPLES / "generator-v2", ranking="paper")(
        "On butter sauce and garlic."
    )
    assert set(phrases(found)) == {"butter sauce", "garlic", "image search"}


def test_a_stored_generator_of_format_1_still_opens():
    expected = json.loads((SAMPLES / "tagged-v1.jsonl").read_text().splitlines()[0])["keyphrases"]
    result = pipeline("keyphrase-generation", model=SAMPLES / "generator-v1", backend="transformers")(CORPUS[0])
    assert result
    assert result == [keyphrase | {"score": pytest.approx(keyphrase["score"], abs=1e-3)} for keyphrase in expected]
