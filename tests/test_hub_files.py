"""Finding models, against a cache on disk and a stand-in for the Hub client."""

import json
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from keyphrasekit.errors import InputError
from keyphrasekit.store.files import fetch

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def cached(tmp_path):
    repo = tmp_path / "models--owner--name"
    (repo / "refs").mkdir(parents=True)
    (repo / "refs/main").write_text(OLD)
    (repo / "snapshots" / OLD).mkdir(parents=True)
    names = ["config.json", "tokenizer.json", "model.safetensors", "ranker/ranker.json"]
    (repo / "trees").mkdir()
    (repo / "trees" / f"{OLD}.json").write_text(
        json.dumps({"format_version": 1, "files": {name: {} for name in names}})
    )
    (repo / "snapshots" / OLD / "ranker").mkdir()
    for name in names:
        (repo / "snapshots" / OLD / name).touch()
    return repo / "snapshots" / OLD


@pytest.fixture
def hub(monkeypatch):
    """A Hub whose main branch is at `sha`, or that cannot be reached while `sha` is None."""
    state = SimpleNamespace(sha=None, calls=0, patterns=None, delay=0)

    class Api:
        def __init__(self, token):
            state.calls += 1

        def model_info(self, name, **options):
            time.sleep(state.delay)
            if state.sha is None:
                raise ConnectionError("no route\nand a second line")
            return state

        def list_repo_tree(self, name, **options):
            self.model_info(name)
            names = ["config.json", "model.safetensors", "pytorch_model.bin", "onnx/config.json"]
            return [SimpleNamespace(path=file, size=0 if file.endswith("json") else 558_000_000) for file in names]

        def snapshot_download(self, name, allow_patterns, **options):
            state.patterns = allow_patterns
            return state.sha

    monkeypatch.setattr("huggingface_hub.HfApi", Api)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    return state


def test_a_pinned_revision_needs_no_network(hub, cached, tmp_path):
    assert fetch("owner/name", OLD, cache_dir=tmp_path) == cached
    assert hub.calls == 0


@pytest.mark.parametrize("sha", [None, OLD])
def test_the_cache_serves_offline_and_while_it_is_current(hub, cached, tmp_path, sha):
    hub.sha = sha
    assert fetch("owner/name", cache_dir=tmp_path) == cached


def test_a_newer_model_is_announced_and_downloaded(hub, cached, tmp_path, capsys):
    hub.sha = NEW
    assert fetch("owner/name", cache_dir=tmp_path).name == NEW
    assert hub.patterns == ["config.json", "model.safetensors"]
    assert "Downloading owner/name (558 MB)" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["model.safetensors", "ranker/ranker.json"])
def test_half_a_download_is_not_taken_for_a_model(hub, cached, tmp_path, name):
    (cached / name).unlink()
    with pytest.raises(InputError, match=r"downloading it failed: no route$"):
        fetch("owner/name", OLD, cache_dir=tmp_path)


def test_another_librarys_copy_serves_offline_unless_the_model_is_ours(hub, cached, tmp_path):
    (cached.parents[1] / "trees" / f"{OLD}.json").unlink()
    assert fetch("owner/name", OLD, cache_dir=tmp_path) == cached
    (cached / "config.json").write_text('{"base_models": {}}')
    with pytest.raises(InputError, match="no route"):
        fetch("owner/name", OLD, cache_dir=tmp_path)


def test_a_pinned_download_serves_offline_without_a_revision(hub, cached, tmp_path):
    (cached.parents[1] / "refs/main").unlink()
    assert fetch("owner/name", cache_dir=tmp_path) == cached
    with pytest.raises(InputError, match="no route"):
        fetch("owner/name", NEW, cache_dir=tmp_path)


def test_a_silent_hub_is_waited_for_once(hub, cached, tmp_path, monkeypatch):
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("keyphrasekit.store.files._PATIENCE", 0.01)
    hub.delay = 0.02
    assert [fetch("owner/name", cache_dir=tmp_path) for _ in range(2)] == [cached, cached]
    assert hub.calls == 1


def test_a_pinned_revision_does_not_import_the_hub_client(cached, tmp_path):
    code = f"from keyphrasekit.store.files import fetch; fetch('owner/name', {OLD!r}, cache_dir={str(tmp_path)!r})\n"
    code += "import sys; print({'huggingface_hub.hf_api', 'huggingface_hub.file_download'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
