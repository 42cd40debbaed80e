"""Pushing, and getting the same back in a new process with empty caches. The clients are the real ones."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from huggingface_hub import ModelCard

from helpers import CORPUS, ROOT, SAMPLES, two_domains, write_jsonl
from keyphrasekit import score
from loopback_hub import Repo

pytestmark = pytest.mark.hub
DOCUMENTS = [{"title": CORPUS[0]["title"], "text": CORPUS[0]["text"]}, two_domains(1, seed=7)[0]["text"]]
WHEEL = "keyphrasekit-0.1.0-py3-none-any.whl"
DATASETS = "import datasets; datasets.config.USE_PARQUET_EXPORT = False\n"  # or it asks another host


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_both_pipelines_come_back_the_same(loopback, tiny, tiny_model, tiny_extractor, tiny_ensemble):
    models = {"generation": str(tiny_model), "extraction": str(tiny_ensemble)}
    code = "from keyphrasekit import pipeline\n"
    pushing = f"result = [pipeline('keyphrase-' + t, model=m).push_to_hub('me/' + t) for t, m in {models}.items()]"
    assert loopback.result(code + pushing) == [f"{loopback.url}/me/{task}" for task in models]
    loading = f"""import keyphrasekit.pipelines, transformers
result = [p('keyphrase-' + t, model='me/' + t)({DOCUMENTS})
          for p in (pipeline, transformers.pipeline) for t in {models}]"""
    assert loopback.result(code + loading) == [tiny(DOCUMENTS), tiny_extractor(DOCUMENTS)] * 2

    for task in models:
        repo = loopback.repos["model", f"me/{task}"]
        card = ModelCard(repo.files["README.md"].decode())
        assert repo.private
        assert all(
            r.metric_config.startswith("protocol:") and 0 <= r.metric_value <= 100 for r in card.data.eval_results
        )
        for part in (f'model="me/{task}"', "pip install", "## Data", "## Terms", "## Recipe", "## Limits"):
            assert part in card.text
        assert str(tiny_model.parents[1]) not in card.content


@pytest.mark.shipped
def test_the_shipped_parts_go_up_in_public_and_come_back_the_same(loopback, shipped, extractor):
    from keyphrasekit.store.files import fetch, visible_files

    for model in (shipped.tagger.model, extractor.tagger.model):
        for base in model.settings.base_models.values():
            folder = fetch(base["name"], base["revision"])
            files = {name: (folder / name).read_bytes() for name in visible_files(folder)}
            loopback.repos["model", base["name"]] = Repo(False, None, files, pinned=base["revision"])
    assert succeeds(loopback.command("push", "shipped", "us")).count("Pushed") == 5
    assert [repo.private for (_, name), repo in loopback.repos.items() if name.startswith("us/")] == [False] * 5
    loading = f"""import keyphrasekit.pipelines, transformers
models = {{'generation': 'us/keyphrase-generator', 'extraction': 'us/keyphrase-ensemble'}}
result = [p('keyphrase-' + t, model=m)({DOCUMENTS}) for p in (transformers.pipeline, keyphrasekit.pipeline)
          for t, m in models.items()]"""
    assert loopback.result(loading) == [shipped(DOCUMENTS), extractor(DOCUMENTS)] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="runs bash")
def test_a_stranger_can_run_a_pushed_model_by_its_card_alone(loopback, tiny_model, tiny, tmp_path):
    succeeds(loopback.command("push", tiny_model, "me/for-all", "--public"))
    files = loopback.repos["model", "me/for-all"].files
    assert (len(files[WHEEL]) < 2e6, "custom_pipelines" in json.loads(files["config.json"])) == (True, False)
    [lines] = re.findall(r"```sh\n(.*?)```", files["README.md"].decode(), re.S)
    path = os.pathsep.join([str(tmp_path / ".venv-for-all/bin"), sysconfig.get_config_var("BINDIR"), os.defpath])
    environment = loopback.environment(PATH=path, PYTHONPATH="", HF_TOKEN="", PIP_NO_COMPILE="0", PIP_QUIET="1")

    def stranger(script):
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        return succeeds(done).splitlines()[-1]

    text = "We apply neural networks to spam detection."
    assert json.loads(stranger(lines))["keyphrases"] == tiny(text) != []
    assert "has no other" in stranger("keyphrasekit tag --text owls 2>&1 || true")

    # What an Inference Endpoint does with the repository.
    request = {"inputs": [text], "parameters": {"top_k": 1}}
    call = f"import handler, json; print(json.dumps(handler.EndpointHandler('.')({request})))"
    steps = "hf download me/for-all --local-dir repository; cd repository; export HF_MODEL_DIR=$PWD"
    assert json.loads(stranger(f'{steps}; pip install -r requirements.txt; python -c "{call}"')) == tiny(
        [text], top_k=1
    )


def test_a_card_is_fit_for_the_hub_and_a_handler_of_ones_own_stays(loopback, tiny_ensemble, tmp_path):
    repo = loopback.repos["model", "me/served"] = Repo(True, None, {"handler.py": b"# mine"})
    succeeds(loopback.command("push", tiny_ensemble, "me/served"))
    assert (repo.files["handler.py"], WHEEL.encode() in repo.files["requirements.txt"]) == (b"# mine", True)
    shutil.copytree(tiny_ensemble, tmp_path / "copy").joinpath("README.md").write_bytes(repo.files["README.md"])
    (tmp_path / "copy/handler.py").write_text("# yours")
    succeeds(loopback.command("push", tmp_path / "copy", "you/served"))
    assert loopback.repos["model", "you/served"].files["handler.py"] == b"# yours"
    card = loopback.repos["model", "you/served"].files["README.md"].decode()
    assert re.findall(r"keyphrasekit tag --method (\w+) --model (\S+)", card) == [("extract", "you/served")]
    for name in ("generator", "aeke"):
        data = ModelCard.load(ROOT / "models" / name / "README.md").data
        assert (len(data.base_model), data.base_model_relation in ("adapter", "finetune")) == (1, True)
        assert {result.dataset_type for result in data.eval_results} == {"unknown"}


def test_a_data_set_comes_back_whole_and_never_stale(loopback, run, data_folder, tiny_embedder, tmp_path):
    import datasets

    folder = shutil.copytree(data_folder, tmp_path / "set")
    loading = "result = [list(datasets.load_dataset('me/set', 'tpg', streaming=s)['train']) for s in (False, True)]"
    seen = []
    for rebuilt in (False, True):
        if rebuilt:
            other = write_jsonl(tmp_path / "other.jsonl", CORPUS[:20])
            assert run("dataset", "tpg", other, "-o", folder, "--embedder", tiny_embedder, "--overwrite")[0] == 0
            assert run("dataset", "lrft", other, "-o", folder, "--seeds", 3, "--overwrite")[0] == 0
        succeeds(loopback.command("push", folder, "me/set"))
        seen.append(list(datasets.load_dataset(str(folder), "tpg")["train"]))
        assert loopback.result(DATASETS + loading, home=tmp_path / "home") == [seen[-1]] * 2
    repo = loopback.repos["dataset", "me/set"]
    assert not any(str(tmp_path.parent).encode() in content for content in repo.files.values())
    assert (repo.private, len(seen[0]) > len(seen[1])) == (True, True)
    assert {name.split("/")[1] for name in repo.files if name.startswith("lrft/")} == {"lrft-16-seed3"}


@pytest.mark.parametrize("name", ["keyphrase_metrics", "other-name"])
def test_the_metric_loads_where_the_package_cannot_be_imported(loopback, name):
    inputs = {"predictions": [["graphs", "trees"]], "references": [["graph"]], "documents": ["We cut graphs."]}
    succeeds(loopback.command("push", "metric", f"me/{name}"))
    code = "import sys; sys.modules['keyphrasekit'] = None; import evaluate\n"
    assert loopback.result(code + f"result = evaluate.load('me/{name}').compute(**{inputs})") == score(**inputs)


def test_hub_paths_are_converted_with_their_labels(loopback, tmp_path):
    from keyphrasekit.corpora.documents import read_documents

    files = {"data/test_src.txt": b"graph cuts <eos> we cut graphs .\n", "data/test_trg.txt": b"graph;<peos>;flow\n"}
    loopback.repos["dataset", "them/raw"] = Repo(False, None, files)
    arguments = ["dataset", "benchmark", "-o", tmp_path / "out", "--test"]
    assert "no such file" in loopback.command(*arguments, "hf://datasets/them/raw/data/other.txt").stderr
    succeeds(loopback.command(*arguments, "hf://datasets/them/raw/data/*_src.txt"))
    [document] = read_documents((tmp_path / "out").rglob("*.parquet"), labelled=True)
    assert (document.title, document.labels) == ("graph cuts", ["graph", "flow"])


def test_hub_paths_are_read_offline_from_the_cache_but_never_in_part(loopback, tmp_path):
    names = ("a-1", "a-2", "b-1", "b-2")
    files = {f"data/{name}.jsonl": json.dumps({"id": name, "text": "x"}).encode() for name in names}
    loopback.repos["dataset", "them/shards"] = Repo(False, None, files)
    code = """from keyphrasekit.corpora.documents import read_documents
def ids(name):
    try:
        return [document.id for document in read_documents([f"hf://datasets/them/shards/data/{name}"])]
    except ValueError as error:
        return str(error).split()[:2]
result = list(map(ids, %s))"""
    assert loopback.result(code % ["a-*", "b-1.jsonl"], home=tmp_path) == [["a-1", "a-2"], ["b-1"]]
    offline = loopback.result(code % ["a-*", "b-1.jsonl", "b-*"], home=tmp_path, HF_HUB_OFFLINE="1")
    assert offline == [["a-1", "a-2"], ["b-1"], ["cannot", "download"]]


def test_a_model_that_another_library_cached_in_part_is_completed(loopback, tmp_path):
    names = ["config.json", "model.safetensors", "tokenizer.json", "ranker/ranker.json"]
    loopback.repos["model", "them/model"] = Repo(False, None, {name: name.encode() for name in names})
    code = f"""import huggingface_hub
from keyphrasekit.store.files import fetch, visible_files
commit = [huggingface_hub.hf_hub_download("them/model", name) for name in {names[:3]}][0].split("/")[-2]
result = visible_files(fetch("them/model", commit))"""
    assert loopback.result(code, home=tmp_path) == sorted(names)


def test_a_private_repository_says_to_log_in(loopback):
    loopback.repos["model", "me/secret"] = loopback.repos["dataset", "me/secret"] = Repo(True, None)
    code = "from keyphrasekit.store.files import fetch; fetch('me/secret')"
    assert "hf auth login" in loopback.python("-c", code, HF_TOKEN="").stderr.splitlines()[-1]
    assert "hf auth login" in loopback.command("tag", "hf://datasets/me/secret", HF_TOKEN="").stderr


def test_a_space_that_needs_a_paid_plan_is_not_worth_a_retry(loopback):
    message = loopback.command("push", "space", "free/demo").stderr
    assert ("paid plan" in message, "again" in message, message.count("\n")) == (True, False, 1), message


@pytest.mark.parametrize("kind", ["generator", "ensemble"])
def test_examples_from_documents_never_go_up_and_earlier_ones_are_deleted(loopback, tmp_path, kind):
    folder = shutil.copytree(SAMPLES / f"{kind}-v1", tmp_path / "model")
    inside = "" if kind == "generator" else "generators/adapted/"
    (folder / inside).mkdir(parents=True, exist_ok=True)
    (folder / inside / "report.html").write_text("A secret title")
    (folder / inside / "corpus.json").write_text("{}")
    earlier = {f"{inside}report.html": b"A secret title"}
    repo = loopback.repos["model", f"me/adapted-{kind}"] = Repo(True, None, earlier)
    done = loopback.command("push", folder, f"me/adapted-{kind}")
    assert (done.returncode, "history" in done.stderr, "did not write" in done.stderr) == (0, True, False), done.stderr
    assert not any(b"secret title" in content for content in repo.files.values())
    assert ("report.html" in repo.files, f"{inside}corpus.json" in repo.files) == (kind == "ensemble", True)


def test_a_dry_run_lists_only_the_models_own_files(run, tmp_path):
    folder = shutil.copytree(SAMPLES / "generator-v1", tmp_path / "model")
    (folder / "patients.json").write_text("{}")
    (folder / ".env").write_text("")
    status, out, err = run("push", folder, "me/model", "--dry-run")
    assert (status, "me/model, private" in out, "patients.json" in err) == (0, True, True)
    assert {line.split()[1] for line in out.splitlines()[1:]} == {
        *(p.name for p in (SAMPLES / "generator-v1").iterdir()),
        WHEEL,
        "handler.py",
        "requirements.txt",
    }


@pytest.mark.parametrize(
    ("repo", "variables", "message"),
    [
        ("me/a", {"HF_TOKEN": ""}, "no Hugging Face token"),
        ("me/a", {"HF_TOKEN": "hf_wrong"}, "refused the token"),
        ("locked/a", {}, "may not write there"),
        ("me/a", {"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE"),
        ("a", {}, "needs an owner"),
        ("me/a b", {}, "not a Hub id"),
    ],
)
def test_a_failure_is_one_line(loopback, repo, variables, message):
    done = loopback.command("push", SAMPLES / "generator-v1", repo, **variables)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (2, 1, True), done.stderr
    assert ("model", repo) not in loopback.repos


@pytest.mark.parametrize("step", ["create", "commit"])
def test_a_broken_connection_leaves_nothing_half_done_and_a_retry_works(loopback, step):
    arguments, loopback.fault = ("push", SAMPLES / "ensemble-v1", f"me/cut-at-{step}"), f"/{step}"
    done = loopback.command(*arguments)
    assert (done.returncode, done.stderr.count("\n"), "connection failed" in done.stderr) == (2, 1, True), done.stderr
    assert not loopback.repos.get(("model", arguments[2]), Repo(True, None)).files
    loopback.fault = None
    succeeds(loopback.command(*arguments))
    assert "encoders/tiny/model.safetensors" in loopback.repos["model", arguments[2]].files


def test_private_things_never_slip_into_a_public_repository(loopback):
    repo = loopback.repos["model", "me/open"] = Repo(False, None, {"adapter_config.json": b"{}", "notes.md": b"mine"})
    arguments = ["push", SAMPLES / "generator-v1", "me/open"]
    assert "me/open is public" in loopback.command(*arguments).stderr
    assert repo.messages == []
    succeeds(loopback.command(*arguments, "--public"))
    assert ("adapter_config.json" in repo.files, repo.files["notes.md"]) == (False, b"mine")


def test_other_peoples_work_is_neither_replaced_nor_published(loopback, refused, tmp_path):
    repo = loopback.repos["model", "me/bert"] = Repo(True, None, {"model.safetensors": b"theirs"})
    assert "did not push" in loopback.command("push", SAMPLES / "generator-v1", "me/bert").stderr
    assert repo.messages == []
    for name in ("app.py", "requirements.txt"):
        (tmp_path / name).write_text("# another project")
    assert "is not a model" in refused("push", tmp_path, "me/app", "--dry-run")
    assert "module scores.py" in refused("push", "metric", "me/scores", "--dry-run")


def test_recipes_push_checkpoints_and_then_the_model(loopback, recipe_for, ensemble_recipe_for, tmp_path):
    steps = ["stages.lrft.max_steps=4", "stages.lrft.checkpoint_steps=2"]
    runs = [
        recipe_for(tmp_path / "a", *steps, "push_to_hub=me/run-a"),
        ensemble_recipe_for(tmp_path / "b", "push_to_hub=me/run-b", "private=false"),
        recipe_for(tmp_path / "c", "push_to_hub=locked/run"),
    ]
    assert loopback.result(f"from keyphrasekit.cli.main import main\nresult = list(map(main, {runs}))") == [0, 0, 2]
    assert not (tmp_path / "c-checkpoints").exists()
    first, second = (loopback.repos["model", f"me/run-{name}"] for name in "ab")
    assert first.messages[-3:] == ["Checkpoint of lrft at step 2", "Checkpoint of lrft at step 4", "Upload the model"]
    assert (first.private, second.private, second.messages[0]) == (True, False, "Checkpoint of tiny at step 20")
    assert {"checkpoints/lrft/model.safetensors", "model.safetensors"} < set(first.files)
    assert {"checkpoints/tiny/model.safetensors", "diagnosis.safetensors"} < set(second.files)
    for name, content in (first.files | second.files).items():
        assert (name.endswith((".pt", ".bin", ".pkl")), str(tmp_path.parent).encode() in content) == (False, False), (
            name
        )


@pytest.mark.shipped
def test_the_merged_export_runs_on_transformers_alone(loopback, run, refused, shipped, tmp_path):
    from keyphrasekit import pipeline

    assert run("export", "-o", tmp_path / "whole")[0] == 0
    assert "in use" in refused("export", "-o", tmp_path / "whole")
    example = (tmp_path / "whole/README.md").read_text().rpartition("```python")[2].partition("```")[0]
    example = example.replace("FOLDER_OR_ID", str(tmp_path / "whole")).replace("a title", CORPUS[0]["title"])
    blocked = "import sys; sys.modules['keyphrasekit'] = sys.modules['peft'] = None\n"
    assert "neural networks" in succeeds(loopback.python("-c", blocked + example, HF_HUB_OFFLINE="1"))
    assert json.loads((tmp_path / "whole/generation_config.json").read_text())["num_beams"] == 20
    assert pipeline("keyphrase-generation", model=tmp_path / "whole", device="cpu")(DOCUMENTS) == shipped(DOCUMENTS)
