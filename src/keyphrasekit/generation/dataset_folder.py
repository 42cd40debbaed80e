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
from keyphrasekit.generation.builders import LRFTBuilder, TPGBuilder
from keyphrasekit.generation.dataset_card import dataset_card

MANIFEST = ".keyphrasekit.json"  # hidden, so that `datasets` never takes it for data
FORMAT_VERSION = 1
DataFiles = str | Sequence[str] | Mapping[str, Any]


def write_tpg(data_files: DataFiles, folder: str | Path, overwrite: bool = False, **settings: Any) -> dict[str, Any]:
    """Write the `tpg` config, and return its entry in the folder's manifest."""
    with _Writer(Path(folder), "tpg", overwrite) as writer:
        builder = TPGBuilder(cache_dir=writer.cache, data_files=data_files, **settings)
        writer.add(["tpg"], builder)
        return writer.finish(builder, ("form", "tagger", "embedder", "min_absent", "subphrases", "seed"))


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
                writer.add([name] if writer.configs else ["lrft", name], builder)
        return writer.finish(whole, ("form", "tagger", "order", "masked_copies"))


def read_manifest(folder: Path) -> dict[str, Any]:
    """What a data set folder says of itself: `sets` maps `tpg` and `lrft` to their settings, configs and statistics."""
    if not (folder / MANIFEST).is_file():
        return {"format_version": FORMAT_VERSION, "sets": {}}
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer keyphrasekit: upgrade to use it")
    return manifest


class _Writer:
    """Builds one kind of data in a scratch folder, and moves it in only when it is whole."""

    def __init__(self, folder: Path, kind: str, overwrite: bool) -> None:
        self._folder, self._kind = folder, kind
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file; give a folder")
        self._manifest = read_manifest(folder)
        if not self._manifest["sets"] and any(not path.name.startswith(".") for path in folder.glob("*")):
            raise InputError(f"{folder} holds other files; give a new or empty folder")
        if kind in self._manifest["sets"] and not overwrite:
            raise InputError(f"{folder} holds a {kind} data set already; pass --overwrite to replace it")
        self.configs: dict[str, Any] = {}

    def __enter__(self) -> _Writer:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._scratch = Path(tempfile.mkdtemp(prefix=".building-", dir=self._folder))
        self.cache = str(self._scratch / "cache")
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def add(self, names: Sequence[str], builder: TPGBuilder | LRFTBuilder) -> None:
        """Build one config, to be listed under each of `names`."""
        builder.download_and_prepare()
        files, rows, digest = {}, {}, hashlib.sha256()
        for split, data in builder.as_dataset().items():
            files[split], rows[split] = f"{self._kind}/{names[-1]}/{split}.parquet", len(data)
            path = self._scratch / files[split]
            path.parent.mkdir(parents=True, exist_ok=True)
            data.to_parquet(path)
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        config = {"files": files, "rows": rows, "sha256": digest.hexdigest()}
        self.configs |= dict.fromkeys(names, config)

    def finish(self, builder: TPGBuilder | LRFTBuilder, recorded: Sequence[str]) -> dict[str, Any]:
        """Move the files in, and write the manifest and the card."""
        settings = {name: getattr(builder.config, name) for name in recorded}
        if Path(settings.get("embedder", "")).is_absolute():
            settings["embedder"] = Path(settings["embedder"]).name
        entry = {"settings": settings, "statistics": builder.statistics, "configs": self.configs}
        self._manifest["sets"][self._kind] = entry
        (self._scratch / MANIFEST).write_text(json.dumps(self._manifest, indent=1), encoding="utf-8")
        (self._scratch / "README.md").write_text(dataset_card(self._manifest["sets"]), encoding="utf-8")
        shutil.rmtree(self._folder / self._kind, ignore_errors=True)
        for name in (MANIFEST, self._kind, "README.md"):
            (self._scratch / name).replace(self._folder / name)
        return entry
