"""Whether an English model can be trusted with a text."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

_ENGLISH_ONLY = frozenset(["and", "are", "for", "from", "of", "that", "the", "this", "with"])
_ENGLISH_SHARE = 0.06  # a text with this share of those words needs no detector, which is slow to load
_SHORT = 6  # words; the detector cannot be trusted with fewer, if they are in Latin letters
_SURE = 0.01


def is_english(words: Sequence[str]) -> bool:
    """False only when a language detector gives English next to no chance."""
    text = " ".join(words[:300]).lower()
    if len(words) < _SHORT and (not words or re.search("[a-z]", text)):
        return True
    if sum(word.lower() in _ENGLISH_ONLY for word in words) > _ENGLISH_SHARE * len(words):
        return True
    return bool(dict(_detector().rank(text))["en"] > _SURE)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
