"""Run the builders, and write a folder that `load_dataset` opens: Parquet files and a card that lists them."""

from __future__ import annotations

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from keyphrasekit.errors import InputError, check_count
from keyphrasekit.generation.benchmark_rows import benchmark_rows
from keyphrasekit.generation.builders import LRFTBuilder, TPGBuilder
from keyphrasekit.generation.dataset_card import dataset_card
from keyphrasekit.store.files import MANIFEST, visible_files

FORMAT_VERSION = 1
DataFiles = str | Sequence[str] | Mapping[str, Any]


def write_tpg(data_files: DataFiles, folder: str | Path, overwrite: bool = False, **settings: Any) -> dict[str, Any]:
    """Write the `tpg` config, and return its entry in the folder's manifest."""
    with _Writer(Path(folder), "tpg", overwrite) as writer:
        builder = TPGBuilder(cache_dir=writer.cache, data_files=data_files, **settings)
        writer.add(["tpg"], _built(builder))
        return writer.finish(
            **_record(builder, ("form", "tagger", "embedder", "min_absent", "subphrases", "objective", "seed"))
        )


def write_lrft(
    data_files: DataFiles,
    folder: str | Path,
    overwrite: bool = False,
    sizes: Sequence[int] = (5000, 20000),
    seeds: Sequence[int] = (1, 2, 3),
    **settings: Any,
) -> dict[str, Any]:
    """Write one config for each size and seed. A size that the corpus cannot fill shrinks to what is there."""
    for size in sizes:
        check_count("a size", size)
    with _Writer(Path(folder), "lrft", overwrite) as writer:
        whole = LRFTBuilder(cache_dir=writer.cache, data_files=data_files, **settings)
        for size in dict.fromkeys(min(size, whole.available) for size in sizes):
            for seed in dict.fromkeys(seeds):
                name = f"lrft-{f'{size // 1000}k' if size % 1000 == 0 else size}-seed{seed}"
                builder = LRFTBuilder(cache_dir=writer.cache, data_files=data_files, size=size, seed=seed, **settings)
                writer.add([name] if writer.configs else ["lrft", name], _built(builder))
        return writer.finish(**_record(whole, ("form", "tagger", "order", "masked_copies")))


def write_benchmark(
    files: Mapping[str, Sequence[str]], folder: str | Path, overwrite: bool = False, **reading: Any
) -> dict[str, Any]:
    """Write the `documents` config, with a split for each key of `files`."""
    with _Writer(Path(folder), "documents", overwrite) as writer:
        splits = {split: benchmark_rows(names, **reading) for split, names in files.items()}
        writer.add(["documents"], splits)
        means = {
            split: {kind: sum(map(len, rows[kind][:])) / len(rows) for kind in ("present", "absent")}
            for split, rows in splits.items()
        }
        return writer.finish(settings={}, statistics=means)


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a data set folder says of itself: `sets` maps each kind to its settings, configs and statistics."""
    if not (folder / MANIFEST).is_file():
        return {"format_version": FORMAT_VERSION, "sets": {}}
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer keyphrasekit: upgrade to use it")
    return manifest


def check_free(folder: Path, kind: str, overwrite: bool) -> None:
    """Refuse a folder in which something would be lost."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    sets = read_manifest(folder)["sets"]
    if not sets and any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} holds other files; give a new or empty folder")
    ours = {name for config in sets.get(kind, {}).get("configs", {}).values() for name in config["files"].values()}
    for name in visible_files(folder / kind):
        if f"{kind}/{name}" not in ours:
            raise InputError(f"{folder / kind / name} is no part of the data set, and would be lost; move it")
    if kind in sets and not overwrite:
        raise InputError(f"{folder} holds a {kind} data set already; pass --overwrite to replace it")


def _built(builder: TPGBuilder | LRFTBuilder) -> Any:
    builder.download_and_prepare()
    return builder.as_dataset()


def _record(builder: TPGBuilder | LRFTBuilder, names: Sequence[str]) -> dict[str, Any]:
    settings = {name: getattr(builder.config, name) for name in names}
    if Path(settings.get("embedder", "")).is_absolute():
        settings["embedder"] = Path(settings["embedder"]).name
    return {"settings": settings, "statistics": builder.statistics}


class _Writer:
    """Builds one kind of data in a scratch folder, and moves it in only when it is whole."""

    def __init__(self, folder: Path, kind: str, overwrite: bool) -> None:
        check_free(folder, kind, overwrite)
        self._folder, self._kind, self._manifest = folder, kind, read_manifest(folder)
        self.configs: dict[str, Any] = {}

    def __enter__(self) -> _Writer:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._scratch = Path(tempfile.mkdtemp(prefix=".building-", dir=self._folder))
        self.cache = str(self._scratch / "cache")
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def add(self, names: Sequence[str], splits: Mapping[str, Any]) -> None:
        """Write one config, to be listed under each of `names`."""
        files, rows, digest = {}, {}, hashlib.sha256()
        for split, data in splits.items():
            files[split], rows[split] = f"{self._kind}/{names[-1]}/{split}.parquet", len(data)
            path = self._scratch / files[split]
            path.parent.mkdir(parents=True, exist_ok=True)
            data.to_parquet(path)
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        config = {"files": files, "rows": rows, "sha256": digest.hexdigest()}
        self.configs |= dict.fromkeys(names, config)

    def finish(self, settings: Mapping[str, Any], statistics: Mapping[str, Any]) -> dict[str, Any]:
        """Move the files in, and write the manifest and the card."""
        entry = {"settings": settings, "statistics": statistics, "configs": self.configs}
        self._manifest["sets"][self._kind] = entry
        (self._scratch / MANIFEST).write_text(json.dumps(self._manifest, indent=1), encoding="utf-8")
        (self._scratch / "README.md").write_text(dataset_card(self._manifest["sets"]), encoding="utf-8")
        shutil.rmtree(self._folder / self._kind, ignore_errors=True)
        for name in (MANIFEST, self._kind, "README.md"):
            (self._scratch / name).replace(self._folder / name)
        return entry
