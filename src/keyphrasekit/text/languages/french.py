"""French."""

import regex

from keyphrasekit.text.languages.base import Language, words


class French(Language):
    """Terms such as "base de données" and "fouille d'opinion". An elided article is a word of its own."""

    topical = words(
        "comparable comparables dos droite effet essai état force mine minimale maximale mot multiple multiples naturel"
        " naturelle naturelles nommés ouvert ouverte ouverts parole personne personnes pièce quanta relative retour"
        " sein sujet valeur voie"
    )
    links = words("à au aux d de des du en et l la le les non par pour sans sur")
    binders = words("d de des du")
    plurals = (("eaux", "eau"), ("aux", "al"), ("(?<=u)x|(?<!s)s", ""))
    attached = regex.compile(r"(?i)\b(?<![-'’])(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’](?=[\p{L}\p{N}«\"“])")
