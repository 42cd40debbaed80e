"""Find a folder: in the package, on disk, in the Hub cache, or by a download that is announced first."""

import glob
import json
import os
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError, first_line

RECIPES = (
    "cpu", "subjects-cpu", "ranker-cpu", "aeke-cpu", "encoder-cpu", "ensemble-cpu", "multilingual-cpu", "paper",
    "aeke-paper",
)  # fmt: skip
LARGE_MODELS = ("models/generator", "models/aeke", "models/multilingual")
# Named one by one, so that what a user keeps beside them in a checkout is never published with them.
BUNDLED = (
    *LARGE_MODELS, "models/descriptive", "models/thesaurus", "metrics/keyphrase_metrics", "spaces",
    *(f"training/recipes/{name}.yaml" for name in RECIPES),
)  # fmt: skip
MANIFEST = ".keyphrasekit.json"  # marks a data set's folder; hidden, so that `datasets` never takes it for data
PLACEHOLDER = "FOLDER_OR_ID"  # in a card. A push writes the repository's name in its place
REPORT = "report.html"
CHECKPOINTS = "checkpoints/"  # where a repository keeps weights in training
_PAGES = ("README.md", REPORT)
_SMALL_FILES = (".json", ".txt", ".model", ".parquet", *_PAGES)
_NOT_NEEDED = ("onnx/", "openvino/", "coreml/", CHECKPOINTS)
_PATIENCE = 2  # seconds to wait for the Hub when there is a cached copy
_RETRY_AFTER = 600  # seconds for which a Hub that kept us waiting is not asked again


def bundled(name: str) -> Path:
    """A file or folder from the repository's top level. A wheel carries those that are needed in `_bundled`."""
    package = Path(__file__).resolve().parents[1]
    return (package / "_bundled" if (package / "_bundled").is_dir() else package.parents[1]) / name


def shipped_model(name: str) -> Path:
    """The folder of one of the `LARGE_MODELS`."""
    if not bundled(name).is_dir():
        raise InputError(
            "this copy of keyphrasekit came with a model on the Hub, and has no other: name it as the model"
        )
    return bundled(name)


def visible_files(folder: Path) -> list[str]:
    """The files at any depth that are not hidden, by their sorted names within the folder."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))


def cache_folder() -> Path:
    """`$KEYPHRASEKIT_CACHE`, or else a folder beside the Hub's cache."""
    from huggingface_hub.constants import HF_HOME

    return Path(os.environ.get("KEYPHRASEKIT_CACHE") or Path(HF_HOME) / "keyphrasekit")


def describe(name: str, revision: str | None = None) -> dict[str, str | None]:
    """How a config names a model: a Hub id with its commit, or a folder's bare name, since its path is private."""
    if Path(name).is_dir():
        return {"name": Path(name).resolve().name, "revision": None}
    return {"name": name, "revision": fetch(name, revision).name}


def fetch(name: str | Path, revision: str | None = None, **hub: Any) -> Path:
    """The local folder of a path or Hub id. A cached copy serves unless the Hub answers that there is a newer one.

    `hub` may hold the Hub client's `token` and `cache_dir`.
    """
    if Path(name).is_dir():
        return Path(name)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", str(name)):
        raise InputError(f"{name}: no such folder, and not a Hub id of the form OWNER/NAME")
    if cached := _cached_snapshot(str(name), revision, hub.get("cache_dir")):
        is_whole = _missing_files(cached) == []
        if is_whole and revision == cached.name:  # a commit never changes, so there is nothing to ask
            return cached
        latest = _latest_commit(str(name), revision, hub.get("token"))
        if latest is None or (is_whole and latest == cached.name):
            return cached
    try:
        return _download(str(name), revision, hub)
    except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
        problem = download_problem(error)
        raise InputError(f"{name} is not a folder here, and downloading it failed: {problem}") from error


def download_problem(error: Exception) -> str:
    """The Hub client's error in one line, with what to do about it."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403) or type(error).__name__ == "RepositoryNotFoundError":
        advice = "if it is private or gated, log in with `hf auth login`, or set HF_TOKEN"
        return f"the Hub has no such repository for you ({status}); check its name, and {advice}"
    return first_line(error)


def _cached_snapshot(name: str, revision: str | None, cache_dir: str | Path | None) -> Path | None:
    """The cached copy that can run. Where no revision is asked for, any commit will do, and the newest is best."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(cache_dir or HF_HUB_CACHE).expanduser() / f"models--{name.replace('/', '--')}"
    reference = repository / "refs" / (revision or "main")
    commit = reference.read_text().strip() if reference.is_file() else revision or "main"
    snapshots = [repository / "snapshots" / commit]
    if revision in (None, "main"):
        snapshots += sorted(repository.glob("snapshots/*"), key=os.path.getmtime, reverse=True)
    return next(filter(_can_run, snapshots), None)


def _missing_files(snapshot: Path) -> list[str] | None:
    """By the commit's list of files, which `snapshot_download` caches. None where there is no such list."""
    try:
        listing = json.loads((snapshot.parents[1] / "trees" / f"{snapshot.name}.json").read_bytes())
        return [file for file in _needed_files(listing["files"]) if not (snapshot / file).is_file()]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _can_run(snapshot: Path) -> bool:
    """Another library may have cached only some files. That can serve offline, but never for a model of ours."""
    if (missing := _missing_files(snapshot)) is not None:
        return snapshot.is_dir() and set(missing) <= set(_PAGES)
    config = snapshot / "config.json"
    if not config.is_file() or b'"base_models"' in config.read_bytes():
        return False
    weights = ("*.safetensors", "pytorch_model*.bin")
    tokenizer = ("tokenizer.json", "vocab.*", "*.model")
    return all(any(any(snapshot.glob(pattern)) for pattern in group) for group in (weights, tokenizer))


def _needed_files(names: Iterable[str]) -> list[str]:
    files = [file for file in names if not file.startswith(_NOT_NEEDED)]
    weights = [file for file in files if file.endswith(".safetensors")]
    weights = weights or [file for file in files if Path(file).match("pytorch_model*.bin")]
    return [file for file in files if file.endswith(_SMALL_FILES)] + weights


def _latest_commit(name: str, revision: str | None, token: str | None) -> str | None:
    """None when the Hub does not say. A network that drops requests costs one wait, and not one in every run."""
    from huggingface_hub.constants import HF_HUB_OFFLINE

    note = cache_folder() / "hub-unreachable"
    if HF_HUB_OFFLINE or (note.is_file() and 0 <= time.time() - note.stat().st_mtime < _RETRY_AFTER):
        return None
    from huggingface_hub import HfApi

    started = time.monotonic()
    try:
        return HfApi(token=token).model_info(name, revision=revision, timeout=_PATIENCE).sha
    except Exception:  # offline, in any of its forms
        if time.monotonic() - started >= _PATIENCE:
            with suppress(OSError):
                note.parent.mkdir(parents=True, exist_ok=True)
                note.touch()
        return None


def _download(name: str, revision: str | None, hub: dict[str, Any]) -> Path:
    from huggingface_hub import HfApi

    api = HfApi(token=hub.get("token"))
    entries = api.list_repo_tree(name, revision=revision, recursive=True)
    sizes = {entry.path: getattr(entry, "size", 0) for entry in entries}
    files = _needed_files(sizes)
    size = sum(sizes[file] for file in files)
    print(f"Downloading {name} ({size / 1e6:,.0f} MB). Later runs work offline.", file=sys.stderr)
    patterns = list(map(glob.escape, files))
    return Path(api.snapshot_download(name, revision=revision, cache_dir=hub.get("cache_dir"), allow_patterns=patterns))
