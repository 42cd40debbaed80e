"""Encoders and decoders on CTranslate2. Nothing is ever padded, since int8 results would then vary with the batch."""

import ctypes
import itertools
import os
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

if sys.platform == "win32":  # torch brings a second OpenMP runtime. That is safe, since a replica has one thread
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")

import ctranslate2
import numpy as np

from keyphrasekit.runtime.cache import converted
from keyphrasekit.runtime.interface import Encode, Floats, Hypothesis, Search
from keyphrasekit.runtime.threads import thread_count
from keyphrasekit.runtime.weights import Weights

_TOGETHER = 4  # sources in one search, which then reads the weights once for all


class _Replicas:
    """A converted model, loaded once in each process."""

    def __init__(self, load: Callable[..., Any], folder: Path, precision: str) -> None:
        self._load = lambda: load(
            str(folder), compute_type=precision, inter_threads=thread_count(), intra_threads=1, max_queued_batches=-1
        )
        self._lock = threading.Lock()
        self._model = self._load()

    def get(self) -> Any:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            return self._model

    def abandon(self) -> None:
        """A forked process lacks the model's threads. Freeing the model would wait for them, so it is leaked."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._model))
        self._model = None
        self._lock = threading.Lock()


_loaded: WeakValueDictionary[Path, _Replicas] = WeakValueDictionary()  # equal models are loaded once


def _open(load: Callable[..., Any], folder: Path, precision: str) -> _Replicas:
    return _loaded.get(folder) or _loaded.setdefault(folder, _Replicas(load, folder, precision))


def _after_fork() -> None:
    for replicas in list(_loaded.values()):
        replicas.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def cuda_devices() -> int:
    """How many CUDA devices a driver reports."""
    return int(ctranslate2.get_cuda_device_count())


def open_encoder(weights: Weights, layers: int | None, precision: str) -> Encode:
    """CTranslate2 gives only an encoder's last states, so one that stops earlier is converted without the rest."""
    replicas = _open(ctranslate2.Encoder, converted(weights, precision, layers), precision)

    def encode(rows: Sequence[Sequence[int]]) -> Floats:
        return np.array(replicas.get().forward_batch(rows).last_hidden_state)

    return encode


class Int8Decoder:
    """Beam search in int8. Known `phrases` make its shortlist."""

    def __init__(self, weights: Weights, phrases: Sequence[str]) -> None:
        self._replicas = _open(ctranslate2.Translator, converted(weights, "int8", phrases=phrases), "int8")
        self._tokenizer = weights.tokenizer
        self._first_token = weights.special_token("bos")
        self._last_id = weights.special_id("eos")
        self._has_shortlist = bool(phrases)

    def decode(
        self, sources: Iterable[list[int]], search: Search, batch_size: int, shortlist: bool, stop: int | None = None
    ) -> Iterator[list[Hypothesis]]:
        """Keep the replicas busy while the caller works on earlier results."""
        ends = [self._last_id] if stop is None else [self._last_id, stop]
        shortlist = shortlist and self._has_shortlist
        step = 1 if shortlist else min(_TOGETHER, batch_size)  # sources that shared a search would share a shortlist
        remaining = iter(sources)
        pending: deque[Any] = deque()
        while batch := list(itertools.islice(remaining, step)):
            by_length = defaultdict(list)
            for source in batch:
                by_length[len(source)].append(source)
            jobs = {n: self._submit(own, shortlist, end_token=ends, **asdict(search)) for n, own in by_length.items()}
            pending.extend(jobs[len(source)].pop(0) for source in batch)
            while len(pending) + step > batch_size:
                yield self._collect(pending.popleft())
        yield from map(self._collect, pending)

    def fill(
        self, sources: Iterable[list[int]], slots: list[int], max_tokens: int, batch_size: int
    ) -> Iterator[list[Hypothesis]]:
        """A search for each slot would run the encoder for each. So the slots are taken as alternative first tokens.

        A second search, which stops there, gives the share of those tokens in the scores.
        """

        def start(source: list[int]) -> tuple[list[int], Any, Any]:
            alternatives = {"return_alternatives": True, "num_hypotheses": len(slots)}
            starts, whole = (self._greedy(source, [], 1 + size, **alternatives) for size in (0, max_tokens))
            return source, starts, whole

        def finish(source: list[int], *jobs: Any) -> list[Hypothesis]:
            starts, found = ({beam.ids[1]: beam for beam in self._collect(job)} for job in jobs)
            # A model that has hardly been trained does not yet put every slot among the likeliest tokens.
            missing = {slot: self._greedy(source, [slot], max_tokens) for slot in slots if slot not in found}
            filled = []
            for slot in slots:
                ids, total = self._collect(missing[slot])[0] if slot in missing else found[slot]
                total -= 0 if slot in missing else starts[slot].score
                filled.append(Hypothesis(ids[2:], total / len(ids[2:])))
            return filled

        pending: deque[tuple[list[int], Any, Any]] = deque()
        for source in sources:
            pending.append(start(source))
            if len(pending) >= batch_size:
                yield finish(*pending.popleft())
        yield from itertools.starmap(finish, pending)

    def _greedy(self, source: list[int], prefix: list[int], max_tokens: int, **options: Any) -> Any:
        """A job whose scores are sums of the log probabilities after the prefix."""
        spell = self._tokenizer.id_to_token
        return self._replicas.get().translate_batch(
            [list(map(spell, source))],
            target_prefix=[[self._first_token, *map(spell, prefix)]],
            beam_size=1,
            length_penalty=0,
            max_input_length=0,
            max_decoding_length=1 + len(prefix) + max_tokens,
            min_decoding_length=0,
            return_scores=True,
            return_end_token=True,
            asynchronous=True,
            **options,
        )[0]

    def _submit(
        self,
        sources: list[list[int]],
        shortlist: bool,
        num_beams: int,
        max_new_tokens: int,
        min_new_tokens: int,
        **same: Any,
    ) -> Any:
        return self._replicas.get().translate_batch(
            [list(map(self._tokenizer.id_to_token, source)) for source in sources],
            target_prefix=[[self._first_token]] * len(sources),
            beam_size=num_beams,
            num_hypotheses=num_beams,
            max_input_length=0,
            max_decoding_length=max_new_tokens,
            min_decoding_length=min_new_tokens,
            use_vmap=shortlist,
            return_scores=True,
            return_end_token=True,
            asynchronous=True,
            **same,
        )

    def _collect(self, job: Any) -> list[Hypothesis]:
        result = job.result()
        ids = (list(map(self._tokenizer.token_to_id, tokens)) for tokens in result.hypotheses)
        return list(map(Hypothesis, ids, result.scores))
