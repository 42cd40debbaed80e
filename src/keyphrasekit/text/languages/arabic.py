"""Arabic. Offsets count characters in reading order, whichever way the text is shown."""

import regex

from keyphrasekit.text.keys import fold
from keyphrasekit.text.languages.base import Language, words

_MARKS = regex.compile(r"[\p{Mn}\u0640]")  # vowel signs, and the stroke that stretches a word
_ARTICLE = regex.compile(r"^(?:ال|لل)(?=\w{2})")
_LETTERS = str.maketrans("أإآىة", "ااايه")


class Arabic(Language):
    """A conjunction or preposition before the article is a word of its own. The article is left out of the key."""

    links = words("و ب ف ك في من على عن غير")
    attached = regex.compile(r"\b[وبفك](?=ال\w{3})")
    inflected = regex.compile("^لل")

    def is_function_word(self, word: str) -> bool:
        bare = _MARKS.sub("", word)
        return super().is_function_word(bare) or super().is_function_word(bare.removeprefix("و"))

    def word_key(self, word: str) -> str:
        return _ARTICLE.sub("", _MARKS.sub("", fold(word))).translate(_LETTERS)

    def stem_key(self, key: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self.stem, key))
