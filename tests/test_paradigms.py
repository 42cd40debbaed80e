"""One2Set and ExHiRD-h."""

import itertools
import json
import random
import re

import datasets
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import DataCollatorForSeq2Seq

import keyphrasekit
from helpers import SAMPLES, fifty_documents, phrases
from keyphrasekit.cli.main import main
from keyphrasekit.errors import InputError
from keyphrasekit.training import baselines
from keyphrasekit.training.baselines import exhird
from keyphrasekit.training.baselines.exhird_words import load_exhird
from keyphrasekit.training.generator.loading import load_trainable
from keyphrasekit.training.generator.one2set import assign
from keyphrasekit.training.generator.recipe import Training

DOCUMENTS = fifty_documents()
END = 0


@pytest.fixture(scope="module")
def by_heart(tmp_path_factory, tiny_bart):
    """Trains on a data set of one's own, whose validation documents are others."""
    data = tmp_path_factory.mktemp("own")
    rows = [{"source": d["text"], "target": ";".join(d["keyphrases"])} for d in DOCUMENTS]
    validation = [row | {"source": f"{row['source']} Again."} for row in rows[:4]]
    splits = {"train": rows, "validation": validation}
    datasets.DatasetDict({name: datasets.Dataset.from_list(own) for name, own in splits.items()}).save_to_disk(data)

    def train(name, steps, *keys):
        folder = tmp_path_factory.mktemp(name) / "model"
        stage = (
            f"{{dataset: {data}, learning_rate: 5e-3, max_steps: {steps}, checkpoint_steps: {steps}, batch_size: 10}}"
        )
        shared = [f"output={folder}", f"base_model={tiny_bart}", "stages.tpg=null", f"stages.lrft={stage}"]
        assert main(["train", str(SAMPLES / "recipe-v1.yaml"), *shared, *keys]) == 0
        return folder

    return train


@pytest.fixture(scope="module")
def one2set(by_heart):
    return by_heart("one2set", 350, "paradigm=one2set")


def learned(results):
    return sum(set(found) == set(d["keyphrases"]) for found, d in zip(results, DOCUMENTS, strict=True))


@given(st.lists(st.lists(st.integers(1, 4), max_size=3), min_size=1, max_size=5), st.integers(0, 99))
def test_the_assignment_is_the_best_of_all(words, seed):
    targets = [[*own, END] for own in words]
    probabilities = torch.rand(len(targets), 2, 5, generator=torch.Generator().manual_seed(seed)).softmax(-1)

    def affinity(order):
        pairs = zip(probabilities, order, strict=True)
        return sum(float(slot[0, target[0]] + slot[1, target[1]]) for slot, target in pairs if target != [END])

    assigned = assign(probabilities, targets)
    assert sorted(assigned) == sorted(targets)
    assert affinity(assigned) == pytest.approx(max(map(affinity, itertools.permutations(targets))), abs=1e-5)


def set_loss(model, paradigm, *rows):
    return paradigm.summed_loss(model, DataCollatorForSeq2Seq(paradigm.tokenizer)([paradigm.encode(*r) for r in rows]))


def test_the_loss_of_a_set_is_the_same_in_any_order(tiny_bart):
    model, paradigm = load_trainable(Training(base_model=str(tiny_bart), paradigm="one2set"), None)
    source = "We apply neural networks and neural networks of trees to image search."
    gold = ["neural networks", "neural networks of trees", "image search", *(f"deep learning {n}" for n in range(12))]
    orders = [";".join(random.Random(seed).sample(gold, len(gold))) for seed in range(4)]
    assert len({set_loss(model, paradigm, (source, order)).item() for order in orders}) == 1


def test_slots_that_share_a_cache_have_the_loss_of_slots_that_do_not(tiny_bart):
    model, paradigm = load_trainable(Training(base_model=str(tiny_bart), paradigm="one2set"), None)
    rows = [("We apply neural networks to image search.", "image search;evolution"), ("Decision trees.", "")]
    letters = paradigm.tokenizer.convert_tokens_to_ids(list("ABCDEFGHIJKLMNOPQRST"))
    start, end = [model.config.decoder_start_token_id, model.config.bos_token_id], model.config.eos_token_id
    expected = 0
    for source, target in rows:

        def steps(*written, source=source):
            inputs = paradigm.tokenizer(source, return_tensors="pt")
            return model(**inputs, decoder_input_ids=torch.tensor([[*start, *written]])).logits[0].softmax(-1)

        expected -= (20 * steps()[-1, letters]).log().mean()
        gold = [paradigm.tokenizer(f" {phrase}")["input_ids"][1:] for phrase in target.split(";") if phrase]
        for half, null_weight in enumerate((0.2, 0.1)):
            slots = letters[10 * half :][:10]
            greedy = torch.stack([steps(slot, int(steps(slot)[-1].argmax()))[-2:] for slot in slots]).detach()
            for slot, own in zip(slots, assign(greedy, (gold[half : half + 1] + [[end]] * 10)[:10]), strict=True):
                likelihoods = steps(slot, *own[:-1])[2:].gather(1, torch.tensor(own)[:, None])
                expected -= likelihoods.log().sum() * (null_weight if own == [end] else 1)
    assert set_loss(model, paradigm, *rows).item() == pytest.approx(expected.item(), rel=1e-4)


@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_one2set_learns_fifty_documents_by_heart(one2set, backend):
    assert learned(map(phrases, keyphrasekit.load(model=one2set, backend=backend)(DOCUMENTS, ranking="paper"))) >= 48


@pytest.mark.parametrize("steps", [1, 350])
def test_the_int8_decoder_fills_the_slots_as_the_reference_does(one2set, by_heart, steps):
    """After one step, the slots are not yet the likeliest first tokens."""
    folder = one2set if steps > 1 else by_heart("untrained", steps, "paradigm=one2set", "search.max_new_tokens=2")
    taggers = [keyphrasekit.load(model=folder, backend=backend) for backend in ("ctranslate2", "transformers")]
    quick, reference = (tagger.beams(DOCUMENTS[0]) for tagger in taggers)
    assert len(quick) == len(reference) > 0
    assert [beam["score"] for beam in quick] == pytest.approx([beam["score"] for beam in reference], rel=0.05)
    with pytest.raises(InputError, match="num_beams does not apply"):
        taggers[0]("text", num_beams=3)


def test_an_exported_one2set_runs_as_its_card_says(one2set, run, tmp_path, capsys):
    assert run("export", one2set, "-o", tmp_path / "whole")[0] == 0
    code = re.findall(r"```python\n(.*?)```", (tmp_path / "whole/README.md").read_text(encoding="utf-8"), re.S)[-1]
    exec(code.replace("FOLDER_OR_ID", str(tmp_path / "whole")).replace("a title an abstract", DOCUMENTS[0]["text"]), {})
    assert eval(capsys.readouterr().out) == set(DOCUMENTS[0]["keyphrases"])
    assert keyphrasekit.pipeline("keyphrase-generation", tmp_path / "whole")(DOCUMENTS[0], top_k=3)


def test_exhird_learns_fifty_documents_by_heart(by_heart, refused):
    folder = by_heart("exhird", 90, "paradigm=exhird-h", "stages.lrft.learning_rate=2e-3", "trainer=accelerate")
    assert learned(baselines.predict(folder, DOCUMENTS)) >= 48
    assert json.loads((folder / "exhird_scores.json").read_text())["present_f1@M"] > 0.5
    assert "is ExHiRD-h" in refused("tag", "--text", "owls", "--model", folder)


def test_exhird_writes_present_phrases_first_and_can_copy_an_unknown_word():
    _, paradigm = load_exhird(Training(), None, {"source": ["owls hunt"], "target": ["birds"]})
    row = paradigm.encode("Owls hunt voles.", "birds;mice;voles;owls")
    owls, _, voles, _ = row["input_ids"]
    birds = paradigm.tokenizer.convert_tokens_to_ids("birds")
    words = [(exhird.PRESENT, owls), (exhird.PRESENT, voles), (exhird.ABSENT, birds), (exhird.ABSENT, exhird.UNKNOWN)]
    assert row["labels"] == [*(token for pair in words for token in (*pair, exhird.PHRASE_END)), exhird.END]
    assert voles == len(paradigm.tokenizer)


@settings(max_examples=15)
@given(st.integers(0, 99), st.integers(1, 4))
def test_exhird_never_repeats_a_first_word_within_its_window(seed, window):
    torch.manual_seed(seed)
    model = exhird.ExHiRDModel(exhird.ExHiRDConfig(vocab_size=12, embedding_size=4, hidden_size=8)).eval()
    model.projection.bias.data[[exhird.END, exhird.PHRASE_END]] = torch.tensor([-50.0, 9.0])  # many short phrases
    ids = torch.randint(6, 14, (3, 5))
    for free, excluded in zip(*(model.write(ids, torch.ones_like(ids), own, 30) for own in (0, window)), strict=True):
        firsts = [phrase[0] for phrase in excluded]
        assert len(firsts) > window
        assert all(word not in firsts[max(0, n - window) : n] for n, word in enumerate(firsts))
        assert any(a[0] == b[0] for a, b in itertools.pairwise(free))


def test_exhird_is_trained_from_nothing(refused, recipe_for, tmp_path):
    assert "lora is not for exhird-h" in refused(*recipe_for(tmp_path / "m", "paradigm=exhird-h", "lora.rank=2"))
