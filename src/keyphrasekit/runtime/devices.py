"""Where models run, and in what precision."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from keyphrasekit.errors import InputError, first_line
from keyphrasekit.runtime.processes import on_cpu


def usable_device(device: Any = None) -> torch.device:
    """The device, if it works. By default it is a CUDA GPU, of which each process of a launcher takes its own.

    As in transformers, a number is the index of a GPU, and -1 is the CPU.
    """
    if isinstance(device, int):
        device = "cpu" if device < 0 else f"cuda:{device}"
    if device is not None:
        return _tried(device)
    if on_cpu() or not torch.cuda.is_available():
        return torch.device("cpu")
    try:
        return _tried(f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}")
    except InputError as error:
        warnings.warn(f"{error}. The CPU is used instead", stacklevel=2)
        return torch.device("cpu")


def _tried(device: Any) -> torch.device:
    """A GPU that is too old for this build of torch can hold a tensor, and fails only when it computes."""
    try:
        tensor = torch.ones(1, device=device) + 1
        tensor.item()
    except (AssertionError, ImportError, RuntimeError) as error:  # torch raises each for a device that it lacks
        raise InputError(f"device {str(device)!r} cannot be used: {first_line(error)}") from error
    return tensor.device


def usable_dtype(device: torch.device, dtype: str = "auto") -> torch.dtype:
    """By default bfloat16 on a CUDA device that has it, float16 on an older one, and float32 elsewhere."""
    if dtype != "auto":
        return getattr(torch, dtype)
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
