"""The papers' key: Meng et al.'s tokens and Porter stems."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from keyphrasekit.text.porter import stem

DIGIT = "[digit]"
_MENG = re.compile(r"\[digit\]|<digit>|(?:[^\W_]|[#&+*])+|[_<>,().']")
# Thai and Lao, Myanmar, Khmer, kana and Han
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"


def meng_tokens(text: str) -> list[str]:
    """Lower-case, split at hyphens too, and write integers of two or more digits as `[digit]`."""
    return _with_digits(_MENG.findall(unicodedata.normalize("NFC", text).lower()))


def any_script_tokens(text: str) -> list[str]:
    """The same for other languages: vowel signs stay in their words, and a script without spaces goes by characters."""
    return _with_digits(_any_script().findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'")))


@cache
def _any_script() -> re.Pattern[str]:
    marks = "".join(char for char in map(chr, range(0x10000)) if unicodedata.category(char).startswith("M"))
    word = rf"(?:(?![{_UNSPACED}])(?:[^\W_]|[#&+*{marks}]))+"
    return re.compile(rf"\[digit\]|<digit>|[{_UNSPACED}]|{word}|[_<>,().']")


def _with_digits(tokens: list[str]) -> list[str]:
    return [DIGIT if token == "<digit>" or (len(token) > 1 and token.isdecimal()) else token for token in tokens]


@lru_cache(maxsize=200_000)
def protocol_key(text: str) -> tuple[str, ...]:
    """The stems by which the papers tell two phrases apart."""
    return tuple(stem(token) for token in meng_tokens(text))


class Runs:
    """The one presence test: where a phrase's keys stand as an unbroken run among a document's keys."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = tuple(keys)
        self._starts: dict[str, list[int]] = {}
        for position, key in enumerate(self._keys):
            self._starts.setdefault(key, []).append(position)

    def find(self, phrase: tuple[str, ...]) -> list[int]:
        """Every position at which the phrase starts."""
        starts = self._starts.get(phrase[0], ()) if phrase else ()
        return [start for start in starts if self._keys[start : start + len(phrase)] == phrase]
