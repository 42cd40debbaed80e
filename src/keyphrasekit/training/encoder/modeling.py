"""A Hugging Face encoder that carries any of the five heads, so that they cost one pass."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.devices import half_precision
from keyphrasekit.sources.spans.windows import Window, WindowMaker
from keyphrasekit.store.files import fetch
from keyphrasekit.store.folders import quietly
from keyphrasekit.training.encoder.heads import HEADS, best_mentions
from keyphrasekit.training.encoder.label_loss import LabelLoss

WEIGHTS_FILE = "model.safetensors"
_SETTINGS_FILE = "heads.json"


@dataclass(frozen=True)
class HeadSettings:
    """With a `base_revision`, a saved folder holds only the weights that were trained, and the base has the rest."""

    base_model: str
    base_revision: str | None
    heads: list[str]
    width: int
    max_tokens: int
    projection: bool = False

    @classmethod
    def read(cls, folder: Path) -> HeadSettings:
        """The settings of a saved model."""
        try:
            return cls(**json.loads((folder / _SETTINGS_FILE).read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            raise InputError(f"{folder} is incomplete: {_SETTINGS_FILE} is missing or damaged") from None


class Example(NamedTuple):
    """A window, which of its mentions are keyphrases, and which of the model's heads learn from it."""

    window: Window
    gold: Tensor
    learns: Tensor
    labels: tuple[int, ...] = ()  # the document's rows in `LabelLoss`


class Encoded(NamedTuple):
    """A document after the encoder: a vector for each word, and each head's score for each n-gram."""

    words: NDArray[np.float32]
    scores: dict[str, NDArray[np.float32]]


class HeadedEncoder(nn.Module):
    """The encoder, its tokenizer and its heads."""

    def __init__(self, encoder: Any, tokenizer: Any, settings: HeadSettings) -> None:
        super().__init__()
        self.encoder, self.tokenizer, self.settings = encoder, tokenizer, settings
        self.make_windows = WindowMaker(tokenizer, settings.max_tokens)
        size = encoder.config.hidden_size
        self.heads = nn.ModuleDict({name: HEADS[name](size, settings.width) for name in settings.heads})
        self.label_loss: LabelLoss | None = None
        if settings.projection:
            self.add_projection()

    def add_projection(self) -> None:
        """Add the linear map from a document's mean state to the base model's embeddings of its keyphrases."""
        size = self.encoder.config.hidden_size
        self.projection = nn.Linear(size, size)
        nn.init.eye_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)
        self.settings = replace(self.settings, projection=True)

    @classmethod
    def from_base(cls, settings: HeadSettings, dropout: float | None = None) -> HeadedEncoder:
        """A pretrained encoder with new heads."""
        folder = fetch(settings.base_model, settings.base_revision)
        config, tokenizer = AutoConfig.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
        if config.is_encoder_decoder or None in (tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise InputError(f"base_model {settings.base_model} is not a text encoder such as BERT")
        positions = getattr(config, "max_position_embeddings", settings.max_tokens)
        if settings.max_tokens > positions:
            raise InputError(f"{settings.base_model} has {positions} positions: lower max_tokens")
        _set_dropout(config, dropout)
        with quietly():
            return cls(AutoModel.from_pretrained(folder, config=config, dtype=torch.float32), tokenizer, settings)

    @classmethod
    def load(cls, folder: Path, dropout: float | None = None, **hub: Any) -> HeadedEncoder:
        """What `save` wrote, in float32."""
        settings = HeadSettings.read(folder)
        try:
            weights, tokenizer = load_file(folder / WEIGHTS_FILE), AutoTokenizer.from_pretrained(folder)
            config = AutoConfig.from_pretrained(folder)
        except (OSError, ValueError, TypeError, SafetensorError) as error:
            raise InputError(f"{folder} is incomplete or damaged: {first_line(error)}") from error
        _set_dropout(config, dropout)
        with quietly():
            if settings.base_revision:
                base = fetch(settings.base_model, settings.base_revision, **hub)
                encoder = AutoModel.from_pretrained(base, config=config, dtype=torch.float32)
            else:
                encoder = AutoModel.from_config(config, dtype=torch.float32)
        model = cls(encoder, tokenizer, settings)
        missing, unexpected = model.load_state_dict(weights, strict=False)
        if odd := unexpected + [key for key in missing if key.startswith("heads.") or not settings.base_revision]:
            raise InputError(f"the weights of {folder} do not fit its settings, from {odd[0]} on")
        model.eval()
        return model

    def save(self, folder: Path) -> None:
        """Write the model in half precision."""
        frozen = {name for name, weight in self.named_parameters() if not weight.requires_grad}
        left_out = frozen if self.settings.base_revision else set()
        weights = {name: w.half() if w.is_floating_point() else w for name, w in self.state_dict().items()}
        self.encoder.config.save_pretrained(folder)
        save_file(
            {k: w.cpu() for k, w in weights.items() if k not in left_out}, folder / WEIGHTS_FILE, {"format": "pt"}
        )
        self.tokenizer.save_pretrained(folder)
        self.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        (folder / _SETTINGS_FILE).write_text(json.dumps(asdict(self.settings), indent=2) + "\n", encoding="utf-8")

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """The batch's mean loss, summed over the heads."""
        ids = [example.window.ids for example in batch]
        padded = nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
        losses = []
        all_states = self.encoder(padded, mask).last_hidden_state
        for states, (window, gold, learns, _) in zip(all_states, batch, strict=True):
            words = states[window.first_pieces]
            losses += [h.loss(words, window, gold) for h, on in zip(self.heads.values(), learns, strict=True) if on]
        if self.label_loss:
            means = (all_states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
            losses.append(self.label_loss(self.projection(means), [example.labels for example in batch]))
        return torch.stack(losses).sum() / len(batch)

    def read(self, windows: Sequence[Window], phrases: int) -> Encoded:
        """Run a document with that many n-grams. Each window has a pass of its own, so no padding can sway it."""
        device, vectors = self.encoder.device, [torch.zeros(0, self.encoder.config.hidden_size)]
        with torch.inference_mode():
            scores = {name: torch.full((phrases,), -torch.inf, device=device) for name in self.heads}
            for window in (Window(*(tensor.to(device) for tensor in window)) for window in windows):
                with half_precision(device):
                    layers = self.encoder(window.ids[None], output_hidden_states=True).hidden_states
                words = layers[-1][0, window.first_pieces].float()
                for name, head in self.heads.items():
                    scores[name] = scores[name].maximum(best_mentions(head(words, window), window.phrases, phrases))
                # Training bends the upper layers towards the heads' task. The middle one still says what a word means.
                vectors.append(layers[len(layers) // 2][0, window.first_pieces].float().cpu())
        return Encoded(torch.cat(vectors).numpy(), {name: values.cpu().numpy() for name, values in scores.items()})


def _set_dropout(config: Any, dropout: float | None) -> None:
    if dropout is not None:
        config.update({k: dropout for k, v in config.to_dict().items() if "dropout" in k and isinstance(v, float)})
