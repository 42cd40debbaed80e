"""A run's output folder. Nothing in it is replaced unless the same run wrote it, or the user said to overwrite."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from keyphrasekit.errors import InputError
from keyphrasekit.store.atomic import replacing
from keyphrasekit.store.files import REPORT, visible_files
from keyphrasekit.store.journal import Journal


class ModelKind(NamedTuple):
    """A kind of model: its name, a file that shows it, and the entries that must not outlive it."""

    name: str
    mark: str
    entries: tuple[str, ...]


_WEIGHTS = ("adapter_config.json", "adapter_model.safetensors", "model.safetensors", "generation_config.json")
GENERATOR = ModelKind("a generator", "words.json", (*_WEIGHTS, "corpus.json", "ranker", REPORT))
ENSEMBLE = ModelKind("an ensemble", "diagnosis.safetensors", ("encoders", "generators", "embedder"))


class OutputFolder:
    """The checkpoints keep a hash of each file that the run has exported, which tells its own files from others.

    Args:
        path: The model's folder.
        checkpoints: The run's working folder.
        kind: What the folder is to hold.
        command: Names the list of hashes, since different commands may share their checkpoints.
        overwrite: Whether another run's model may be replaced.
    """

    def __init__(self, path: Path, checkpoints: Path, kind: ModelKind, command: str, overwrite: bool) -> None:
        self.path = path
        self.checkpoints = checkpoints
        self._kind = kind
        self._overwrite = overwrite
        self._exported = Journal(checkpoints / f"exported-{command}.log")

    def check(self, resumes: bool) -> None:
        """Refuse what can be seen before any work. `resumes` says that the checkpoints could have led to a model."""
        path = self.path
        if self.checkpoints.resolve().is_relative_to(path.resolve()):
            raise InputError(f"checkpoints must be outside the output folder {path}, which is meant to be shared")
        for folder in (path, self.checkpoints):
            nearest = next(place for place in (folder.resolve(), *folder.resolve().parents) if place.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise InputError(f"{folder} cannot be written: {nearest} is not a folder that you may write in")
        if all(entry.name.startswith(".") for entry in path.glob("*")):
            return
        if not (path / self._kind.mark).is_file():
            raise InputError(f"{path} holds something other than {self._kind.name}; choose a new folder")
        own = set(self._exported)
        other_weights = own and any(_digest(file) not in own for file in path.glob("*.safetensors"))
        if not self._overwrite and (other_weights or not resumes):
            raise InputError(f"{path} holds a model from another run; pass --overwrite to replace it")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Give a folder to write the model in, which then replaces the output's model."""
        stale = set(self._kind.entries)
        with replacing(self.path, stale) as draft:
            yield draft
            new = {_digest(draft / name) for name in visible_files(draft)}
            own = set(self._exported)
            if _weights(draft) == _weights(self.path):
                stale.discard("ranker")
                self._keep_card(draft, own)
                # Checkpoints that list no export are older than such lists. Equal weights show that it was theirs.
                own = own or {_digest(file) for file in self.path.glob("*") if file.is_file()}
            replaced = stale | {entry.name for entry in draft.iterdir()}
            for name in [] if self._overwrite else visible_files(self.path):
                if name.partition("/")[0] in replaced and _digest(self.path / name) not in own | new:
                    raise InputError(
                        f"{self.path / name} is not as this run wrote it, and would be lost: "
                        "move it, or pass --overwrite. The training is saved, and will not be repeated"
                    )
            with self._exported.appending() as append:
                for digest in sorted(new - own):
                    append(digest)

    def _keep_card(self, draft: Path, own: set[str]) -> None:
        """The weights are unchanged, so a ranker that was added still fits, and so does its card or an edited one."""
        ranker_stays = (self.path / "ranker").is_dir() and not (draft / "ranker").is_dir()
        card = self.path / "README.md"
        edited = card.is_file() and _digest(card) not in own and not self._overwrite
        if card.is_file() and (ranker_stays or edited):
            (draft / card.name).unlink()


def _weights(folder: Path) -> dict[str, str]:
    return {file.name: _digest(file) for file in folder.glob("*.safetensors")}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
