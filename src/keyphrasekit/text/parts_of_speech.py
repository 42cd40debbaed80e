"""Part-of-speech taggers, both giving the Penn tags that the paper's grammar is written in."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from keyphrasekit.errors import InputError, check_choice
from keyphrasekit.text import hanta
from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.tokens import Token

TAGGERS = ("hanta", "nltk")

_ASCII_QUOTES = str.maketrans("‘’“”‐‑–", "''\"\"---", "\u00ad\r\n ")
_LIKELY = 2  # a tag whose log probability is within this of the best one's
_RAREST = -14.0  # a log probability
_DETERMINERS = frozenset(["AT0", "DPS", "AJ0"])


def tag(tokens: Sequence[Token], tagger: str = "hanta") -> list[str]:
    """One tag for each token of a sentence. Markup and punctuation are never nouns or adjectives."""
    check_choice("tagger", tagger, TAGGERS)
    words = [_tagger_form(token) for token in tokens]
    tags = _hanta(*words) if tagger == "hanta" else _nltk()(words)
    return [tag if token.kind == "word" else "SYM" for token, tag in zip(tokens, tags, strict=True)]


def _tagger_form(token: Token) -> str:
    if token.kind in ("noise", "placeholder"):
        return ","
    word = unicodedata.normalize("NFKC", token.text).translate(_ASCII_QUOTES) or ","
    return word if len(word) <= 32 else word[:16] + word[-16:]  # HanTa's time is quadratic in a word's length


@lru_cache(maxsize=25_000)
def usual_class(word: str) -> str:
    """Whether a word is mostly a noun, adjective, infinitive, verb or other. It is quicker than tagging a sentence."""
    form = _tagger_form(Token(word, 0, len(word), "word"))
    if not form[1:].islower() or not form.replace("-", "").isalpha():  # a name, such as iPhone or CO2
        return "noun"
    c5, *others = [label for label, _ in hanta.model().tag_word(form.lower(), cutoff=_LIKELY)] or ["NN"]
    if c5.startswith(("NN", "NP", "UNC", "ZZ")):
        return "adjective" if "AJ0" in others and is_common_word(form.lower()) else "noun"  # as with "novel"
    if c5.startswith("AJ") or "-" in form:
        return "adjective"
    return "infinitive" if c5 in ("VVB", "VVI") else "verb" if c5.startswith("V") else "other"


def is_proper(word: str) -> bool:
    """Whether a word is mostly a proper noun, or is one that the tagger lacks."""
    known = hanta.model().cache.get(word.lower())
    return not known or hanta.model().int2tag[max(known, key=lambda pair: pair[1])[0]] == "NP0"


def is_common_word(word: str) -> bool:
    """Whether a word is among the 29,000 that the tagger knows whole."""
    return word in hanta.model().cache


@lru_cache(maxsize=25_000)
def rarity(word: str) -> float:
    """How rare a word is in general English, from about 0.2 for the commonest to 1 for one that the tagger lacks."""
    known = hanta.model().cache.get(word.lower())
    return min(1.0, max(chance for _, chance in known) / _RAREST) if known else 1.0


def is_title_case(words: Sequence[str]) -> bool:
    """Whether A Sentence Is Written Like This."""
    content = [word for word in words if word[0].isalpha() and not is_function_word(word)]
    return len(content) >= 3 and sum(word[0].isupper() for word in content) >= 0.8 * len(content)


@lru_cache(maxsize=16_000)  # titles are tagged twice in mining, and a corpus once for each fit
def _hanta(*words: str) -> list[str]:
    tags = hanta.c5_tags(_without_title_case(list(words)))
    return [_penn(word, c5, before) for word, c5, before in zip(words, tags, ["", *tags], strict=False)]


def _without_title_case(words: list[str]) -> list[str]:
    """Its capitals would make every word a proper noun."""
    return [word.lower() if word.istitle() else word for word in words] if is_title_case(words) else words


def _penn(word: str, c5: str, before: str) -> str:
    """Map a C5 tag, and mend what a tagger trained on general English gets wrong in technical text."""
    if is_function_word(word):
        return "IN"
    if not any(char.isalpha() for char in word):
        return "CD"
    if c5.startswith("AJ0"):
        return "JJ"
    is_name = any(char.isupper() for char in word[1:]) or any(char.isdigit() or char in "+#" for char in word)
    if "-" in word and word.endswith(("ed", "ing")) and not c5.startswith("NN"):
        return "JJ"
    if c5.startswith(("NN", "NP")) or c5 in ("UNC", "ZZ0") or (is_name and c5 != "ORD"):
        return "NN"
    if "-" in word or (c5 in ("VVN", "VVG") and before in _DETERMINERS):
        return "JJ"
    return "X"


@cache
def _nltk() -> Callable[[list[str]], list[str]]:
    from nltk.tag import PerceptronTagger

    try:
        model = PerceptronTagger()
    except LookupError:
        raise InputError(
            "tagger='nltk' needs its model: run python -m nltk.downloader averaged_perceptron_tagger_eng"
        ) from None
    return lambda words: [tag for _, tag in model.tag(words)]
