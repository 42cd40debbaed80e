"""Languages' codes, and their Snowball stemmers."""

from functools import lru_cache
from typing import Any

from keyphrasekit.errors import InputError

ISO_639_1 = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo
    es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg
    ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn
    no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta
    te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()
)
_SHARED = {"nb": "no", "nn": "no"}


def check_language(code: object, *others: str) -> None:
    """Refuse what is neither a language's code nor one of the `others`."""
    if not (isinstance(code, str) and (code in ISO_639_1 or code in others)):
        also = "".join(f"{other!r} or " for other in others)
        raise InputError(f"language must be {also}an ISO 639-1 code, such as 'de', 'ja' or 'zh', not {code!r}")


def library_code(code: str) -> str:
    """The code under which libraries keep a language's stemmer and stop list."""
    return _SHARED.get(code, code)


@lru_cache(maxsize=100_000)
def snowball_stem(code: str, word: str) -> str:
    """A word in lower case by its stem. A stemmer is made each time, which is cheap, since threads cannot share one."""
    if any(map(str.isdigit, word)) or not has_stemmer(code):
        return word
    return str(_stemmer(code).stemWord(word.encode(errors="replace").decode()))


@lru_cache
def has_stemmer(code: str) -> bool:
    """Whether Snowball has one for the language."""
    try:
        return _stemmer(code) is not None
    except KeyError:
        return False


def _stemmer(code: str) -> Any:
    from Stemmer import Stemmer

    return Stemmer(library_code(code), 0)
