"""Fixtures: a small written corpus, tiny models trained once, and the shipped model."""

import json
import os
import re
import shutil
import string
from pathlib import Path

import pytest
from hypothesis import settings

from helpers import CORPUS, SAMPLES, two_domains, write_jsonl
from keyphrasekit.cli.main import main
from loopback_hub import LoopbackHub

os.environ |= {"HF_UPDATE_DOWNLOAD_COUNTS": "0", "GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
if "PYTEST_XDIST_WORKER" in os.environ:  # or torch's threads in two processes would fight for the cores
    os.environ.setdefault("MKL_NUM_THREADS", "1")
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
_SLOW_FIXTURES = {"tiny_bart", "tiny_embedder", "shipped", "extractor", "hub_server", "browser", "shared"}


def pytest_collection_modifyitems(items):
    """Whatever trains a model, runs a shipped one, serves the Hub or reads a corpus is slow."""
    for item in items:
        if _SLOW_FIXTURES & set(item.fixturenames) or any(map(item.get_closest_marker, ("shipped", "hub", "browser"))):
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Converted models and data sets go to a scratch folder. Downloads stay in the user's Hub cache."""
    folder = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEYPHRASEKIT_CACHE", str(folder / "int8"))
        for name in ("HF_DATASETS_CACHE", "HF_MODULES_CACHE", "HF_METRICS_CACHE"):
            patch.setenv(name, str(folder / name))
        yield


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("KEYPHRASEKIT_SHARED"):
        pytest.skip("needs the third-party corpora: set KEYPHRASEKIT_SHARED to their folder")
    return Path(os.environ["KEYPHRASEKIT_SHARED"])


@pytest.fixture
def run(capsys):
    """Run the command line in this process. Gives the exit status, standard output and standard error."""

    def run(*args):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def refused(run):
    """Run a command that must fail as a user's mistake, and give its one line."""

    def refused(*args):
        status, out, err = run(*args)
        err = re.sub(r"(?m)^(Converting .*, once|Downloading .* work offline\.)\n", "", err)  # only a first use says so
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err

    return refused


@pytest.fixture(scope="session")
def hub_server(tmp_path_factory):
    with LoopbackHub(tmp_path_factory.mktemp("hub-clients")) as server:
        yield server


@pytest.fixture
def loopback(hub_server):
    yield hub_server
    hub_server.fault = None


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "corpus.jsonl", CORPUS)


@pytest.fixture(scope="session")
def tiny_embedder(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    set_seed(0)
    folder = tmp_path_factory.mktemp("embedder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(p + c for p in ("", "##") for c in string.ascii_lowercase)]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    """An untrained BART whose tokenizer has whole words for the corpus."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer, set_seed

    set_seed(0)
    folder = tmp_path_factory.mktemp("bart")
    bpe = ByteLevelBPETokenizer()
    texts = [f"{d['title']} [sep] {d['text']} {'; '.join(d['keyphrases'])}" for d in CORPUS]
    bpe.train_from_iterator(texts, 700, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False)
    learned = json.loads(bpe.to_str())["model"]
    tokenizer = BartTokenizer(vocab=learned["vocab"], merges=[tuple(pair) for pair in learned["merges"]])
    tokenizer.save_pretrained(folder)
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in
             {"layers": 1, "attention_heads": 2, "ffn_dim": 64}.items()}  # fmt: skip
    config = BartConfig(vocab_size=len(tokenizer), d_model=48, max_position_embeddings=512, **sizes)
    BartForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory, corpus, tiny_embedder):
    folder = tmp_path_factory.mktemp("data") / "set"
    assert main(["dataset", "tpg", str(corpus), "-o", str(folder), "--embedder", str(tiny_embedder)]) == 0
    assert main(["dataset", "lrft", str(corpus), "-o", str(folder), "--sizes", "10", "5000", "--seeds", "1", "2"]) == 0
    return folder


@pytest.fixture(scope="session")
def recipe_for(tiny_bart, data_folder):
    """The arguments that train the sample recipe on the tiny model."""

    def arguments(output, *overrides):
        data = [f"stages.{stage}.dataset={data_folder}" for stage in ("tpg", "lrft")]
        return [
            "train",
            str(SAMPLES / "recipe-v1.yaml"),
            f"output={output}",
            f"base_model={tiny_bart}",
            *data,
            *overrides,
        ]

    return arguments


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, recipe_for):
    """Trained for long enough to give back the corpus's keyphrases."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    assert main(recipe_for(folder, "stages.lrft.max_steps=300", "stages.lrft.checkpoint_steps=100")) == 0
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_model):
    from keyphrasekit import pipeline

    return pipeline("keyphrase-generation", model=tiny_model, device="cpu")


@pytest.fixture(scope="session")
def domains(tmp_path_factory):
    """A folder with `heads.jsonl` and `labelled.jsonl`, which share no document."""
    folder = tmp_path_factory.mktemp("domains")
    write_jsonl(folder / "heads.jsonl", two_domains(48, seed=1))
    write_jsonl(folder / "labelled.jsonl", two_domains(120, seed=2))
    return folder


@pytest.fixture(scope="session")
def ensemble_recipe_for(tiny_embedder, domains):
    """The arguments that train the sample recipe of an ensemble on the tiny encoder."""

    def arguments(output, *overrides):
        files = [f"data.all.files=[{domains / 'heads.jsonl'}]", f"ensemble.labelled=[{domains / 'labelled.jsonl'}]"]
        base = f"encoders.tiny.base_model={tiny_embedder}"
        return ["train", str(SAMPLES / "ensemble-recipe-v1.yaml"), f"output={output}", base, *files, *overrides]

    return arguments


@pytest.fixture(scope="session")
def tiny_ensemble(tmp_path_factory, ensemble_recipe_for):
    folder = tmp_path_factory.mktemp("fitted") / "ensemble"
    assert main(ensemble_recipe_for(folder)) == 0
    return folder


@pytest.fixture(scope="session")
def tiny_extractor(tiny_ensemble):
    from keyphrasekit import pipeline

    return pipeline("keyphrase-extraction", model=tiny_ensemble, device="cpu")


@pytest.fixture(scope="session")
def ranker_recipe_for(tiny_model, tiny_ensemble, tiny_embedder, domains, corpus):
    """The arguments that give the tiny generator a ranker."""
    validation = write_jsonl(domains / "validation.jsonl", two_domains(30, seed=3))
    parts = [f"generator={tiny_model}", f"spans={tiny_ensemble / 'encoders/tiny'}", f"embedder={tiny_embedder}"]
    files = [f"bank=[{domains / 'heads.jsonl'}, {corpus}]", f"ranker=[{domains / 'labelled.jsonl'}]"]
    recipe = str(SAMPLES / "ranker-recipe-v1.yaml")
    return lambda output, *more: [
        "train",
        recipe,
        f"output={output}",
        *parts,
        *files,
        f"validation=[{validation}]",
        *more,
    ]


@pytest.fixture(scope="session")
def tiny_ranked(tmp_path_factory, ranker_recipe_for):
    folder = tmp_path_factory.mktemp("ranked") / "model"
    assert main(ranker_recipe_for(folder)) == 0
    return folder


@pytest.fixture(scope="session")
def extractor():
    from keyphrasekit import pipeline

    return pipeline("keyphrase-extraction", device="cpu")


@pytest.fixture(scope="session")
def embedder(extractor):
    """With this, the cache holds all that the demo needs of MiniLM."""
    from keyphrasekit.store.files import fetch

    return fetch("sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="session")
def shipped():
    from keyphrasekit import pipeline

    return pipeline("keyphrase-generation", device="cpu")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("KEYPHRASEKIT_REQUIRE_BROWSER") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time. As a test's name, they would differ between the test processes."""
    return argname if isinstance(val, bytes) else None
