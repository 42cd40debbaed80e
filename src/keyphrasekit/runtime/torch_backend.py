"""Encoders and decoders on torch: the reference, and the way to run on a GPU or to run another architecture."""

import itertools
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import logging as transformers_logging

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.devices import usable_dtype
from keyphrasekit.runtime.interface import Floats, Hypothesis, Search
from keyphrasekit.runtime.tensors import Tensors
from keyphrasekit.runtime.weights import Weights, opening_ids
from keyphrasekit.store.config import reading

logger = logging.getLogger(__name__)
if hasattr(os, "register_at_fork"):  # torch's threads do not survive a fork, and it would wait for them
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def quietly() -> Iterator[None]:
    """Without transformers' progress bar for loading weights, and its table of the base's unused ones."""
    shown = transformers_logging.is_progress_bar_enabled()
    level = transformers_logging.get_verbosity()
    transformers_logging.disable_progress_bar()
    transformers_logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(level)
        if shown:
            transformers_logging.enable_progress_bar()


@quietly()
def load_encoder(weights: Weights, **changes: Any) -> Any:
    """An encoder in float32, with those changes to its config. A span model's weights are under `encoder.`."""
    config = AutoConfig.from_pretrained(weights.folder, **changes)
    if not (weights.folder / "heads.json").is_file():
        return AutoModel.from_pretrained(weights.folder, config=config, dtype=torch.float32).eval()
    if weights.base:
        model = AutoModel.from_pretrained(weights.base_folder(), config=config, dtype=torch.float32)
    else:
        model = AutoModel.from_config(config, dtype=torch.float32)
    with reading(weights.folder / "model.safetensors") as path:
        trained = {
            name.removeprefix("encoder."): w for name, w in load_file(path).items() if name.startswith("encoder.")
        }
        model.load_state_dict(trained, strict=not weights.base)
    return _with_adapter(model, Tensors(weights.folder, None))


@quietly()
def load_seq2seq(weights: Weights) -> Any:
    """A generator in float32 on the CPU, with any adapter merged in."""
    tensors = Tensors(weights.folder, None)
    source = weights.base_folder() if weights.base else weights.folder
    model = AutoModelForSeq2SeqLM.from_pretrained(source, dtype=torch.float32)
    return _with_adapter(model, tensors)


def _with_adapter(model: Any, tensors: Tensors) -> Any:
    for name, module in model.named_modules():
        if (update := tensors.lora_update(name)) is not None:
            module.weight.data += torch.from_numpy(update)
    return model.eval()


def plain_generation_config(config: Any, **settings: Any) -> Any:
    """The model's token ids and those settings, without what bart-base brings for summaries, such as four beams."""
    ids = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
    return GenerationConfig(**{name: getattr(config, name, None) for name in ids}, **settings)


def search_arguments(search: Search) -> dict[str, Any]:
    """The search as `generate` takes it, which refuses the settings of beams when there is only one."""
    arguments = asdict(search) | {"early_stopping": True}
    beams_only = () if search.num_beams > 1 else ("length_penalty", "early_stopping")
    return {name: value for name, value in arguments.items() if name not in beams_only}


class TorchEncoder:
    """The states after that many layers, in mixed precision on a CUDA device."""

    def __init__(self, weights: Weights, layers: int | None, device: str) -> None:
        self._model = load_encoder(weights).to(device)
        self._layer = -1 if layers is None else layers

    def __call__(self, rows: Sequence[Sequence[int]]) -> Floats:
        device = self._model.device
        on_cuda = device.type == "cuda"
        half_precision = (
            torch.autocast("cuda", usable_dtype(device)) if on_cuda else torch.autocast("cpu", enabled=False)
        )
        with torch.inference_mode(), half_precision:
            layers = self._model(torch.tensor(rows, device=device), output_hidden_states=True).hidden_states
        states: Floats = layers[self._layer].float().cpu().numpy()
        return states


class TorchDecoder:
    """transformers' `generate`. It batches only off the CPU, where near-ties may swap with the batch."""

    def __init__(self, weights: Weights, device: str, dtype: str) -> None:
        self.model = load_seq2seq(weights).to(device, usable_dtype(torch.device(device), dtype))
        self.largest_batch = 1 if device == "cpu" else sys.maxsize
        # Replaced, and not passed to `generate`, which would fill the gaps with bart-base's summarisation settings.
        self._opening = opening_ids(weights.tokenizer)
        first = next(iter(self._opening), None)
        self.model.generation_config = plain_generation_config(self.model.config, forced_bos_token_id=first)

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool, stop: int | None = None
    ) -> Iterator[list[Hypothesis]]:
        """Decode batch by batch. When memory runs out, batches are halved from then on."""
        remaining = iter(sources)
        while batch := list(itertools.islice(remaining, min(batch_size, self.largest_batch))):
            try:
                beams = self._generate(batch, search, stop)
            except torch.OutOfMemoryError:
                beams = []  # its tensors are freed only after this block
            if beams:
                yield from (beams[n : n + search.num_beams] for n in range(0, len(beams), search.num_beams))
            elif len(batch) == 1:
                raise InputError(f"{self.model.device} has too little memory for one document: lower num_beams")
            else:
                self.largest_batch = len(batch) // 2
                remaining = itertools.chain(batch, remaining)
                torch.cuda.empty_cache()
                logger.info("Memory ran out, so batches now hold %d windows", self.largest_batch)

    def fill(
        self, sources: Iterable[list[int]], slots: list[int], max_tokens: int, batch_size: int
    ) -> Iterator[list[Hypothesis]]:
        """A source's slots are one batch, and share one pass of the encoder."""
        return (self._fill(source, slots, max_tokens) for source in sources)

    def _fill(self, source: list[int], slots: list[int], max_tokens: int) -> list[Hypothesis]:
        config = self.model.config
        ids = torch.tensor([source], device=self.model.device)
        starts = ids.new_tensor([[config.decoder_start_token_id, *self._opening, slot] for slot in slots])
        with torch.no_grad():
            states = self.model.get_encoder()(input_ids=ids).last_hidden_state
        output = self.model.generate(
            encoder_outputs=BaseModelOutput(states.expand(len(slots), -1, -1)),
            attention_mask=ids.new_ones(len(slots), len(source)),
            decoder_input_ids=starts,
            max_new_tokens=max_tokens,
            output_scores=True,
            return_dict_in_generate=True,
        )
        steps = self.model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
        filled = []
        for written, scores in zip(output.sequences[:, starts.shape[1] :].tolist(), steps, strict=True):
            length = written.index(config.eos_token_id) + 1 if config.eos_token_id in written else len(written)
            filled.append(Hypothesis(written[:length], float(scores[:length].mean())))
        return filled

    def _generate(self, batch: list[list[int]], search: Search, stop: int | None) -> list[Hypothesis]:
        padding = self.model.config.pad_token_id
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, batch)), True, padding).to(self.model.device)
        output = self.model.generate(
            input_ids=ids,
            attention_mask=ids.ne(padding).long(),
            **search_arguments(search),
            eos_token_id=[self.model.config.eos_token_id, *([] if stop is None else [stop])],
            num_return_sequences=search.num_beams,
            output_scores=True,
            return_dict_in_generate=True,
        )
        written = output.sequences[:, 1:]
        if search.num_beams > 1:
            scores = output.sequences_scores
        else:
            steps = self.model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
            real = written != padding
            scores = steps.where(real, 0).sum(1) / real.sum(1) ** search.length_penalty
        return list(map(Hypothesis, written.tolist(), scores.tolist()))
