"""Run the builders, and write a folder that `load_dataset` opens: Parquet files and a card that lists them."""

import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet

from keyphrasekit.errors import InputError, check_count
from keyphrasekit.generation.benchmark_rows import benchmark_rows
from keyphrasekit.generation.builders import LRFTBuilder, TPGBuilder
from keyphrasekit.generation.dataset_card import dataset_card
from keyphrasekit.sources.beams.forms import SEP
from keyphrasekit.store.atomic import replacing, write_text
from keyphrasekit.store.files import MANIFEST, visible_files
from keyphrasekit.text.document import Document
from keyphrasekit.text.identity import fingerprints

FORMAT_VERSION = 1
DataFiles = str | Sequence[str] | Mapping[str, Any]


def write_tpg(
    data_files: DataFiles, folder: str | Path, overwrite: bool = False, progress: Path | None = None, **settings: Any
) -> dict[str, Any]:
    """Write the `tpg` config, and return its entry in the folder's manifest. A stopped run leaves its `progress`."""
    with _writing(Path(folder), "tpg", overwrite) as writer:
        builder = TPGBuilder(cache_dir=writer.cache, data_files=data_files, **settings)
        builder.progress = progress
        writer.add_built(["tpg"], builder)
        writer.describe(builder, ("form", "tagger", "embedder", "min_absent", "subphrases", "objective", "seed"))
    return writer.entry


def write_lrft(
    data_files: DataFiles,
    folder: str | Path,
    overwrite: bool = False,
    sizes: Sequence[int] = (5000, 20000),
    seeds: Sequence[int] = (1, 2, 3),
    **settings: Any,
) -> dict[str, Any]:
    """Write a config for each size and seed that gives other documents. A size shrinks to what the corpus holds."""
    for size in sizes:
        check_count("a size", size)
    with _writing(Path(folder), "lrft", overwrite) as writer:
        whole = LRFTBuilder(cache_dir=writer.cache, data_files=data_files, **settings)
        samples: dict[frozenset[object], str] = {}
        for size in dict.fromkeys(min(size, whole.available) for size in sizes):
            for seed in dict.fromkeys(seeds):
                name = f"lrft-{f'{size // 1000}k' if size % 1000 == 0 else size}-seed{seed}"
                builder = LRFTBuilder(cache_dir=writer.cache, data_files=data_files, size=size, seed=seed, **settings)
                first = samples.setdefault(frozenset(document.id for document in builder.documents["train"]), name)
                if first == name:
                    writer.add_built([name] if writer.entry["configs"] else ["lrft", name], builder)
                else:
                    writer.entry.setdefault("same_as", {})[name] = first
        writer.describe(whole, ("form", "tagger", "order", "masked_copies", "absent_share"))
    return writer.entry


def write_benchmark(
    files: Mapping[str, Sequence[str]], folder: str | Path, overwrite: bool = False, **reading: Any
) -> dict[str, Any]:
    """Write the `documents` config, with a split for each key of `files`."""
    with _writing(Path(folder), "documents", overwrite) as writer:
        splits = {split: benchmark_rows(names, **reading) for split, names in files.items()}
        writer.add(["documents"], splits)
        writer.entry["statistics"] = {
            split: {kind: sum(map(len, rows[kind][:])) / len(rows) for kind in ("present", "absent")}
            for split, rows in splits.items()
        }
    return writer.entry


def row_fingerprints(rows: datasets.Dataset, entry: Mapping[str, Any]) -> list[frozenset[str]]:
    """The hashes of each row's document: from the set's entry in the manifest, or else from the row's own source."""
    known = entry.get("fingerprints", {})
    ids = rows["id"][:] if "id" in rows.column_names else [None] * len(rows)
    fields = (source.rpartition(f" {SEP} ") for source in rows["source"][:])
    written = fingerprints([Document(text, title) for title, _, text in fields])
    stored = (known.get(str(name).removesuffix("#masked"), "").split() for name in ids)
    return [frozenset(hashes) or own for hashes, own in zip(stored, written, strict=True)]


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a data set folder says of itself: `sets` maps each kind to its settings, configs and statistics."""
    if not (folder / MANIFEST).is_file():
        return {"format_version": FORMAT_VERSION, "sets": {}}
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    except ValueError:
        raise InputError(f"{folder / MANIFEST} is damaged: build the data set again in a new folder") from None
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer keyphrasekit: upgrade to use it")
    return manifest


def check_free(folder: Path, kind: str, overwrite: bool) -> None:
    """Refuse a folder in which something would be lost."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    manifest = read_manifest(folder)
    sets = manifest["sets"]
    if not sets and any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} holds other files; give a new or empty folder")
    ours = {name for config in sets.get(kind, {}).get("configs", {}).values() for name in config["files"].values()}
    for name in visible_files(folder / kind):
        if f"{kind}/{name}" not in ours:
            raise InputError(f"{folder / kind / name} is no part of the data set, and would be lost; move it")
    if kind in sets and not overwrite:
        raise InputError(f"{folder} holds a {kind} data set already; pass --overwrite to replace it")
    card = folder / "README.md"
    if card.is_file() and not overwrite and manifest.get("card") not in (None, _digest([card])):
        raise InputError(f"{card} was edited, and would be lost: move it, or pass --overwrite")


class _Writer:
    """Writes one kind of data into a draft folder, and fills its entry in the manifest."""

    def __init__(self, draft: Path, kind: str, cache: str, entry: dict[str, Any]) -> None:
        self._draft = draft
        self._kind = kind
        self.cache = cache
        self.entry = entry

    def add(self, names: Sequence[str], splits: Mapping[str, datasets.Dataset]) -> None:
        """Write one config, to be listed under each of `names`."""
        files = {split: f"{self._kind}/{names[-1]}/{split}.parquet" for split in splits}
        (self._draft / self._kind / names[-1]).mkdir(parents=True, exist_ok=True)
        for split, rows in splits.items():
            rows.to_parquet(self._draft / files[split])
        sizes = {split: len(rows) for split, rows in splits.items()}
        config = {"files": files, "rows": sizes, "sha256": _digest([self._draft / name for name in files.values()])}
        self.entry["configs"] |= dict.fromkeys(names, config)

    def add_built(self, names: Sequence[str], builder: TPGBuilder | LRFTBuilder) -> None:
        """Run a builder, and write its config with the hashes of its documents."""
        builder.download_and_prepare()
        self.add(names, builder.as_dataset())
        documents = [document for split in builder.documents.values() for document in split]
        for document, hashes in zip(documents, fingerprints(documents), strict=True):
            self.entry.setdefault("fingerprints", {})[document.id] = " ".join(sorted(hashes))

    def describe(self, builder: TPGBuilder | LRFTBuilder, names: Sequence[str]) -> None:
        """Record those settings of the builder, and its statistics."""
        settings = {name: getattr(builder.config, name) for name in names}
        if "embedder" in settings and ((path := Path(settings["embedder"])).is_absolute() or path.is_dir()):
            settings["embedder"] = path.resolve().name
        self.entry |= {"settings": settings, "statistics": builder.statistics}


@contextmanager
def _writing(folder: Path, kind: str, overwrite: bool) -> Iterator[_Writer]:
    """The data, the manifest and the card move into the folder only when all are whole."""
    check_free(folder, kind, overwrite)
    manifest = read_manifest(folder)
    sets = manifest["sets"]
    sets[kind] = {"settings": {}, "configs": {}}
    with replacing(folder, marker="README.md") as draft, tempfile.TemporaryDirectory(dir=draft.parent) as cache:
        yield _Writer(draft, kind, cache, sets[kind])
        if kind != "documents" and "tpg" in sets and "lrft" in sets:
            _reserve_validation(folder, draft, cache, sets)
        write_text(draft / "README.md", dataset_card(sets))
        manifest["card"] = _digest([draft / "README.md"])
        write_text(draft / MANIFEST, json.dumps(manifest, indent=1))


def _reserve_validation(folder: Path, draft: Path, cache: str, sets: Mapping[str, Any]) -> None:
    """Move TPG's training rows for LRFT's validation documents to TPG's own validation split."""

    def load(kind: str, split: str) -> datasets.Dataset:
        name = sets[kind]["configs"][kind]["files"][split]
        return datasets.Dataset(pyarrow.parquet.read_table((draft if (draft / kind).is_dir() else folder) / name))

    reserved = frozenset().union(*row_fingerprints(load("lrft", "validation"), sets["lrft"]))
    train = load("tpg", "train")
    leaks = [not reserved.isdisjoint(hashes) for hashes in row_fingerprints(train, sets["tpg"])]
    if all(leaks):
        raise InputError(f"{folder}: all of TPG's training documents are validation documents of LRFT")
    if any(leaks):
        check_free(folder, "tpg", overwrite=True)
        moved = train.select([n for n, leak in enumerate(leaks) if leak])
        splits = {
            "train": train.select([n for n, leak in enumerate(leaks) if not leak]),
            "validation": datasets.concatenate_datasets([load("tpg", "validation"), moved]),
        }
        _Writer(draft, "tpg", cache, sets["tpg"]).add(["tpg"], splits)


def _digest(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
