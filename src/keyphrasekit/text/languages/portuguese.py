"""Portuguese."""

from keyphrasekit.text.languages.base import Language, words


class Portuguese(Language):
    """Terms such as "produtores de leite"."""

    topical = words(
        "apoio área conselho corrente direita estado geral grupo local maioria meio menor menores obra poder povo"
        " sistema tempo trabalho valor verdade viagem"
    )
    links = words("a à ao aos às com da das de do dos e em na não nas no nos o para por sem")
    in_names = ("Boa", "Bom", "Grande", "Nova", "Novo", "São")
    binders = words("da das de do dos")
    plurals = (("[õã]es", "ão"), ("ais", "al"), ("[eé]is", "el"), ("ns", "m"), (r"(?<=\w{3})[eês]+", ""))
