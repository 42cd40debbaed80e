"""Files that are named by `hf://` paths, brought to the Hub's cache."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from keyphrasekit.corpora.readers.layouts import partner_names
from keyphrasekit.errors import InputError
from keyphrasekit.store.files import download_problem

_PATH = re.compile(
    r"(?P<root>hf://(?:(?P<type>dataset|space|model)s/)?(?P<id>[^/@]+/[^/@]+)"
    r"(?:@(?P<revision>refs/(?:convert|pr)/[^/]+|[^/]+))?)/?(?P<file>.*?)/?"
)
_DATA = re.compile(r".*\.(?:parquet|jsonl|csv|tsv)(?:\.gz)?")
_SHARD = re.compile(r"[-_]?\d+(?:-of-\d+[-\w]*)?(?=\.)")


def local_paths(sources: Iterable[str]) -> list[str]:
    """The sources, with each `hf://datasets/OWNER/NAME[@REVISION]/FILE` downloaded. Offline, the cache serves.

    `FILE` may hold `*`. Without it, the data set must have one folder of data files and one split.
    """
    return [path for source in sources for path in (_download(source) if source.startswith("hf://") else [source])]


def _download(source: str) -> list[str]:
    from fsspec.utils import glob_translate  # type: ignore[import-untyped]
    from huggingface_hub import snapshot_download

    missing = InputError(f"{source}: no such file on the Hub; write hf://datasets/OWNER/NAME/FILE")
    if not (path := _PATH.fullmatch(source)):
        raise missing
    repository: dict[str, Any] = {"repo_id": path["id"], "repo_type": path["type"]}
    repository["revision"] = unquote(path["revision"] or "main")
    try:
        listed, offline = _list_files(repository, path["file"])
        pattern = re.compile(glob_translate(path["file"]))
        names = [name for name in listed if name == path["file"] or pattern.match(name)] or _data_files(path, listed)
        if not names:
            raise missing
        labels = [other for name in names for other in partner_names(name) if other in listed]
        patterns = list(map(glob.escape, names + labels))
        folder = snapshot_download(**repository, allow_patterns=patterns, local_files_only=offline)
    except InputError:
        raise
    except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
        raise InputError(f"cannot download {source}: {download_problem(error)}") from error
    return [str(Path(folder) / name) for name in names]


def _list_files(repository: dict[str, Any], file: str) -> tuple[list[str], bool]:
    """The repository's files, and whether only the cache could say. Part of a split is never taken for all of it."""
    from huggingface_hub import get_cached_repo_tree, list_repo_files, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        return sorted(list_repo_files(**repository)), False
    except Exception as error:
        try:
            return sorted(entry.path for entry in get_cached_repo_tree(**repository)), True
        except CachedRepoTreeNotFoundError:
            if isinstance(try_to_load_from_cache(filename=file, **repository), str):
                return [file], True
            raise error from None


def _data_files(path: re.Match[str], names: Iterable[str]) -> list[str]:
    prefix = f"{path['file']}/".lstrip("/")
    files = [name for name in names if name.startswith(prefix) and _DATA.fullmatch(name)]
    parts = (f"{path['root']}/{name}".rpartition("/") for name in files)
    splits = sorted({f"{folder}/{_SHARD.sub('*', name)}" for folder, _, name in parts})
    if len(splits) > 1:
        raise InputError(f"{path[0]} has several splits or configs; name one: {', '.join(splits[:8])}")
    return files
