"""Bases other than BART: from a data set to the pipeline, or one line that says why not."""

import json
import shutil

import pytest
import torch
import transformers

import keyphrasekit
from helpers import CORPUS, phrases
from keyphrasekit.errors import InputError
from keyphrasekit.runtime.torch_backend import load_seq2seq
from keyphrasekit.store.files import fetch
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.generator.control_tokens import ControlTokens

PUBLISHED = ["google-t5/t5-small", "google/flan-t5-small"]


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    """An untrained T5, whose tokenizer has the corpus's words and single characters."""
    transformers.set_seed(0)
    folder = tmp_path_factory.mktemp("t5")
    words = {
        word.strip(".,") for d in CORPUS for word in f"{d['title']} {d['text']} {' '.join(d['keyphrases'])}".split()
    }
    pieces = ["<pad>", "</s>", "<unk>", "▁", *map(chr, range(33, 60)), *map(chr, range(65, 123))]
    pieces += [f"▁{word}" for word in sorted(words)] + [f"<extra_id_{n}>" for n in range(20)]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=20)
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": 48, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 3}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("paradigm", ["one2seq", "one2set"])
def test_a_t5_learns_present_and_absent_phrases(tiny_t5, recipe_for, run, tmp_path, paradigm):
    steps = ["stages.lrft.max_steps=200", "stages.lrft.checkpoint_steps=200", "stages.lrft.learning_rate=0.01"]
    assert run(*recipe_for(tmp_path / "m", f"base_model={tiny_t5}", f"paradigm={paradigm}", *steps))[0] == 0
    assert json.loads((tmp_path / "m/config.json").read_text())["separator"] == "<extra_id_19>"
    results = keyphrasekit.pipeline("keyphrase-generation", tmp_path / "m")(CORPUS, top_k=6)
    assert sum(set(d["keyphrases"]) <= set(phrases(r)) for d, r in zip(CORPUS, results, strict=True)) >= 24


@pytest.mark.shipped
@pytest.mark.parametrize("base", PUBLISHED)
def test_a_published_t5_gets_an_adapter_and_the_pipeline_runs_what_was_trained(base, recipe_for, run, tmp_path):
    from peft import PeftModel

    keys = [f"stages.{stage}.{key}" for stage in ("tpg", "lrft") for key in ("max_steps=1", "batch_size=2", "warmup=0")]
    small = ["lora.rank=2", "tuning_rows=1", "search={num_beams: 2, max_new_tokens: 6}"]
    assert run(*recipe_for(tmp_path / "m", f"base_model={base}", *keys, *small))[0] == 0
    tagger = keyphrasekit.load(model=tmp_path / "m", ranking="paper")
    assert len(tagger.beams(CORPUS[0])) == 2
    generator = tagger.model.generator
    [ids] = generator.sources(Analysis(Document("Owls <extra_id_3> hunt.", "Birds")))
    assert [token for token in map(generator.weights.tokenizer.id_to_token, ids) if "extra_id" in token] == [
        "<extra_id_99>"
    ]

    trained = PeftModel.from_pretrained(transformers.AutoModelForSeq2SeqLM.from_pretrained(fetch(base)), tmp_path / "m")
    inputs = {"input_ids": torch.tensor([ids]), "decoder_input_ids": torch.tensor([[0, *ids[:3]]])}
    logits = trained(**inputs).logits
    torch.testing.assert_close(load_seq2seq(generator.weights)(**inputs).logits, logits, atol=0.01, rtol=0)
    with trained.disable_adapter():
        assert (trained(**inputs).logits - logits).abs().max() > 0.1


@pytest.mark.shipped
@pytest.mark.parametrize(
    ("base", "written"),
    [
        ("facebook/bart-base", "A <mask> [sep] of <mask>."),
        *((base, "A <extra_id_0> <extra_id_99> of <extra_id_1>.") for base in PUBLISHED),
    ],
)
def test_masks_and_the_separator_are_the_tokenizers_own(base, written):
    tokenizer = transformers.AutoTokenizer.from_pretrained(fetch(base))
    assert ControlTokens(tokenizer).write("A <mask> [sep] of <mask>.") == written
    assert tokenizer.unk_token_id not in tokenizer(written)["input_ids"]


def test_another_tokenizer_gives_its_own_tokens_or_is_refused(tiny_embedder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_embedder)
    assert ControlTokens(tokenizer).write("a <mask> [sep] b") == "a [MASK] [SEP] b"
    tokenizer.mask_token = None
    with pytest.raises(InputError, match="has no mask token"):
        ControlTokens(tokenizer).write("a <mask>")


def test_a_base_that_cannot_work_is_refused_in_one_line(tiny_embedder, tiny_t5, recipe_for, refused, tmp_path):
    def reason(base):
        return refused(*recipe_for(tmp_path / "m", f"base_model={base}"))

    assert "not a sequence-to-sequence model of text" in reason(tiny_embedder)
    transformers.WhisperConfig().save_pretrained(tmp_path / "speech")
    assert "not a sequence-to-sequence model of text" in reason(tmp_path / "speech")
    (tmp_path / "empty").mkdir()
    assert "cannot be opened" in reason(tmp_path / "empty")
    config = shutil.copytree(tiny_t5, tmp_path / "startless") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"decoder_start_token_id": None}))
    assert "needs one decoder_start_token_id" in reason(config.parent)
