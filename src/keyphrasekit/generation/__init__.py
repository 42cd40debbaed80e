"""Keyphrase generation with BART: pseudo labels, data set builders, training and decoding."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keyphrasekit.generation.builders import LRFTBuilder, TPGBuilder

__all__ = ["LRFTBuilder", "TPGBuilder"]


def __getattr__(name: str) -> Any:
    """The builders load on first use, since tagging has no need of `datasets`."""
    if name in __all__:
        from keyphrasekit.generation import builders

        return getattr(builders, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
