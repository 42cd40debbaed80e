"""A stage's rows: loaded, checked and turned into token ids."""

import hashlib
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import datasets
import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from transformers.trainer_pt_utils import get_length_grouped_indices

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.generation.dataset_folder import read_manifest, row_fingerprints
from keyphrasekit.store.files import MANIFEST
from keyphrasekit.training.generator.paradigm import Paradigm
from keyphrasekit.training.generator.recipe import Stage

_HASHES = "fingerprints"


def load_stage_data(stage: Stage, form: str) -> datasets.DatasetDict:
    """The stage's train and validation rows, from a folder or a Hub id, with a column of their documents' hashes."""
    config, entry = _find_config(stage)
    if entry.get("settings", {}).get("form", form) != form:
        raise InputError(f"{stage.dataset} is in the {entry['settings']['form']} form, but the recipe says {form}")
    try:
        is_saved = Path(stage.dataset, datasets.config.DATASETDICT_JSON_FILENAME).is_file()
        data = datasets.load_from_disk(stage.dataset) if is_saved else datasets.load_dataset(stage.dataset, config)
    except (OSError, ValueError, datasets.exceptions.DatasetsError) as error:
        reason = first_line(error.__cause__ or error) if Path(stage.dataset).exists() else "no such folder or Hub id"
        raise InputError(
            f"cannot load {repr(stage.config) if stage.config else 'rows'} from {stage.dataset} ({reason}); "
            "`keyphrasekit dataset` builds it"
        ) from error
    limits = {"train": stage.max_rows, "validation": stage.max_validation_rows}
    for split in limits:
        if split not in data or not {"source", "target"} <= set(data[split].column_names):
            raise InputError(f"{stage.dataset} needs a {split} split with 'source' and 'target'")
    splits = datasets.DatasetDict()
    for split, limit in limits.items():
        rows = data[split].select(range(len(data[split]))[:limit])
        _check_strings(rows, f"{stage.dataset}, {split} row")
        splits[split] = rows.add_column(_HASHES, [" ".join(sorted(own)) for own in row_fingerprints(rows, entry)])
    return splits


def _check_strings(rows: datasets.Dataset, place: str) -> None:
    for column, wanted in {"source": "a string", "target": "a string with ';' between its phrases"}.items():
        for number, value in enumerate(rows[column][:], 1):
            if not isinstance(value, str):
                raise InputError(f"{place} {number}: {column!r} is {type(value).__name__}, not {wanted}")


def _find_config(stage: Stage) -> tuple[str | None, dict[str, Any]]:
    """The config that holds the stage's documents, and its set's entry in the manifest if there is one."""
    folder = Path(stage.dataset)
    if not folder.exists():
        with suppress(OSError, ValueError, EntryNotFoundError):  # loading the data says what is wrong
            folder = Path(hf_hub_download(stage.dataset, MANIFEST, repo_type="dataset")).parent
    for entry in read_manifest(folder)["sets"].values():
        config = entry.get("same_as", {}).get(stage.config, stage.config)
        if config in entry["configs"]:
            return config, entry
    return stage.config, {}


def document_hashes(rows: datasets.Dataset) -> set[str]:
    """The hashes of the rows' documents."""
    return {one for own in rows[_HASHES][:] for one in own.split()} if _HASHES in rows.column_names else set()


def without_documents(rows: datasets.Dataset, hashes: Set[str]) -> datasets.Dataset:
    """The rows whose documents have none of the hashes."""
    if not hashes:
        return rows
    return rows.select([n for n, own in enumerate(rows[_HASHES][:]) if hashes.isdisjoint(own.split())])


def stage_digest(data: datasets.DatasetDict) -> str:
    """A hash of what the model will see, wherever it is stored."""
    digest = hashlib.sha256()
    for split in data.values():
        for batch in split.select_columns(["source", "target"]).iter(1000):
            digest.update("\0".join(batch["source"] + batch["target"]).encode())
    return digest.hexdigest()


def encode_splits(data: datasets.DatasetDict, paradigm: Paradigm) -> datasets.DatasetDict:
    """Token ids for the trainer."""
    return data.map(
        paradigm.encode,
        input_columns=["source", "target"],
        remove_columns=data["train"].column_names,
        load_from_cache_file=False,
    )


class EpochSampler(torch.utils.data.Sampler):
    """Batches of similar length, or with `plain` any rows, in an order that depends only on the seed and the epoch.

    The trainer's own `group_by_length` draws on the global random state, so a resumed epoch would be shuffled
    anew, with some rows seen twice and others not at all.
    """

    def __init__(self, lengths: list[int], batch_size: int, seed: int, shuffle: str = "by-length") -> None:
        self._lengths = lengths
        self._batch_size = batch_size
        self._seed = seed
        self._is_plain = shuffle == "plain"
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        """The trainer calls this before each epoch."""
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._lengths)

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(self._seed * 10_007 + self._epoch)
        if self._is_plain:
            yield from torch.randperm(len(self), generator=generator).tolist()
        else:
            yield from get_length_grouped_indices(self._lengths, self._batch_size, generator=generator)
