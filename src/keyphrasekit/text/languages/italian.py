"""Italian."""

import regex

from keyphrasekit.text.languages.base import Language, words


class Italian(Language):
    """Terms such as "qualità dell'aria". Number and gender are in the last vowel."""

    topical = words("città consiglio forza futuro generale gruppo mondo paese stati stato tempo uomo vita")
    links = words("a al all alla d da degli dei del dell della delle dello di e in l nel nell nella non per senza")
    binders = words("d degli dei del dell della delle dello di")
    plurals = (("(?<=[cg])h[ei]|i?[aeio]", ""),)
    attached = regex.compile(r"(?i)\b(?<![-'’])(?:[cdl]|un|quest|(?:a|da|de|ne|su|que)ll)['’](?=[\p{L}\p{N}«\"“])")
