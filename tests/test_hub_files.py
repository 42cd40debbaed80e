"""Finding models, against a cache on disk and a stand-in for the Hub client."""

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
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (repo / "snapshots" / OLD / name).touch()
    return repo / "snapshots" / OLD


@pytest.fixture
def hub(monkeypatch):
    """A Hub whose main branch is at `sha`, or that cannot be reached while `sha` is None."""
    state = SimpleNamespace(sha=None, calls=0, patterns=None)

    class Api:
        def __init__(self, token):
            state.calls += 1

        def model_info(self, name, **options):
            if state.sha is None:
                raise ConnectionError("no route\nand a second line")
            return state

        def list_repo_files(self, name, **options):
            self.model_info(name)
            return ["config.json", "model.safetensors", "pytorch_model.bin", "onnx/config.json"]

        def hf_hub_download(self, name, file, dry_run, **options):
            return SimpleNamespace(file_size=558_000_000)

        def snapshot_download(self, name, allow_patterns, **options):
            state.patterns = allow_patterns
            return state.sha

    monkeypatch.setattr("huggingface_hub.HfApi", Api)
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


def test_half_a_download_is_not_taken_for_a_model(hub, cached, tmp_path):
    (cached / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"downloading it failed: no route$"):
        fetch("owner/name", OLD, cache_dir=tmp_path)
