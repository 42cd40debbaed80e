"""`keyphrasekit.load()`: light, and at home in pickles, threads, forks and `Dataset.map`."""

import json
import multiprocessing
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import SAMPLES, phrases, two_domains
from keyphrasekit import load, pipeline
from keyphrasekit.errors import InputError
from keyphrasekit.text.keys import product_key
from keyphrasekit.text.languages import ENGLISH

TEXTS = [row["text"] for row in two_domains(4, seed=7)]
TASKS = {"generate": "keyphrase-generation", "extract": "keyphrase-extraction"}
can_fork = pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
either_method = pytest.mark.parametrize("method", TASKS)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    generator = shutil.copytree(SAMPLES / "generator-v1", tmp_path_factory.mktemp("stored") / "model")
    shutil.copytree(SAMPLES / "ranker-v1", generator / "ranker")
    return {"generate": generator, "extract": SAMPLES / "ensemble-v1"}


def test_loading_converting_and_tagging_import_nothing_heavy(folders, tmp_path, monkeypatch):
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", str(tmp_path))
    models = {method: str(folder) for method, folder in folders.items()}
    code = f"""import json, sys, keyphrasekit
found = [keyphrasekit.load(method, folder, device='cpu')({TEXTS}) for method, folder in {models}.items()]
print(json.dumps([found, sorted({{'torch', 'transformers', 'sklearn', 'nltk', 'datasets'}} & set(sys.modules))]))"""
    found, heavy = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert heavy == []
    assert found == [pipeline(TASKS[method], folder, device="cpu")(TEXTS) for method, folder in folders.items()]


@either_method
def test_a_pickle_gives_the_same_results_and_holds_no_token(folders, method):
    options = {"top_k": 3, "exclude": ["butter"], "token": "hf_secret"}
    for original in (load(method, folders[method], **options), pipeline(TASKS[method], folders[method], **options)):
        data = pickle.dumps(original)
        copy = pickle.loads(data)
        assert (type(copy), copy(TEXTS), b"hf_secret" in data) == (type(original), original(TEXTS), False)
        assert [len(found) for found in copy(TEXTS)] == [3] * len(TEXTS)


def test_a_fingerprint_follows_the_model_and_its_options(folders, tmp_path):
    from datasets.fingerprint import Hasher

    folder = shutil.copytree(folders["extract"], tmp_path / "model")
    tagger = load("extract", folder)
    first = Hasher.hash(tagger)
    data = pickle.dumps(tagger)
    tagger(TEXTS, preset="best")
    assert Hasher.hash(tagger) == Hasher.hash(load("extract", folder)) == first
    others = [Hasher.hash(load("extract", folder, **option)) for option in ({"top_k": 1}, {"exclude": ["moon"]})]
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"neighbours": 2}))
    assert len({first, *others, Hasher.hash(load("extract", folder))}) == 4
    with pytest.raises(InputError, match="has changed since"):
        pickle.loads(data)


@can_fork
@either_method
@pytest.mark.parametrize("backend", ["ctranslate2", "transformers"])
def test_it_works_from_many_threads_and_after_a_fork(folders, method, backend):
    find = pipeline(TASKS[method], folders[method], backend=backend, device="cpu", min_score=0)
    expected = [find(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find, [TEXTS] * 4)) == [expected] * 4
    context = multiprocessing.get_context("fork")
    queue = context.Queue()
    child = context.Process(target=lambda: queue.put(find(TEXTS)), daemon=True)
    child.start()
    assert list(map(phrases, queue.get(timeout=120))) == list(map(phrases, expected))
    child.join(60)
    assert (child.exitcode, find(TEXTS)) == (0, expected)


@can_fork
@either_method
def test_a_data_set_is_mapped_on_two_processes(folders, method):
    from datasets import Dataset

    tagger = load(method, folders[method], top_k=2)
    data = Dataset.from_dict({"text": TEXTS}).map(lambda row: {"found": phrases(tagger(row["text"]))}, num_proc=2)
    assert list(data["found"]) == list(map(phrases, tagger(TEXTS)))


@either_method
def test_phrases_from_below_the_cut_are_marked(folders, method):
    tagger = load(method, folders[method])
    everything = tagger(TEXTS[0], min_score=0)
    assert [phrase for phrase in everything if "below_cut" not in phrase] == tagger(TEXTS[0]) != []
    assert {phrase.get("below_cut") for phrase in everything} == {True, None}


@pytest.mark.parametrize("options", [{"strategy": "firstphrases"}, {"strategy": "tiny-joint"}, {"explain": True}])
def test_extraction_goes_as_deep_as_it_is_asked(folders, options):
    text = " ".join(f"The {noun}{number} is there." for noun in ("Box", "Tin") for number in range(60))
    tagger = load("extract", folders["extract"], **options)
    found = tagger(text, top_k=110)
    scores = [phrase["score"] for phrase in found]
    assert (len(set(phrases(found))), scores) == (110, sorted(scores, reverse=True))
    assert found[:5] == tagger(text, top_k=5)
    assert all(sum(p["votes"].values()) == pytest.approx(p["score"], abs=1e-5) for p in found if "votes" in p)


@pytest.mark.parametrize("option", ["exclude", "vocabulary"])
def test_a_long_list_is_keyed_once(folders, monkeypatch, option):
    tagger = load("extract", folders["extract"])
    keyed = []
    monkeypatch.setattr(ENGLISH, "key", lambda phrase: keyed.append(phrase) or product_key(phrase))
    entries = [*(f"{option} {number}" for number in range(500)), "Butters"]
    for _ in range(3):
        first, *_ = tagger(TEXTS, **{option: list(entries)})
    assert [keyed.count(entry) for entry in entries[:500]] == [1] * 500
    assert {"butter", "Butters"} & set(phrases(first)) == ({"Butters"} if option == "vocabulary" else set())


def test_lengths_and_patterns_apply_before_top_k(folders, run, refused):
    text = "Fresh garlic butter and 2 green onions go with IL-17, basil and sweet lemon cream."
    tagger = load("extract", folders["extract"], strategy="average")
    everything = phrases(tagger(text, min_score=0))
    assert [len(phrase.split()) for phrase in phrases(tagger(text, min_words=2, max_words=2, top_k=3))] == [2, 2, 2]
    kept = phrases(tagger(text, exclude=[re.compile("1|lemon"), "basil"], min_score=0))
    assert "green onions" in kept
    assert [phrase for phrase in everything if "1" in phrase or "lemon" in phrase]
    assert not [phrase for phrase in kept if "1" in phrase or "lemon" in phrase or phrase == "basil"]
    copy = pickle.loads(pickle.dumps(load("extract", folders["extract"], exclude=[re.compile(".")])))
    assert copy(text, min_score=0) == []

    command = ["tag", "--text", text, "--method", "extract", "--model", folders["extract"], "--strategy", "average"]
    flags = ["--exclude-pattern", "1|lemon", "--exclude", "basil", "--min-score", 0, "--format", "jsonl"]
    assert phrases(json.loads(run(*command, *flags)[1])["keyphrases"]) == kept
    assert "no regular expression" in refused(*command, "--exclude-pattern", "(")
    assert "is over max_words" in refused(*command, "--min-words", 3, "--max-words", 2)


def test_transformers_own_arguments_are_taken(folders):
    find = pipeline(
        TASKS["generate"], folders["generate"], num_workers=2, torch_dtype="float32", backend="transformers"
    )
    assert find(TEXTS, num_workers=0) == find(TEXTS)
    assert find.tagger.model.runtime.dtype == "float32"


def test_saving_over_another_model_leaves_none_of_it(folders, tmp_path):
    load("generate", folders["generate"]).save_pretrained(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    load("generate", SAMPLES / "generator-v1").save_pretrained(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {
        "notes.txt",
        *(p.name for p in SAMPLES.glob("generator-v1/*")),
    }


def test_a_preset_never_runs_another_model_than_the_folders(folders):
    with pytest.raises(InputError, match="has no model for preset='fast'"):
        load("extract", folders["extract"], preset="fast")


@either_method
def test_each_damaged_or_missing_file_is_named(folders, refused, tmp_path, method):
    copy = shutil.copytree(folders[method], tmp_path / "model")
    files = [path for path in copy.rglob("*") if path.suffix in (".json", ".safetensors")]
    unread = {"generation_config.json", "ranker/corpus.json", "ranker/spans/corpus.json"}
    unread.add("ranker/embedder/tokenizer_config.json")
    for path in (path for path in files if path.relative_to(copy).as_posix() not in unread):
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        assert f"{path} is damaged" in refused("tag", "--method", method, "--model", copy, "--text", TEXTS[0])
        path.unlink()
        message = refused("tag", "--method", method, "--model", copy, "--text", TEXTS[0])
        assert (str(path.parent) in message, "missing" in message) == (True, True), message
        path.write_bytes(whole)
