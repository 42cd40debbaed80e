"""CTranslate2 and NumPy against torch, which is the reference, and the cache of converted models."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from helpers import SAMPLES, two_domains
from keyphrasekit import load
from keyphrasekit.errors import InputError
from keyphrasekit.runtime import cache, devices
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.interface import Search
from keyphrasekit.runtime.threads import ordered_map
from keyphrasekit.runtime.torch_backend import load_seq2seq
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.spans.heads import HEADS
from keyphrasekit.sources.spans.model import SpanModel
from keyphrasekit.sources.spans.windows import Window
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.encoder.modeling import HeadedEncoder

ENCODER = SAMPLES / "ensemble-v1/encoders/tiny"
GENERATOR = SAMPLES / "generator-v1"
TEXT = two_domains(1, seed=9)[0]["text"]


@pytest.fixture(scope="module")
def deep_encoder(tmp_path_factory):
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("deep")
    sizes = {"hidden_size": 64, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=60, initializer_range=0.1, **sizes)).save_pretrained(folder)
    return Weights(folder)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.15)])
@pytest.mark.parametrize("layers", [None, 2])
def test_an_encoder_gives_torchs_states(deep_encoder, precision, tolerance, layers):
    rows = [list(range(2, 40))]
    reference = Runtime(backend="transformers").encoder(deep_encoder, layers)(rows)
    states = Runtime(precision=precision).encoder(deep_encoder, layers)(rows)
    assert np.linalg.norm(states - reference) < tolerance * np.linalg.norm(reference)


@pytest.mark.parametrize("head", HEADS)
def test_a_head_in_numpy_is_the_one_that_was_trained(head):
    model = SpanModel(ENCODER, Runtime())
    [window] = model.make_windows(Analysis(Document("Green onion soup with basil and fresh cream is good.", "Soup")))
    words = torch.randn(len(window.first_pieces), model.weights.config["hidden_size"])
    reference = HeadedEncoder.load(ENCODER).heads[head](words, Window(*map(torch.tensor, window)))
    assert HEADS[head](model.layers[head], words.numpy(), window) == pytest.approx(reference.tolist(), abs=1e-4)


def test_an_adapter_is_merged_as_peft_merges_it(tmp_path):
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(0)
    config = LoraConfig(r=2, lora_alpha=3, target_modules=["q_proj", "fc2"], init_lora_weights=False)
    adapted = get_peft_model(load_seq2seq(Weights(GENERATOR)), config)
    adapted.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    merged = adapted.merge_and_unload()
    merged.save_pretrained(tmp_path / "whole")
    for folder in tmp_path.iterdir():
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
            shutil.copy(GENERATOR / name, folder)
    adapter = Weights(tmp_path / "adapter", (str(GENERATOR), None))
    torch.testing.assert_close(load_seq2seq(adapter).state_dict(), merged.state_dict())
    ours, theirs, base = (
        next(Runtime().decoder(weights).decode([adapter.tokenizer.encode(TEXT).ids], Search(2, 8), 1, False))[0].score
        for weights in (adapter, Weights(tmp_path / "whole"), Weights(GENERATOR))
    )
    assert ours == pytest.approx(theirs, abs=1e-3) != base


def test_a_model_is_converted_once_for_each_set_of_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", str(tmp_path / "cache"))
    calls = []
    convert = cache._convert
    monkeypatch.setattr(cache, "_convert", lambda *given: calls.append(convert(*given)))
    copy = shutil.copytree(GENERATOR, tmp_path / "copy")
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(cache.converted, map(Weights, [GENERATOR, GENERATOR, copy]), ["int8"] * 3))
    assert (len(folders), len(calls)) == (1, 1)
    changed = {name: tensor * 2 for name, tensor in load_file(copy / "model.safetensors").items()}
    save_file(changed, copy / "model.safetensors", {"format": "pt"})
    assert cache.converted(Weights(copy), "int8") not in folders


@pytest.mark.parametrize("damage", ["a flipped bit", "cut short", "a lost file"])
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", str(tmp_path))
    folder = cache.converted(Weights(GENERATOR), "int8")
    whole = {path.name: path.read_bytes() for path in folder.iterdir()}
    data = whole["model.bin"]
    if damage == "a lost file":
        (folder / "config.json").unlink()
    else:
        (folder / "model.bin").write_bytes(data[:-99] + bytes([data[-99] ^ 1]) + data[-98:] * (damage != "cut short"))
    load(model=GENERATOR, device="cpu")
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == whole


def test_weights_that_do_not_fit_their_config_are_one_line(tmp_path):
    copy = shutil.copytree(GENERATOR, tmp_path / "copy")
    (copy / "config.json").write_text(
        json.dumps(json.loads((copy / "config.json").read_text()) | {"encoder_layers": 2})
    )
    with pytest.raises(InputError, match=r"^the weights in .*copy are damaged: encoder.layers.1\S+ is missing$"):
        load(model=copy, device="cpu")


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order_and_come_before_a_readers_error(threads):
    def items():
        yield from range(20)
        raise InputError("line 21")

    found = []
    with pytest.raises(InputError, match="line 21"):
        found.extend(ordered_map(lambda number: number * 2, items(), threads))
    assert found == list(range(0, 40, 2))


@pytest.fixture
def four_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.delenv("ACCELERATE_USE_CPU", raising=False)


def test_each_process_takes_its_own_gpu(four_gpus, monkeypatch):
    monkeypatch.setattr(devices, "_tried", torch.device)
    monkeypatch.setenv("LOCAL_RANK", "6")
    assert Runtime.choose().device == "cuda:2"
    with devices.only_device("cpu"):
        assert str(devices.usable_device()) == "cpu"


def test_a_gpu_that_cannot_compute_is_passed_over_unless_it_was_asked_for(four_gpus, monkeypatch):
    class TooOld:
        def __add__(self, other):
            raise RuntimeError("CUDA error: no kernel image is available\nand more")

    monkeypatch.setattr(torch, "ones", lambda size, device: TooOld())
    with pytest.warns(UserWarning, match="The CPU is used instead"):
        assert Runtime.choose().device == "cpu"
    with pytest.raises(InputError, match=r"'cuda:1' cannot be used: CUDA error: no kernel image is available$"):
        Runtime.choose(1)


def test_apples_gpu_is_never_chosen_unasked(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **options: torch.device("mps"))
    assert Runtime.choose().device == "cpu"
