"""Where models run, and in what precision."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import torch
from threadpoolctl import ThreadpoolController

from keyphrasekit.errors import InputError, check_choice, first_line
from keyphrasekit.runtime.processes import on_cpu

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def usable_device(device: Any = None) -> torch.device:
    """The device, if this machine has it. By default a GPU, of which each process of a launcher takes its own."""
    if device is None:
        found = torch.accelerator.current_accelerator(check_available=True)
        if found is None or on_cpu():
            return torch.device("cpu")
        device = torch.device(found.type, int(os.environ.get("LOCAL_RANK", 0)) % torch.accelerator.device_count())
    try:
        return torch.empty(0, device=device).device
    except (AssertionError, ImportError, RuntimeError) as error:  # torch raises each for a device that it lacks
        raise InputError(f"device {str(device)!r} cannot be used: {first_line(error)}") from error


def usable_dtype(device: torch.device, dtype: Any = "auto") -> torch.dtype:
    """By default bfloat16 on a CUDA device that has it, float16 on an older one, and float32 elsewhere."""
    if dtype not in ("auto", None):
        check_choice("dtype", name := str(dtype).removeprefix("torch."), ["auto", *_DTYPES])
        return _DTYPES[name]
    if device.type != "cuda":
        return torch.float32
    with torch.cuda.device(device):
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def mixed_precision(precision: str) -> str:
    """A recipe's `precision` as the trainers name it."""
    if precision == "auto":
        return {torch.bfloat16: "bf16", torch.float16: "fp16"}.get(usable_dtype(usable_device()), "no")
    if precision == "fp16" and usable_device().type == "cpu":
        raise InputError("precision: fp16 needs a GPU")
    return "no" if precision == "fp32" else precision


def half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Mixed precision on a CUDA device, for a model that is held in float32."""
    on = device.type == "cuda"
    context: AbstractContextManager[Any] = torch.autocast(
        "cuda" if on else "cpu", usable_dtype(device) if on else None, on
    )
    return context


@contextmanager
def only_device(device: str | None) -> Iterator[None]:
    """Hide the other devices from the trainers, which choose for themselves. It must come before any use of CUDA."""
    kind, _, index = (device or "").partition(":")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    settings = {"ACCELERATE_USE_CPU": "true"} if kind == "cpu" else {}
    if kind == "cuda" and index.isdecimal() and torch.cuda.is_initialized():
        if int(index):
            raise InputError(f"CUDA is in use already, so {device} cannot be chosen: set CUDA_VISIBLE_DEVICES={index}")
    elif kind == "cuda" and index.isdecimal():
        settings["CUDA_VISIBLE_DEVICES"] = [*visible.split(",")[int(index) :], ""][0] if visible is not None else index
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        if device and not (settings and kind == "cuda" and torch.cuda.is_available()):
            usable_device(device)
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name) if value is None else os.environ.update({name: value})


@contextmanager
def one_thread() -> Iterator[None]:
    """For torch's work beside the decoder's replicas, where its threads would only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For NumPy's small products between torch's. Its idle threads spin, which can halve torch's speed."""
    with _blas().limit(limits=1):
        yield


@cache
def _blas() -> Any:
    return ThreadpoolController().select(internal_api="openblas").select(threading_layer="pthreads")
