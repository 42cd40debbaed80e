"""Spanish."""

from keyphrasekit.text.keys import fold
from keyphrasekit.text.languages.base import Language, words

_UNSTRESSED = str.maketrans("áéíóú", "aeiou")


class Spanish(Language):
    """Terms such as "base de datos". A plural's "es" and a singular's "e" both go, so that they meet."""

    topical = words(
        "acuerdo cuenta embargo empleo estado estados general medio mayor pais poder sal tiempo trabajo uso valor"
        " verdad"
    )
    links = words("a al con de del el en la las los no para por sin y")
    in_names = ("Buenos", "Gran", "Nueva", "Nuevo")
    binders = words("de del")
    plurals = (("ces?", "z"), (r"(?<=\w{3})[es]+", ""))

    def word_key(self, word: str) -> str:
        """An accent comes and goes with the plural, as in "región" and "regiones"."""
        return super().word_key(fold(word).translate(_UNSTRESSED))
