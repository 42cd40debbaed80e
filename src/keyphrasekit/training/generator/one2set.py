"""One2Set (Ye et al., 2021): twenty slots each write one phrase or none, and none sees another.

A slot's control code is a token at the start of its target. A slot that ends at once is null. A row's labels are the
twenty targets in a row, each with its end token, and the loss decides which slot is to learn which.
"""

import copy
import itertools
import math
import string
from collections.abc import Sequence
from typing import Any

import torch
from accelerate.utils import extract_model_from_parallel
from scipy.optimize import linear_sum_assignment
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import EncoderDecoderCache

from keyphrasekit.errors import InputError
from keyphrasekit.runtime.weights import opening_ids
from keyphrasekit.training.generator.one2seq import One2Seq
from keyphrasekit.training.generator.paradigm import present_and_absent
from keyphrasekit.training.generator.recipe import Training

SLOTS = 20
_HALF = SLOTS // 2  # the first half is for present phrases, and the second for absent ones
_NULL_WEIGHTS = (0.2, 0.1)  # in the two halves
_GREEDY_STEPS = 2
Target = list[int]


def slot_ids(tokenizer: Any) -> list[int]:
    """The tokens of twenty letters. New tokens would do too, but an adapter cannot learn their embeddings."""
    ids = [tokenizer(letter, add_special_tokens=False)["input_ids"][-1] for letter in string.ascii_uppercase[:SLOTS]]
    if len(set(ids) - {tokenizer.unk_token_id}) < SLOTS:
        raise InputError("one2set marks its slots with the letters A to T, which base_model's tokenizer lacks")
    return ids


def assign(probabilities: torch.Tensor, targets: Sequence[Target]) -> list[Target]:
    """Give each slot a target, so that the sum of their affinities is greatest.

    Args:
        probabilities: Of every token, for each slot and each of its greedy steps.
        targets: As many as there are slots. One that holds only the end token is null, and has no affinity.
    """
    ordered = sorted(targets)  # so that ties do not depend on the order of the gold phrases
    affinities = probabilities.new_zeros(len(probabilities), len(ordered))
    for column, target in enumerate(ordered):
        for step, token in enumerate(target[:_GREEDY_STEPS] if len(target) > 1 else ()):
            affinities[:, column] += probabilities[:, step, token]
    _, columns = linear_sum_assignment(affinities.nan_to_num().cpu().numpy(), maximize=True)
    return [ordered[column] for column in columns]


class One2Set(One2Seq):
    """A `Paradigm` for any sequence-to-sequence model. Sources are written as for One2Seq."""

    def __init__(self, tokenizer: Any, recipe: Training) -> None:
        super().__init__(tokenizer, recipe)
        self._slots = slot_ids(tokenizer)
        self._end = tokenizer.eos_token_id
        self._opening = opening_ids(tokenizer.backend_tokenizer)

    def summed_loss(self, model: Any, batch: Any) -> Any:
        """The cross-entropy of the assigned targets, in which null weighs less."""
        documents = _EncodedDocuments(model, batch, self._opening)
        targets = self._assigned(documents, batch["labels"])
        # The model also learns to start with any slot's token, so that the int8 decoder can open all in one search.
        total = -(documents.first_logits.float().log_softmax(-1)[:, self._slots].mean(1) + math.log(SLOTS)).sum()
        nulls = [n for n, target in enumerate(targets) if len(target) == 1]
        phrases = [n for n, target in enumerate(targets) if len(target) > 1]
        for places in filter(None, (nulls, phrases)):  # apart, so that nulls are not padded
            inputs = [[self._slots[n % SLOTS], *targets[n][:-1]] for n in places]
            logits = documents.decode([n // SLOTS for n in places], inputs)
            labels = pad_sequence([torch.tensor(targets[n]) for n in places], True, -100).to(logits.device)
            losses = cross_entropy(logits.float().flatten(0, 1), labels.flatten(), reduction="none").view_as(labels)
            weights = [_NULL_WEIGHTS[n % SLOTS // _HALF] if places is nulls else 1 for n in places]
            total = total + (losses.sum(1) * losses.new_tensor(weights)).sum()
        return total

    def _labels(self, source: str, target: str) -> list[int]:
        present, absent = present_and_absent(source, target)
        labels = []
        for phrases in (present, sorted(absent)):
            for phrase in (phrases + [""] * _HALF)[:_HALF]:
                ids = self._target_ids(phrase, add_special_tokens=False) if phrase else []
                labels += [*(token for token in ids if token != self._end), self._end]
        return labels

    def _assigned(self, documents: "_EncodedDocuments", labels: torch.Tensor) -> list[Target]:
        """The target of every slot of every document."""
        assigned = []
        for row, probabilities in zip(labels.tolist(), documents.greedy_steps(self._slots), strict=True):
            ends = [place + 1 for place, token in enumerate(row) if token == self._end]
            targets = [row[start:end] for start, end in itertools.pairwise([0, *ends])]
            for half in (slice(_HALF), slice(_HALF, SLOTS)):
                assigned += assign(probabilities[half], targets[half])
        return assigned


class _EncodedDocuments:
    """A batch after the encoder and the decoder's first tokens, which a document's slots share.

    The cache holds the keys and values that the decoder attends to. Working them out for each slot would cost three
    times as much as the encoder.
    """

    def __init__(self, model: Any, batch: Any, opening: list[int]) -> None:
        # Only the first pass goes through the wrapper for several processes, which expects one pass in a step.
        self._model = extract_model_from_parallel(model)
        self._mask = batch["attention_mask"]
        start = self._mask.new_tensor([[self._model.config.decoder_start_token_id, *opening]] * len(self._mask))
        output = model(input_ids=batch["input_ids"], attention_mask=self._mask, decoder_input_ids=start, use_cache=True)
        self.first_logits = output.logits[:, -1]
        self._states = output.encoder_last_hidden_state
        self._cache = output.cache

    def decode(self, documents: list[int], inputs: list[list[int]]) -> torch.Tensor:
        """The logits after each token of each input, which goes on from the document at its place in `documents`."""
        return self._step(documents, pad_sequence(list(map(torch.tensor, inputs)), True), self._caches(documents))

    def greedy_steps(self, slots: list[int]) -> list[torch.Tensor]:
        """For each document, every token's probability in each slot at each of the first steps, without dropout."""
        was_training = self._model.training
        self._model.eval()
        documents = [document for document in range(len(self._mask)) for _ in slots]
        tokens = torch.tensor(slots * len(self._mask))[:, None]
        steps = []
        with torch.no_grad():
            cache = self._caches(documents)
            for _ in range(_GREEDY_STEPS):
                steps.append(self._step(documents, tokens, cache).float().softmax(-1))
                tokens = steps[-1].argmax(-1)
        self._model.train(was_training)
        return list(torch.cat(steps, 1).split(len(slots)))

    def _caches(self, documents: list[int]) -> Any:
        """A cache with a row for each entry of `documents`. The shared one stays as it is."""
        parts = [copy.copy(part) for part in (self._cache.self_attention_cache, self._cache.cross_attention_cache)]
        for part in parts:
            part.layers = list(map(copy.copy, part.layers))
            part.reorder_cache(self._mask.new_tensor(documents))
        return EncoderDecoderCache(*parts)

    def _step(self, documents: list[int], tokens: torch.Tensor, cache: Any) -> torch.Tensor:
        return self._model(
            encoder_outputs=(self._states[documents],),
            attention_mask=self._mask[documents],
            decoder_input_ids=tokens.to(self._mask.device),
            cache=cache,
            use_cache=True,
        ).logits
