"""Russian."""

import regex

from keyphrasekit.text.languages.base import Language, words


class Russian(Language):
    """The stemmer joins a term's cases, and a mention in the nominative is shown if the text has one."""

    topical = words(
        "белый вода война глаз голос город дом деньги дорога душа жена женщина жизнь земля книга мать машина мир мира"
        " москва народ работа ребенок россия русский свет сила советский страна человек"
    )
    links = words("в для и на о по с")
    # The first word has an ending that a nominative hardly ever has.
    inflected = regex.compile(r"(?i)^[\w-]*(?:[уюы]|ии|[оеыи]м|[аяыи]ми|[аяыи]х|[ое]го|[ое]й|[ое]в|[ая]м|[^иоыье]е)\b")

    def stem(self, word: str) -> str:
        """Twice, since Snowball takes the end of a noun such as "Иран" for a verb's, but not that of "Ираном"."""
        once = super().stem(word)
        return twice if len(twice := super().stem(once)) > 2 else once
