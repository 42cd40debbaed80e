"""A trained encoder's folder, opened lazily: cached predictions need no weights."""

from __future__ import annotations

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.int8 import is_faster, quantize
from keyphrasekit.sources.spans.corpus_record import CorpusRecord
from keyphrasekit.training.encoder.modeling import WEIGHTS_FILE, HeadedEncoder, HeadSettings


class Encoder:
    """`hub` may hold the Hub client's `token` and `cache_dir`, for the base model."""

    def __init__(self, folder: Path, device: torch.device | str = "cpu", int8: bool = False, **hub: Any) -> None:
        self.folder, self._device, self._int8, self._hub = folder, device, int8, hub

    @cached_property
    def quick(self) -> Encoder:
        """The same encoder in int8, if that is faster here."""
        return Encoder(self.folder, self._device, True, **self._hub) if is_faster(self._device) else self

    @cached_property
    def settings(self) -> HeadSettings:
        """Its base model and heads."""
        return HeadSettings.read(self.folder)

    @cached_property
    def model(self) -> HeadedEncoder:
        """The weights."""
        model = HeadedEncoder.load(self.folder, **self._hub)
        model.to(self._device)
        if self._int8:
            quantize(model.encoder)
        return model

    @cached_property
    def corpus(self) -> CorpusRecord:
        """What it was trained on."""
        return CorpusRecord.load(self.folder)

    @cached_property
    def digest(self) -> str:
        """Changes whenever its predictions could."""
        if not (self.folder / WEIGHTS_FILE).is_file():
            raise InputError(f"{self.folder} is incomplete: {WEIGHTS_FILE} is missing")
        return hashlib.sha256((self.folder / WEIGHTS_FILE).read_bytes() + ascii(self.settings).encode()).hexdigest()
