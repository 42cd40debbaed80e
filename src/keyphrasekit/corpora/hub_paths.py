"""Files that are named by `hf://` paths, brought to the Hub's cache."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from keyphrasekit.corpora.readers.layouts import partner_names
from keyphrasekit.errors import InputError, first_line

_DATA = re.compile(r".*\.(?:parquet|jsonl|csv|tsv)(?:\.gz)?")
_SHARD = re.compile(r"[-_]?\d+(?:-of-\d+[-\w]*)?(?=\.)")


def local_paths(sources: Iterable[str]) -> list[str]:
    """The sources, with each `hf://datasets/OWNER/NAME[@REVISION]/FILE` downloaded.

    `FILE` may hold `*`. Without it, the data set must have one folder of data files and one split.
    """
    return [path for source in sources for path in (_download(source) if source.startswith("hf://") else [source])]


def _download(source: str) -> list[str]:
    from huggingface_hub import HfFileSystem, hf_hub_download

    hub = HfFileSystem(skip_instance_cache=True)

    def download(name: str) -> str:
        where: Any = hub.resolve_path(name)
        return str(
            hf_hub_download(where.repo_id, where.path_in_repo, repo_type=where.repo_type, revision=where.revision)
        )

    try:
        names = [name for name in sorted(hub.glob(source)) if hub.isfile(name)] or _data_files(source, hub.find(source))
        for labels in (other for name in names for other in partner_names(name) if hub.isfile(other)):
            download(labels)
        paths = list(map(download, names))
    except InputError:
        raise
    except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
        raise InputError(f"cannot download {source}: {first_line(error)}") from error
    if not paths:
        raise InputError(f"{source}: no such file on the Hub; write hf://datasets/OWNER/NAME/FILE")
    return paths


def _data_files(source: str, names: Iterable[str]) -> list[str]:
    files = sorted(filter(_DATA.fullmatch, names))
    patterns = sorted(
        {f"hf://{folder}/{_SHARD.sub('*', name)}" for folder, _, name in (f.rpartition("/") for f in files)}
    )
    if len(patterns) > 1:
        raise InputError(f"{source} has several splits or configs; name one: {', '.join(patterns[:8])}")
    return files
