"""Join the words that a line break or a subscript's markup has split, without moving any offset."""

import regex

from keyphrasekit.text.parts_of_speech import is_common_word

SOFT_HYPHEN = "\u00ad"  # may stand within a word, and is left out wherever a word is keyed or shown

_SCRIPT = regex.compile(
    r"(?<=[\p{L}\p{N}])(?:"
    r"(?i:<(?:jats:|mml:)?(?:sub|inf)>(?P<kept>[\p{L}\p{N}.]{1,8})</(?:jats:|mml:)?(?:sub|inf)>)"
    r"|(?<=\b\p{L}{1,2})(?i:<(?:jats:)?sup>(?P<kept>\d\+?|\+)</(?:jats:)?sup>)"  # after a longer word it is a citation
    r"|\$_(?:\{(?P<kept>[\p{L}\p{N}.]{1,8})\}|(?P<kept>[\p{L}\p{N}]))\$"
    r")"
)
_WRAP = regex.compile(r"[-‐‑](?<=\b(?P<first>\p{L}\p{Ll}{1,30}).)[ \t]?\r?\n[ \t]{0,16}+(?=(?P<second>\p{Ll}{2,30})\b)")
_PREFIXES = frozenset(
    "auto bio counter hyper hypo inter intra macro micro mis over pre re sub super trans under".split()
)


def join_broken_words(text: str) -> str:
    """The text at the same length, with soft hyphens in place of the tags in CO<sub>2</sub>, and of a word's wrap."""
    if "<" in text or "$_" in text:
        text = _SCRIPT.sub(_keep_script, text)
    if "\n" in text and _WRAP.search(text):
        words = frozenset(regex.findall(r"\p{L}++(?:-\p{L}++)?", text.lower()))
        text = _WRAP.sub(lambda wrap: SOFT_HYPHEN * len(wrap[0]) if _is_one_word(wrap, words) else wrap[0], text)
    return text


def _keep_script(match: regex.Match[str]) -> str:
    return (SOFT_HYPHEN * (match.start("kept") - match.start()) + match["kept"]).ljust(len(match[0]), SOFT_HYPHEN)


def _is_one_word(wrap: regex.Match[str], words: frozenset[str]) -> bool:
    """The text's own spelling elsewhere decides. Otherwise only two English words make a compound."""
    first = wrap["first"].lower()
    second = wrap["second"]
    if f"{first}-{second}" in words or first + second in words:
        return first + second in words
    is_word = len(second) > 3 and is_common_word(second)
    return first in _PREFIXES or is_common_word(first + second) or not is_word
