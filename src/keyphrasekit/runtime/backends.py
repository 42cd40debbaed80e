"""Two ways to run beam search: CTranslate2 in int8, and transformers' `generate` as the reference."""

from __future__ import annotations

import itertools
import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, Protocol

import torch

from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.runtime.devices import usable_dtype
from keyphrasekit.sources.beams.configuration import Search
from keyphrasekit.sources.beams.model import KeyphraseGenerator, plain_generation_config
from keyphrasekit.sources.beams.phrases import Beam

logger = logging.getLogger(__name__)
BACKENDS = ("auto", "ctranslate2", "transformers")
_MAX_REPLICAS = 8  # they share the weights, but each holds its own beams


class Backend(Protocol):
    """Turns sources into beams."""

    name: str

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool = False
    ) -> Iterator[list[Beam]]:
        """Each source's beams, best first, in input order. Reads at most `batch_size` sources ahead.

        With `shortlist`, it may save time by leaving unlikely tokens out.
        """


def choose_backend(generator: KeyphraseGenerator, name: str, dtype: Any = "auto") -> str:
    """`auto` is CTranslate2 for BART on a CPU, and transformers otherwise."""
    check_choice("backend", name, BACKENDS)
    usable_dtype(generator.device, dtype)
    convertible = generator.config.model_type == "bart" and generator.device.type == "cpu"
    if name == "ctranslate2" and not convertible:
        raise InputError(
            f"backend='ctranslate2' runs BART on a CPU, not {generator.config.model_type} on {generator.device}"
        )
    name = name if name != "auto" else "ctranslate2" if convertible else "transformers"
    if name == "ctranslate2" and dtype not in ("auto", None):
        raise InputError("dtype needs backend='transformers' or a GPU, since 'ctranslate2' is int8")
    return name


def load_backend(generator: KeyphraseGenerator, name: str, phrases: Sequence[str] = (), dtype: Any = "auto") -> Backend:
    """Known `phrases` make the shortlist."""
    if choose_backend(generator, name, dtype) == "transformers":
        return TransformersBackend(generator, usable_dtype(generator.device, dtype))
    return CTranslate2Backend(generator, phrases)


class CTranslate2Backend:
    """Decodes one source a call, on parallel replicas, because batched int8 results vary with the batch."""

    name = "ctranslate2"

    def __init__(self, generator: KeyphraseGenerator, phrases: Sequence[str]) -> None:
        import ctranslate2

        from keyphrasekit.runtime.conversion import converted

        self._tokenizer, self._has_shortlist = generator.tokenizer, bool(phrases)
        replicas = min(torch.get_num_threads(), _MAX_REPLICAS)
        self._translator = ctranslate2.Translator(
            str(converted(generator, phrases)),
            compute_type="int8",
            inter_threads=replicas,
            intra_threads=1,
            max_queued_batches=-1,
        )

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool = False
    ) -> Iterator[list[Beam]]:
        """Keep the replicas busy while the caller works on earlier results."""
        pending: deque[Any] = deque()
        for source in sources:
            pending.append(self._submit(source, search, shortlist))
            if len(pending) >= batch_size:
                yield self._collect(pending.popleft(), search)
        while pending:
            yield self._collect(pending.popleft(), search)

    def _submit(self, source: list[int], search: Search, shortlist: bool) -> Any:
        return self._translator.translate_batch(
            [self._tokenizer.convert_ids_to_tokens(source)],
            target_prefix=[[self._tokenizer.bos_token]],
            beam_size=search.num_beams,
            num_hypotheses=search.num_beams,
            length_penalty=search.length_penalty,
            no_repeat_ngram_size=search.no_repeat_ngram_size,
            max_input_length=0,
            max_decoding_length=search.max_new_tokens,
            min_decoding_length=search.min_new_tokens,
            use_vmap=shortlist and self._has_shortlist,
            return_scores=True,
            return_end_token=True,
            asynchronous=True,
        )[0]

    def _collect(self, job: Any, search: Search) -> list[Beam]:
        result = job.result()
        sequences = map(self._tokenizer.convert_tokens_to_ids, result.hypotheses)
        return [_beam(self._tokenizer, *pair) for pair in zip(sequences, result.scores, strict=True)]


class TransformersBackend:
    """`generate`. It batches only off the CPU, where near-ties may swap with the batch."""

    name = "transformers"

    def __init__(self, generator: KeyphraseGenerator, dtype: torch.dtype) -> None:
        self._tokenizer = generator.tokenizer
        self._model = generator.load_merged().to(generator.device, dtype)
        self.most = 1 if generator.device.type == "cpu" else sys.maxsize  # sources in a batch
        # Replaced, and not passed to `generate`, which would fill the gaps with bart-base's summarisation settings.
        self._model.generation_config = plain_generation_config(
            self._model.config, forced_bos_token_id=self._tokenizer.bos_token_id
        )

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool = False
    ) -> Iterator[list[Beam]]:
        """Decode batch by batch. When memory runs out, batches are halved from then on."""
        remaining, waiting = iter(sources), list[list[int]]()
        while waiting := waiting + list(itertools.islice(remaining, max(0, min(batch_size, self.most) - len(waiting)))):
            batch = waiting[: self.most]
            try:
                beams = self._generate(batch, search)
            except torch.OutOfMemoryError:
                beams = []  # its tensors are freed only after this block
            if beams:
                waiting = waiting[len(batch) :]
                yield from (beams[n : n + search.num_beams] for n in range(0, len(beams), search.num_beams))
            elif len(batch) == 1:
                raise InputError(f"{self._model.device} has too little memory for one document: lower num_beams")
            else:
                self.most = len(batch) // 2
                torch.cuda.empty_cache()
                logger.info("Memory ran out, so batches now hold %d windows", self.most)

    def _generate(self, batch: list[list[int]], search: Search) -> list[Beam]:
        inputs = self._tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self._model.device)
        output = self._model.generate(
            **inputs,
            **search_arguments(search),
            num_return_sequences=search.num_beams,
            output_scores=True,
            return_dict_in_generate=True,
        )
        if search.num_beams > 1:
            scores = output.sequences_scores.tolist()
        else:
            steps = self._model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
            real = output.sequences[:, 1:] != self._tokenizer.pad_token_id
            scores = (steps.where(real, 0).sum(1) / real.sum(1) ** search.length_penalty).tolist()
        return [_beam(self._tokenizer, *pair) for pair in zip(output.sequences[:, 1:].tolist(), scores, strict=True)]


def search_arguments(search: Search) -> dict[str, Any]:
    """The search as `generate` takes it, which refuses the settings of beams when there is only one."""
    arguments = asdict(search) | {"early_stopping": True}
    beams_only = () if search.num_beams > 1 else ("length_penalty", "early_stopping")
    return {name: value for name, value in arguments.items() if name not in beams_only}


def _beam(tokenizer: Any, ids: Sequence[int], score: float) -> Beam:
    finished = tokenizer.eos_token_id in ids
    body = ids[: ids.index(tokenizer.eos_token_id)] if finished else ids
    text = tokenizer.decode([i for i in body if i != tokenizer.bos_token_id], clean_up_tokenization_spaces=False)
    return Beam(text, score, finished)
