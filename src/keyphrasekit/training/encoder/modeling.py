"""An encoder with its heads in torch, for training. `sources.spans.model` runs what this saves."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoTokenizer

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.choice import Runtime
from keyphrasekit.runtime.tensors import ADAPTER_FILE
from keyphrasekit.runtime.torch_backend import load_encoder
from keyphrasekit.runtime.weights import Weights
from keyphrasekit.sources.spans.model import SETTINGS_FILE, WEIGHTS_FILE, HeadSettings, SpanModel
from keyphrasekit.sources.spans.windows import Window, WindowMaker
from keyphrasekit.store.files import fetch
from keyphrasekit.training.encoder.heads import HEADS
from keyphrasekit.training.encoder.label_loss import LabelLoss

_LORA_SCALE = 2


class Example(NamedTuple):
    """A window as tensors, which of its mentions are keyphrases, and which of the model's heads learn from it."""

    window: Window
    gold: Tensor
    learns: Tensor
    labels: tuple[int, ...] = ()  # the document's rows in `LabelLoss`


class HeadedEncoder(nn.Module):
    """The encoder in those weights, with its tokenizer and new heads. `dropout` replaces the encoder's own.

    With `layers`, it has at most that many of the first layers.
    """

    def __init__(
        self, weights: Weights, settings: HeadSettings, dropout: float | None, layers: int | None = None
    ) -> None:
        super().__init__()
        rates = [name for name, value in weights.config.items() if "dropout" in name and isinstance(value, float)]
        changes: dict[str, float] = {} if dropout is None else dict.fromkeys(rates, dropout)
        if layers:
            name = "num_hidden_layers" if "num_hidden_layers" in weights.config else "n_layers"
            changes[name] = min(layers, weights.config[name])
        self.encoder: Any = load_encoder(weights, **changes)
        self._lora_rank: int | None = None
        self.tokenizer = AutoTokenizer.from_pretrained(weights.tokenizer_folder())
        special = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.tokenizer.unk_token_id
        if self.encoder.config.is_encoder_decoder or None in special:
            raise InputError(f"base_model {settings.base_model} is not a text encoder such as BERT")
        positions = weights.config.get("max_position_embeddings", settings.max_tokens)
        if settings.max_tokens > positions:
            raise InputError(f"{settings.base_model} has {positions} positions: lower max_tokens")
        self.settings = settings
        tokenizer = self.tokenizer.backend_tokenizer
        self.make_windows = WindowMaker(tokenizer, *special, settings.max_tokens, settings.skips_spaces)
        size = self.encoder.config.hidden_size
        self.heads = nn.ModuleDict({name: HEADS[name](size, settings.width) for name in settings.heads})
        self.label_loss: LabelLoss | None = None
        if settings.projection:
            self.add_projection()

    @classmethod
    def from_base(
        cls, settings: HeadSettings, dropout: float | None = None, layers: int | None = None
    ) -> "HeadedEncoder":
        """A pretrained encoder with new heads."""
        return cls(Weights(fetch(settings.base_model, settings.base_revision)), settings, dropout, layers)

    @classmethod
    def load(cls, folder: Path, dropout: float | None = None) -> "HeadedEncoder":
        """What `save` wrote, in float32."""
        saved = SpanModel(folder, Runtime())
        _ = saved.layers  # names a damaged file
        model = cls(saved.weights, saved.settings, dropout)
        model.load_state_dict(load_file(folder / WEIGHTS_FILE), strict=False)
        return model

    def add_projection(self) -> None:
        """Add the linear map from a document's mean state to the base model's embeddings of its keyphrases."""
        size = self.encoder.config.hidden_size
        self.projection = nn.Linear(size, size)
        nn.init.eye_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)
        self.settings = replace(self.settings, projection=True)

    def add_adapter(self, rank: int) -> None:
        """Train only a LoRA adapter on the linear layers. Nothing else of the encoder is then saved."""
        from peft import LoraConfig, inject_adapter_in_model

        linear = [name for name, module in self.encoder.named_modules() if isinstance(module, nn.Linear)]
        targets = [name for name in linear if not name.startswith("pooler")]
        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules=targets), self.encoder)
        self._lora_rank = rank

    def save(self, folder: Path) -> None:
        """Write the model in half precision."""
        frozen = {name for name, weight in self.named_parameters() if not weight.requires_grad}
        left_out = frozen if self.settings.base_revision else set()
        weights = {name: w.half() if w.is_floating_point() else w for name, w in self.state_dict().items()}
        self.encoder.config.save_pretrained(folder)
        kept = {name.replace(".default.", "."): w.cpu() for name, w in weights.items() if name not in left_out}
        save_file(kept, folder / WEIGHTS_FILE, {"format": "pt"})
        if self._lora_rank:
            adapter = {"r": self._lora_rank, "lora_alpha": _LORA_SCALE * self._lora_rank}
            (folder / ADAPTER_FILE).write_text(json.dumps(adapter) + "\n", encoding="utf-8")
        else:
            self.tokenizer.save_pretrained(folder)
            self.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        (folder / SETTINGS_FILE).write_text(json.dumps(asdict(self.settings), indent=2) + "\n", encoding="utf-8")

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """The batch's mean loss, summed over the heads."""
        ids = [example.window.ids for example in batch]
        padded = nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
        all_states = self.encoder(padded, mask).last_hidden_state
        losses = []
        for states, (window, gold, learns, _) in zip(all_states, batch, strict=True):
            words = states[window.first_pieces]
            losses += [h.loss(words, window, gold) for h, on in zip(self.heads.values(), learns, strict=True) if on]
        if self.label_loss:
            means = (all_states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
            losses.append(self.label_loss(self.projection(means), [example.labels for example in batch]))
        return torch.stack(losses).sum() / len(batch)
