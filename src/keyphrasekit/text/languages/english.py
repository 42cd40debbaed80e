"""English. Its rules are in `keys` and `function_words`, since the models that know only English use them directly."""

from keyphrasekit.text.function_words import is_function_word
from keyphrasekit.text.keys import product_key, stem_key, word_key
from keyphrasekit.text.languages.base import Language, words
from keyphrasekit.text.porter import stem


class English(Language):
    """The one language with a part-of-speech tagger."""

    binders = words("of")
    is_function_word = staticmethod(is_function_word)
    word_key = staticmethod(word_key)
    key = staticmethod(product_key)
    stem = staticmethod(stem)
    stem_key = staticmethod(stem_key)
