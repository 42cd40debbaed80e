"""German."""

from collections.abc import Sequence

import regex

from keyphrasekit.text.languages.base import Language, words


class German(Language):
    """A term is mostly one compound noun, or adjectives and a noun. Every noun has a capital."""

    topical = words("dasein gott mann mensch menschen mittel ordnung recht rechte suche zeit")
    links = words("der des für im in und von zur")
    inflected = regex.compile(r"^\p{Ll}+e[mnrs] |(?<!e)es$")  # as in "erneuerbarer Energien" and "Gesetzes"
    capitals_mark_names = False

    def is_phrase(self, words: Sequence[str]) -> bool:
        """It ends in a noun, and no adjective or verb comes right after one."""
        capitals = [not word.islower() for word in words]
        is_adjective = [word.islower() and not self.is_function_word(word) for word in words]
        follows_noun = any(noun and adjective for noun, adjective in zip(capitals, is_adjective[1:], strict=False))
        return capitals[-1] and not follows_noun and super().is_phrase(words)
