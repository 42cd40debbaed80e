"""A model's folder: its files, their digest, and a copy of them."""

import hashlib
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from keyphrasekit.errors import InputError
from keyphrasekit.store.atomic import replacing
from keyphrasekit.store.files import REPORT, visible_files

VOCABULARY_FILE = "vocabulary.json"
INDEXER_PARTS = (
    VOCABULARY_FILE,
    "habits.safetensors",
    "labels.safetensors",
    "network.safetensors",
    "bank.json",
    "bank.safetensors",
)
# One of these that is left from an earlier model would be taken for a part of the new one.
MODEL_PARTS = (
    "adapter_config.json", "adapter_model.safetensors", "model.safetensors", "generation_config.json", "corpus.json",
    "ranker", "encoders", "generators", "lexical", "stacker", "embedder", "light.safetensors", REPORT,
    *INDEXER_PARTS,
)  # fmt: skip


def is_indexer(folder: Path) -> bool:
    """Whether a folder holds a model that was trained on a vocabulary."""
    return (folder / VOCABULARY_FILE).is_file() and (folder / "habits.safetensors").is_file()


def method_of(folder: Path) -> str:
    """The method that runs the model in a folder."""
    return "extract" if (folder / "topics.json").is_file() else "generate"


def span_folder(ranker: Path) -> Path:
    """A ranker's span model. The shipped generator has no copy of its own: it uses the ensemble's, beside it."""
    shared = ranker.resolve().parents[1] / "aeke/encoders/minilm"
    is_shipped = ranker.resolve().parent.name == "generator" and shared.is_dir()
    return shared if is_shipped and not (ranker / "spans").exists() else ranker / "spans"


def model_files(folder: Path) -> dict[str, Path]:
    """A folder's visible files by their names, with any that it shares, so that a copy is complete in itself.

    A report of `adapt` may quote documents, so the only report among them is an ensemble's own.
    """
    files = {name: folder / name for name in visible_files(folder) if Path(name).name != REPORT}
    if (folder / REPORT).is_file() and (folder / "topics.json").is_file() and not (folder / "words.json").exists():
        files[REPORT] = folder / REPORT
    if (folder / "ranker").is_dir():
        spans = span_folder(folder / "ranker")
        files |= {f"ranker/spans/{name}": spans / name for name in visible_files(spans)}
    return dict(sorted(files.items()))


def copy_files(source: Path, target: Path, without: Collection[str] = ()) -> None:
    """Copy a model's files, but not those in `without`, or the links and permissions of a cache."""
    for name, path in model_files(source).items():
        if name.partition("/")[0] not in without:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / name)


def copy_model(source: Path, target: Path) -> None:
    """Put a copy of a model in a folder, in place of any model there. Other files stay."""
    if target.resolve() == source.resolve():
        return
    if not any((target / mark).is_file() for mark in ("words.json", "topics.json", "habits.safetensors")):
        names = {*MODEL_PARTS, *(name.partition("/")[0] for name in model_files(source))}
        if lost := sorted(name for name in names if (target / name).exists()):
            raise InputError(
                f"{target / lost[0]} is no part of a model of ours, and would be lost; choose a new folder"
            )
    with replacing(target, stale=MODEL_PARTS) as draft:
        copy_files(source, draft)


def folder_digest(folder: Path) -> str:
    """Changes with a model's weights and settings, and not with its card."""
    return files_digest(path for name, path in model_files(folder).items() if name.endswith((".json", ".safetensors")))


def files_digest(files: Iterable[Path], salt: str = "") -> str:
    """Changes whenever one of the files does, or the salt."""
    digest = hashlib.sha256(salt.encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
