"""A model's folder: opening it lazily, copying it, and replacing it."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch

from keyphrasekit.store.files import fetch, visible_files


class SavedModel:
    """What `transformers.pipeline` needs of a model, for one that is a folder or a Hub id."""

    def __init__(self, name: str | Path, revision: str | None = None, **hub: Any) -> None:
        self._name, self._revision, self.hub = name, revision, hub
        self.device = torch.device("cpu")

    @classmethod
    def from_pretrained(cls, name: str | Path, revision: str | None = None, **options: Any) -> Self:
        """Reads nothing yet, because `transformers.pipeline` hides an error raised here and tries other classes."""
        # For an adapter on the Hub, it passes a revision that it has resolved to the base model's commit.
        revision = getattr(revision, "initial", revision)
        return cls(name, revision, **{key: options[key] for key in ("token", "cache_dir") if options.get(key)})

    @cached_property
    def folder(self) -> Path:
        """Where the files are."""
        return fetch(self._name, self._revision, **self.hub)

    def to(self, device: torch.device) -> Self:
        """Choose where the model will run."""
        self.device = device
        return self

    def save_pretrained(self, folder: str | Path) -> None:
        """Copy the model's files."""
        if Path(folder).resolve() != self.folder.resolve():
            copy_files(self.folder, Path(folder))


def copy_files(source: Path, target: Path, without: Collection[str] = ()) -> None:
    """Copy a folder's files, but not hidden ones, those in `without`, or the links and permissions of a cache."""
    for name in (name for name in visible_files(source) if name.partition("/")[0] not in without):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def folder_digest(folder: Path) -> str:
    """Changes with a model's weights and settings, and not with its card."""
    digest = hashlib.sha256()
    for name in (name for name in visible_files(folder) if name.endswith((".json", ".safetensors"))):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' progress bar for loading weights, and its table of the base's unused ones."""
    from transformers.utils import logging as transformers_logging

    shown, level = transformers_logging.is_progress_bar_enabled(), transformers_logging.get_verbosity()
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(level)
        if shown:
            transformers_logging.enable_progress_bar()
