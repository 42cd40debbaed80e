"""Which language a document is in, by py3langid. In doubt it is English, whose models are the better ones."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

import regex

from keyphrasekit.text.document import Document
from keyphrasekit.text.languages import LISTED
from keyphrasekit.text.markup import noise_spans

_READ = 2_000  # characters of each field
_SAMPLE = 1_000  # documents
_MOSTLY = 2 / 3
_ENGLISH_ONLY = re.compile(
    r" (?:and|are|been|between|for|from|how|into|its|of|our|such|that|the|their|these|they|this|using|were|what|when"
    r"|which|with|you)(?= )"
)
_PLAINLY_ENGLISH = 0.008  # of those words to a character
_BYTES_EACH = 1.2  # other scripts take two or three for a character
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]*+")
_OTHER_SCRIPT = regex.compile(r"(?=\p{L})[^\p{Latin}\p{Common}]")
_PRIOR = 3  # for a listed language: a short Portuguese text is about as like Galician
# For text in Latin letters: up to how many words, and the odds by which another language must then beat English.
_ODDS = ((3, 2_000), (19, 300), (float("inf"), 10))


def detect(document: Document) -> str:
    """An ISO 639-1 code. Plain English prose is passed without the detector, which takes a second to load."""
    if _is_plainly_english(max(document.title, document.text, key=len)[:_READ]):
        return "en"
    text = f"{document.title[:_READ]} {document.text[:_READ]}"
    for start, end in reversed(list(noise_spans(text))):
        text = f"{text[:start]} {text[end:]}"
    words = _WORD.findall(text.lower())
    text = " ".join(words)
    if text.isascii() and len(words) <= _ODDS[0][0]:
        return "en"
    ranked = _detector().rank(text)
    # Latin is what the names of species and organs look like.
    chances = Counter({c: p * _PRIOR ** (c in LISTED) for c, p in ranked if len(c) == 2 and c not in ("en", "la")})
    [(code, chance)] = chances.most_common(1)
    if 2 * len(_OTHER_SCRIPT.findall(text)) > len(text) > 1:
        return str(code)
    odds = next(odds for most, odds in _ODDS if len(words) <= most)
    return str(code) if chance > odds * dict(ranked)["en"] else "en"


def _is_plainly_english(text: str) -> bool:
    is_latin = len(text.encode(errors="replace")) < _BYTES_EACH * len(text)
    return is_latin and len(_ENGLISH_ONLY.findall(f" {text.lower()} ")) > _PLAINLY_ENGLISH * len(text)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def main_language(documents: Iterable[Document]) -> str:
    """English, if that is what most of a collection's first documents are in, and else the commonest other language."""
    counts = Counter(map(detect, itertools.islice(documents, _SAMPLE)))
    english = counts.pop("en", 0)
    return "en" if english >= _MOSTLY * (english + counts.total()) else counts.most_common(1)[0][0]
