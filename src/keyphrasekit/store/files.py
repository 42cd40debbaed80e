"""Find a folder: in the package, on disk, in the Hub cache, or by a download that is announced first."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError, first_line

# Named one by one, so that what a user keeps beside them in a checkout is never published with them.
BUNDLED = (
    "models/generator", "models/aeke", "metrics/keyphrase_metrics", "spaces",
    *(f"training/recipes/{name}.yaml" for name in ("cpu", "paper", "aeke-cpu", "aeke-paper", "ranker-cpu")),
)  # fmt: skip
MANIFEST = ".keyphrasekit.json"  # marks a data set's folder; hidden, so that `datasets` never takes it for data
CHECKPOINTS = "checkpoints/"  # where a repository keeps weights in training
_SMALL_FILES = (".json", ".txt", ".model", "README.md", "report.html")
_NOT_NEEDED = ("onnx/", "openvino/", "coreml/", CHECKPOINTS)


def bundled(name: str) -> Path:
    """A file or folder from the repository's top level. A wheel carries those that are needed in `_bundled`."""
    package = Path(__file__).resolve().parents[1]
    return (package / "_bundled" if (package / "_bundled").is_dir() else package.parents[1]) / name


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
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(str(name), "config.json", hub.get("cache_dir"), revision)
    except HFValidationError:
        raise InputError(f"{name}: no such folder, and not a Hub id of the form OWNER/NAME") from None
    cached = Path(config).parent if isinstance(config, str) else None
    if cached and _is_whole(cached) and not _is_outdated(cached, str(name), revision, hub):
        return cached
    try:
        return _download(str(name), revision, hub)
    except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
        raise InputError(f"{name} is not a folder here, and downloading it failed: {first_line(error)}") from error


def _is_whole(folder: Path) -> bool:
    """Another program may have cached only a model's weights, or only its tokenizer."""
    weights = ("*.safetensors", "pytorch_model*.bin")
    tokenizer = ("tokenizer.json", "vocab.*", "*.model")
    return all(any(any(folder.rglob(pattern)) for pattern in group) for group in (weights, tokenizer))


def _is_outdated(cached: Path, name: str, revision: str | None, hub: dict[str, Any]) -> bool:
    from huggingface_hub import HfApi

    if revision == cached.name:  # a commit never changes, so there is nothing to ask
        return False
    try:
        return HfApi(token=hub.get("token")).model_info(name, revision=revision, timeout=5).sha != cached.name
    except Exception:  # offline, in any of its forms
        return False


def _download(name: str, revision: str | None, hub: dict[str, Any]) -> Path:
    from huggingface_hub import HfApi

    api = HfApi(token=hub.get("token"))
    files = [file for file in api.list_repo_files(name, revision=revision) if not file.startswith(_NOT_NEEDED)]
    small = [file for file in files if file.endswith(_SMALL_FILES)]
    weights = [file for file in files if file.endswith(".safetensors")]
    weights = weights or [file for file in files if Path(file).match("pytorch_model*.bin")]
    where: dict[str, Any] = {"revision": revision, "cache_dir": hub.get("cache_dir")}
    size = sum(api.hf_hub_download(name, file, dry_run=True, **where).file_size or 0 for file in weights)
    print(f"Downloading {name} ({size / 1e6:,.0f} MB). Later runs work offline.", file=sys.stderr)
    # The config comes last, so that it marks the folder as whole. Another program may have cached it, though.
    for part in (small, weights):
        api.snapshot_download(name, allow_patterns=[file for file in part if file != "config.json"], **where)
    return Path(api.snapshot_download(name, allow_patterns=small + weights, **where))
