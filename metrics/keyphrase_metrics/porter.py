# Generated from keyphrasekit/text/porter.py by metrics/sync.py. Do not edit.
"""Porter's stemmer (1980), with the changes of NLTK's default mode. The tests hold it to NLTK's results.

Published scores and every stored model depend on exactly these stems. No other library gives them, and importing NLTK
takes longer than all the rest of a start.
"""

from collections.abc import Mapping
from functools import lru_cache

_IRREGULAR = {
    "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie", "innings": "inning", "outings": "outing",
    "cannings": "canning",
}  # fmt: skip
_UNCHANGED = frozenset("sky news inning outing canning howe proceed exceed succeed".split())
_PLURALS = {"sses": "ss", "ies": "i", "ss": "ss", "s": ""}
_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble", "entli": "ent",
    "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive",
    "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble", "fulli": "ful",
}  # fmt: skip
_DERIVATIONS = {"icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": ""}
_SUFFIXES = dict.fromkeys("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize".split(), "")


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The stem of a word, in lower case. Stemming a stem can change it again, so call this once."""
    word = word.lower()
    if len(word) <= 2 or word in _UNCHANGED or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    word = word[:-1] if len(word) == 4 and word.endswith("ies") else _replace_ending(word, _PLURALS, least=0)
    word = _without_verb_ending(word)
    if len(word) > 2 and word.endswith("y") and _shape(word)[-2] == "c":
        word = word[:-1] + "i"

    word = _replace_ending(word, {"alli": "al"}, least=1)
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replace_ending(word, _DOUBLE_SUFFIXES, least=1)
    word = _replace_ending(word, _DERIVATIONS, least=1)
    word = _replace_ending(word, {"ion": ""} if word.endswith(("sion", "tion")) else _SUFFIXES, least=2)

    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word


def _without_verb_ending(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return _replace_ending(word, {"eed": "ee"}, least=1)
    base = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    if base == word or "v" not in _shape(base):
        return word
    if base[-2:] == base[-1] * 2 and _shape(base).endswith("c"):
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if base.endswith(("at", "bl", "iz")) or _is_short(base) else base


def _replace_ending(word: str, endings: Mapping[str, str], least: int) -> str:
    """Replace the first ending that fits, if what stands before it has at least that measure."""
    for ending, replacement in endings.items():
        if word.endswith(ending):
            base = word.removesuffix(ending)
            return base + replacement if _measure(base) >= least else word
    return word


def _is_short(base: str) -> bool:
    """Whether it is one short syllable, such as "hop", which a final e would lengthen."""
    shape = _shape(base)
    return shape == "vc" or (shape.count("vc") == 1 and shape.endswith("cvc") and base[-1] not in "wxy")


def _measure(base: str) -> int:
    return _shape(base).count("vc")


def _shape(word: str) -> str:
    """A "v" for each vowel and a "c" for any other letter. A y after a consonant is a vowel."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape
