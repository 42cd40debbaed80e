"""How training matches labels: by the stem key, under which IL-17 is not IL-23. The paper form has the papers' key."""

from collections.abc import Sequence
from functools import partial

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import Key
from keyphrasekit.text.languages import ENGLISH
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.presence import ProductIndex, ProtocolIndex
from keyphrasekit.text.protocol import protocol_key
from keyphrasekit.text.tokens import Token


class StemIndex(ProductIndex):
    """Finds a phrase's mentions by its stem key."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis.sentences, analysis.language)
        self._product = analysis.product

    def _keyed_parts(self, token: Token) -> list[tuple[str, Token]]:
        return [(self._language.stem_key((key,))[0], part) for key, part in super()._keyed_parts(token)]

    def key(self, phrase: str) -> Key:
        """The phrase's stem key, with its words read as the document spells them."""
        return self._language.stem_key(self._product.key(phrase))


LabelIndex = StemIndex | ProtocolIndex


def label_key(phrase: str, form: str = "natural", language: Language = ENGLISH) -> Key:
    """The key under which two labels are one."""
    return protocol_key(phrase) if form == "paper" else language.stem_key(language.key(phrase))


def label_index(analysis: Analysis, form: str = "natural") -> LabelIndex:
    """An index whose `find` gives a label's mentions."""
    return analysis.protocol if form == "paper" else StemIndex(analysis)


def match_labels(phrases: Sequence[str], document: Document, language: Language = ENGLISH) -> tuple[list[bool], int]:
    """Which phrases are the first to match one of the document's keyphrases, and how many keyphrases it has."""
    key_of = partial(label_key, language=language)
    gold = {key_of(variant): key_of(variants[0]) for variants in document.keyphrases for variant in variants}
    left = set(gold.values())
    hits = []
    for key in map(gold.get, map(key_of, phrases)):
        hits.append(key in left)
        left -= {key}
    return hits, len(set(gold.values()))
