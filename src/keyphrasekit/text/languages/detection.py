"""Which language a text is in. In doubt it is English, since the English models are the better ones."""

from collections.abc import Sequence
from functools import cache
from typing import Any

_ENGLISH_ONLY = frozenset(["and", "are", "for", "from", "of", "that", "the", "this", "with"])


def detect(sentences: Sequence[Any]) -> str:
    words = [t.text for s in sentences for t in s.tokens if t.kind == "word"]
    text = " ".join(words[:300]).lower()
    if not words or (len(words) < 6 and text.isascii()):
        return "en"
    if sum(word.lower() in _ENGLISH_ONLY for word in words) > 0.06 * len(words) and len(text.encode()) < 1.1 * len(
        text
    ):
        return "en"
    ranked = _detector().rank(text)
    return "en" if dict(ranked)["en"] > 0.01 else next(code for code, _ in ranked if len(code) == 2)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
