"""A model's tensors as NumPy arrays, one at a time, with its base behind it and any LoRA adapter merged in."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from keyphrasekit.errors import InputError, needing_extras
from keyphrasekit.runtime.interface import Floats
from keyphrasekit.store.config import read_json, reading

ADAPTER_FILE = "adapter_config.json"
_PREFIX = re.compile(r"^(?:base_model\.model\.)?(?:model\.|bert\.|encoder\.(?=encoder\.|embeddings\.))?")
_TIED = ("shared", "encoder.embed_tokens", "decoder.embed_tokens", "lm_head")  # BART's one matrix of embeddings
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class Tensors:
    """Names are those of the bare architecture, such as `embeddings.LayerNorm.weight`."""

    def __init__(self, folder: Path, base: Path | None) -> None:
        self._folder = folder
        self._readers = (_readers(base) if base else {}) | _readers(folder)
        self._lora_scale = 0.0
        if (folder / ADAPTER_FILE).is_file():
            with reading(folder / ADAPTER_FILE) as path:
                adapter = read_json(path)
                self._lora_scale = adapter["lora_alpha"] / adapter["r"]

    def __contains__(self, name: str) -> bool:
        return name in self._readers

    def __getitem__(self, name: str) -> Floats:
        if name not in self:
            raise InputError(f"the weights in {self._folder} are damaged: {name} is missing")
        tensor: Floats = self._readers[name]().astype(np.float32, copy=False)
        for module in _TIED if name == "shared.weight" else [name.removesuffix(".weight")]:
            if (update := self.lora_update(module)) is not None:
                tensor = tensor + update
        return tensor

    def lora_update(self, module: str) -> Floats | None:
        """What the adapter adds to a module's weight, if anything."""
        module = _plain_name(module)
        if f"{module}.lora_A.weight" in self:
            return self._lora_scale * (self[f"{module}.lora_B.weight"] @ self[f"{module}.lora_A.weight"])
        if f"{module}.lora_embedding_A" in self:
            return self._lora_scale * (self[f"{module}.lora_embedding_B"] @ self[f"{module}.lora_embedding_A"]).T
        return None


def _readers(folder: Path) -> dict[str, Callable[[], Any]]:
    readers: dict[str, Callable[[], Any]] = {}
    for path in sorted(folder.glob("*.safetensors")):
        with reading(path), safe_open(path, "np") as file:
            readers |= {name: partial(_read, path, name) for name in file.keys()}  # noqa: SIM118
    for path in () if readers else sorted(folder.glob("pytorch_model*.bin")):
        with needing_extras(), reading(path):
            import torch

            readers |= {name: tensor.float().numpy for name, tensor in torch.load(path, "cpu").items()}
    if not readers:
        raise InputError(f"{folder} is incomplete: its safetensors file is missing")
    return {_plain_name(name): reader for name, reader in readers.items()}


def _read(path: Path, name: str) -> Any:
    """The file is opened anew, so that what has been read of it does not stay in memory."""
    with needing_extras(), reading(path), safe_open(path, "np") as file:
        if file.get_slice(name).get_dtype() != "BF16":
            return file.get_tensor(name)
        with safe_open(path, "pt") as through_torch:  # NumPy has no bfloat16
            return through_torch.get_tensor(name).float().numpy()


def _plain_name(name: str) -> str:
    module, dot, last = _PREFIX.sub("", name).rpartition(".")
    return module + dot + _OLD_NAMES.get(last, last)
