"""Checks of the arguments that the workflows take from Python."""

import os
from typing import Any


def strings(option: str, value: Any) -> list[str]:
    """One item or a list of them. A function stands for its `package:function`."""
    items = [] if value is None else value if isinstance(value, (list, tuple)) else [value]
    names = [
        f"{i.__module__}:{i.__qualname__}" if option == "learners" and hasattr(i, "__qualname__") else i for i in items
    ]
    for name in names:
        if not isinstance(name, (str, os.PathLike)):
            raise TypeError(f"{option} takes a path or name, or a list of them, not {type(name).__name__}")
    return [str(name) for name in names]
