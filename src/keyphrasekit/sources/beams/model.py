"""A saved generator, opened lazily: with the int8 model in the cache, torch never has to hold the weights."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.sources.beams.configuration import GeneratorConfig
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import SavedModel
from keyphrasekit.text.lexicon import Lexicon

WORDS_FILE = "words.json"


def plain_generation_config(config: Any, **settings: Any) -> Any:
    """The model's token ids and those settings, without what bart-base brings for summaries, such as four beams."""
    ids = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
    return GenerationConfig(**{name: getattr(config, name, None) for name in ids}, **settings)


class KeyphraseGenerator(SavedModel):
    """The `model` of the generation pipeline: a folder with an adapter or with whole weights."""

    @cached_property
    def settings(self) -> GeneratorConfig:
        """Our part of `config.json`."""
        return GeneratorConfig.read(self.folder)

    @cached_property
    def config(self) -> Any:
        """BART's part of `config.json`."""
        return AutoConfig.from_pretrained(self.folder)

    @cached_property
    def tokenizer(self) -> Any:
        """The tokenizer that the model was trained with."""
        return AutoTokenizer.from_pretrained(self._file("tokenizer.json").parent)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The training corpus's words, and the tokenizer's whole words, which cover other subjects."""
        tokens = self.tokenizer.get_vocab()
        whole = [token[1:].lower() for token in tokens if token.startswith(("Ġ", "▁")) and token[1:].isalpha()]
        return Lexicon(whole + json.loads(self._file(WORDS_FILE).read_text(encoding="utf-8")))

    @property
    def base(self) -> dict[str, Any] | None:
        """The `name` and `revision` of the model that the adapter applies to, or None for whole weights."""
        return self.settings.base_models["generator"] if (self.folder / "adapter_config.json").is_file() else None

    def load_merged(self) -> Any:
        """The whole model in float32, with any adapter merged in."""
        source = fetch(self.base["name"], self.base["revision"], **self.hub) if self.base else self.folder
        if not any(self.folder.glob("*.safetensors")):
            raise InputError(f"{self.folder} is incomplete: it holds no safetensors file")
        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(source, dtype=torch.float32)
            if self.base:
                from peft import PeftModel

                model = PeftModel.from_pretrained(model, str(self.folder)).merge_and_unload()
        except SafetensorError as error:
            raise InputError(f"the weights of {self.folder} are damaged: {first_line(error)}") from error
        return model.eval()

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.folder} is incomplete: {name} is missing")
        return self.folder / name
