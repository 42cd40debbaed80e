"""The supervised heads, and their training."""

import os
import subprocess
import sys

import pytest
import torch

from helpers import ROOT, count_passes, phrases, two_domains, write_jsonl
from keyphrasekit import load
from keyphrasekit.sources.spans.model import HeadSettings
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.encoder import trainer as training
from keyphrasekit.training.encoder.heads import HEADS
from keyphrasekit.training.encoder.modeling import HeadedEncoder
from keyphrasekit.training.encoder.recipe import HeadTraining
from keyphrasekit.training.ensemble.recipe import EnsembleRecipe
from keyphrasekit.training.recipes import check_recipe, read_recipe


@pytest.fixture
def recipe(tiny_embedder, domains):
    def recipe(**settings):
        encoder = {"base_model": str(tiny_embedder), "width": 8, "checkpoint_steps": 2, **settings}
        return HeadTraining(data={"all": {"files": [str(domains / "heads.jsonl")]}}, encoders={"tiny": encoder})

    return recipe


@pytest.mark.parametrize("head", HEADS)
def test_each_head_learns_where_keyphrases_stand(tiny_extractor, head):
    rows = two_domains(20, seed=9)
    found = tiny_extractor([row["text"] for row in rows], strategy=f"tiny-{head}", top_k=2)
    hits = sum(len(set(phrases(result)) & set(row["keyphrases"])) for result, row in zip(found, rows, strict=True))
    assert hits >= 20  # of 40, where chance gives 8


@pytest.mark.parametrize("options", [{"preset": "balanced"}, {"preset": "best"}, {"backend": "transformers"}])
def test_all_learners_and_the_neighbours_share_one_pass(tiny_ensemble, monkeypatch, options):
    """In int8, in float32, and on torch. Each runs on any processor."""
    passes = count_passes(monkeypatch)
    extract = load("extract", tiny_ensemble, device="cpu", strategy="average", **options)
    assert extract(two_domains(1, seed=9)[0]["text"])
    assert (len(extract.learners), len(passes)) == (14, 1)
    assert extract(two_domains(1, seed=9)[0]["text"], strategy="adaptive")
    assert len(passes) == 2


def test_windows_cover_a_long_text_and_special_tokens_in_it_stay_text(tiny_embedder):
    model = HeadedEncoder.from_base(HeadSettings(str(tiny_embedder), None, ["span"], 8, max_tokens=40))
    document = Document("Green onions [SEP] grow [MASK] fast. " * 9, "Onion", keyphrases=(("onion",),))
    examples = list(training.labelled_windows(model, Analysis(document), torch.tensor([True])))
    assert max(len(example.window.ids) for example in examples) <= 40
    assert sum(int(example.gold.sum()) for example in examples) == 10
    ids = torch.cat([example.window.ids for example in examples]).tolist()
    assert model.tokenizer.mask_token_id not in ids
    assert ids.count(model.tokenizer.sep_token_id) <= len(examples) + 1


def test_a_killed_run_resumes_to_the_same_weights(recipe, tmp_path, monkeypatch):
    whole = training.train_encoders(recipe(), tmp_path / "whole")["tiny"]
    steps, forward = [], HeadedEncoder.forward

    def dying(self, batch):
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return forward(self, batch)

    monkeypatch.setattr(HeadedEncoder, "forward", dying)
    with pytest.raises(KeyboardInterrupt):
        training.train_encoders(recipe(), tmp_path / "killed")
    with pytest.raises(ValueError, match="another learning_rate"):
        training.train_encoders(recipe(learning_rate=0.5), tmp_path / "killed")
    resumed = training.train_encoders(recipe(), tmp_path / "killed")["tiny"]
    assert len(steps) == 4 + 4  # of six steps, two were saved
    assert (resumed / "model.safetensors").read_bytes() == (whole / "model.safetensors").read_bytes()


def test_a_specialist_learns_from_its_domains_alone(recipe, tmp_path, monkeypatch):
    other = write_jsonl(tmp_path / "other.jsonl", two_domains(5, seed=4))
    plan = recipe(heads=["span", "rank"], specialists={"rank": ["other"]}).model_dump()
    plan["data"]["other"] = {"files": [str(other)], "repeat": 2}
    seen = []
    for name in ("span", "rank"):
        monkeypatch.setattr(HEADS[name], "loss", lambda head, words, *_, n=name: seen.append(n) or words.sum())
    training.train_encoders(HeadTraining(**plan), tmp_path / "run")
    assert (seen.count("span"), seen.count("rank")) == (48 + 10, 10)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("encoders.tiny.heads=[spam]", "encoders.tiny.heads.0"),
        ("encoders.tiny.specialists={rank: [news]}", "a domain in encoders.tiny.specialists.rank"),
        ("encoders.tiny.max_tokens=9999", "lower max_tokens"),
        ("unsupervised=[rake]", "an entry of unsupervised"),
        ("ensemble.labelled=[missing.jsonl]", "missing.jsonl"),
        ("ensemble.topic=3", "not a recipe key"),
    ],
)
def test_a_bad_recipe_is_refused_before_training(refused, ensemble_recipe_for, tmp_path, override, message):
    assert message in refused(*ensemble_recipe_for(tmp_path / "out", override))
    assert not list(tmp_path.glob("**/*.safetensors"))


def test_the_recipes_list_fourteen_learners_and_the_papers_twenty_four():
    for name, count in (("aeke-cpu", 14), ("encoder-cpu", 14), ("aeke-paper", 24)):
        recipe = check_recipe(EnsembleRecipe, read_recipe(ROOT / f"training/recipes/{name}.yaml"), name)
        assert len(recipe.unsupervised) + sum(len(encoder.heads) for encoder in recipe.encoders.values()) == count


def test_the_papers_benchmark_runs_24_learners_on_openkp_files(tiny_embedder, tmp_path):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

    bpe, roberta = ByteLevelBPETokenizer(), tmp_path / "roberta"
    texts = [row["text"] for row in two_domains(20, seed=5)]
    bpe.train_from_iterator(texts, 400, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False)
    roberta.mkdir()
    bpe.save_model(str(roberta))
    RobertaTokenizer.from_pretrained(roberta).save_pretrained(roberta)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    RobertaModel(RobertaConfig(vocab_size=400, max_position_embeddings=514, **sizes)).save_pretrained(roberta)
    for name, count, seed in (("train", 16, 5), ("dev", 60, 6)):
        rows = [
            {"url": d["id"], "text": d["text"], "VDOM": "[]", "KeyPhrases": [[], *([p] for p in d["keyphrases"])]}
            for d in two_domains(count, seed)
        ]
        write_jsonl(tmp_path / f"{name}.jsonl", rows)
    bases = {"bert": tiny_embedder, "spanbert": tiny_embedder, "roberta": roberta}
    overrides = [f"encoders.{n}.{k}" for n, base in bases.items() for k in (f"base_model={base}", "width=8")]
    command = [
        sys.executable, ROOT / "benchmarks/aeke_paper.py", "--openkp", "dev.jsonl", "--seeds", "1", "--sweep", "2",
        "--topics", "2", "--recipe", ROOT / "training/recipes/aeke-paper.yaml", *overrides,
        "data.openkp.files=[train.jsonl]", f"ensemble.embedder={tiny_embedder}",
    ]  # fmt: skip
    done = subprocess.run(command, cwd=tmp_path, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    names = [line.split("|")[1].strip() for line in done.stdout.splitlines() if line.startswith("|")]
    assert {f"{encoder}-{head}" for encoder in bases for head in HEADS} < set(names)
    assert {"sifrank", "adaptive", "NeuralCD", "IRT", "DINA"} < set(names)
