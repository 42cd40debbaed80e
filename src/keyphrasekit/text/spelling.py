"""One key for a word's British and American spellings."""

import re
from functools import lru_cache

# Each British pattern, with the American spelling that stands for both. A key need not be a real word.
_SPELLINGS = (
    (r"(?<=\w\w[iy])s(?=e[drs]?$|ing$|ation)", "z"),
    (r"(?<=\w{3})our|(?<=^od)our", "or"),
    (r"(?<=\w\w[bt])re(?=s?$)", "er"),
    (r"(?<=\w{3}e)ll(?=ed$|ing$|er$)", "l"),
    (r"(?<=\w)[ao]e(?=\w{3})|^oe(?=\w{3})|^ae(?=ti)", "e"),
    (r"(?<=\w{3}og)ue$", ""),
    (r"(?<=gram)me$|(?<=ag)e(?=ing$)|(?<=judg)e(?=ment)|(?<=^mo)u(?=ld)|(?<=alumin)i(?=um)", ""),
    (r"(?:(?<=defen)|(?<=offen)|(?<=licen))ce$", "se"),
    (r"(?<=sul)ph", "f"),
    (r"^grey", "gray"),
)


@lru_cache(maxsize=25_000)
def american(word: str) -> str:
    """The key of a word in lower case."""
    for pattern, replacement in _SPELLINGS:
        word = re.sub(pattern, replacement, word)
    return word
