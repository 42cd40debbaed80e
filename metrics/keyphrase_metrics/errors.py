# Generated from keyphrasekit/errors.py by metrics/sync.py. Do not edit.
"""The error that marks a mistake in what a user gave us."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Real

_TRAINING = ("accelerate", "datasets", "gensim", "nltk", "peft", "sentence_transformers", "sklearn", "tensorboard")
_INSTALLS = {
    **dict.fromkeys(("torch", "transformers"), "torch==2.13.0 ."),
    **dict.fromkeys(_TRAINING, '".[train]"'),
    "gradio": '".[demo]"',
    **dict.fromkeys(("fastapi", "starlette", "uvicorn"), '".[serve]"'),
    **dict.fromkeys(("dask", "distributed"), '".[cluster]"'),
}


class InputError(ValueError):
    """Bad input, option or file. The message is one line that names the cause and the place."""


@contextmanager
def needing_extras() -> Iterator[None]:
    """Turn a failed import of an optional package into an `InputError` that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _INSTALLS:
            raise
        raise InputError(
            f"{package} is missing: run pip install {_INSTALLS[package]} in keyphrasekit's folder"
        ) from error


def suggestion(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    choices = list(known)
    close = difflib.get_close_matches(str(name), choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def check_choice(option: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of `choices`."""
    known = list(choices)
    if value not in known:
        raise InputError(f"{option} cannot be {value!r}: choose from {', '.join(known)}")


def check_count(option: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{option} must be a whole number of at least {least}, not {value!r}")


def check_share(option: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{option} must be a number from 0 to 1, not {value!r}")


def first_line(error: BaseException) -> str:
    """Another library's error, cut down to fit in one of ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
