"""The commands of docs/shipped-models.md, with every recipe as it stands, on a small share of the corpora."""

import gzip
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import huggingface_hub.constants
import pytest

import keyphrasekit
from helpers import ABSTRACT, ROOT
from keyphrasekit.store.files import RECIPES
from keyphrasekit.training.recipes import read_recipe

CORPORA = ("acm", "acm_search", "duc", "fields", "general", "kp20k_sample", "kpcrowd", "stackexchange")
CORPORA += ("languages/ru_news", "languages/zh_papers")
_ROWS = 260  # of each file
_WORDS = 45  # of each text


@pytest.fixture
def corpora(shared, tmp_path):
    """The openings of the first documents of every file but the test files."""
    for source in (file for name in CORPORA for file in (shared / "data" / name).glob("*.jsonl*")):
        target = tmp_path / "CORPORA" / source.relative_to(shared / "data")
        target.parent.mkdir(parents=True, exist_ok=True)
        opener = gzip.open if source.suffix == ".gz" else open
        if not source.name.startswith(("test", "queries")):
            with opener(source, "rt", encoding="utf-8") as lines, opener(target, "wt", encoding="utf-8") as copy:
                for row in map(json.loads, itertools.islice(lines, _ROWS)):
                    print(json.dumps(row | {"text": " ".join(row["text"].split()[:_WORDS])}), file=copy)


@pytest.fixture
def tiny_bases(tiny_bart, tiny_embedder, tmp_path, monkeypatch):
    """A Hub cache in which tiny models stand under the names and revisions that the recipes give."""
    generator = read_recipe(ROOT / "training/recipes/cpu.yaml")
    encoder = read_recipe(ROOT / "training/recipes/aeke-cpu.yaml")["encoders"]["minilm"]
    multilingual = read_recipe(ROOT / "training/recipes/multilingual-cpu.yaml")["encoders"]["minilm"]
    for keys, folder in ((generator, tiny_bart), (encoder, tiny_embedder), (multilingual, tiny_embedder)):
        repository = tmp_path / "hub" / f"models--{keys['base_model'].replace('/', '--')}"
        shutil.copytree(folder, repository / "snapshots" / keys["base_revision"])
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


@pytest.mark.skipif(sys.platform == "win32", reason="runs bash")
@pytest.mark.shipped
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_documented_commands_rebuild_every_shipped_model(corpora, tiny_bases, tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    for name in ("datasets_scripts", "training"):
        (tmp_path / name).symlink_to(ROOT / name)
    [commands] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/shipped-models.md").read_text(encoding="utf-8"), re.S)
    # The scripts run in bash. It only lists our own commands, which then run here, and import their libraries once.
    functions = f'keyphrasekit() {{ echo "$@" >> listed; }}; python() {{ {shlex.quote(sys.executable)} "$@"; }}'
    script = f"{functions}; export -f keyphrasekit python\n{commands}"
    subprocess.run(["bash", "-ec", script], env=os.environ | {"SCALE": "0.012"}, check=True, stdout=subprocess.DEVNULL)
    listed = [line.split() for line in (tmp_path / "listed").read_text().splitlines()]
    assert {words[1] for words in listed if words[0] == "train"} == {name for name in RECIPES if "cpu" in name}
    for words in listed:
        status, _, err = run(*words)
        assert status == 0, (words, err[-500:])

    def names(folder):
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    models = [("generate", "ranked", "generator"), ("extract", "ensemble", "aeke"), ("extract", *["multilingual"] * 2)]
    for method, built, shipped in models:
        assert names(tmp_path / "runs" / built) >= names(ROOT / "models" / shipped)
        assert len(keyphrasekit.load(method, tmp_path / "runs" / built)(ABSTRACT, top_k=3)) == 3
    for name in ("descriptive", "thesaurus"):
        files = (tmp_path / f"runs/{name}.json", ROOT / f"models/{name}/weights.json")
        assert len({tuple(json.loads(file.read_bytes())) for file in files}) == 1
