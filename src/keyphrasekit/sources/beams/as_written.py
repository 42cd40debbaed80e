"""The beams' phrases as the TPG paper's authors take them, with none of our own filters."""

from collections.abc import Sequence

from keyphrasekit.sources.beams.forms import DELIMITER
from keyphrasekit.sources.beams.votes import RawBeam
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase
from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.phrases import Phrase
from keyphrasekit.text.protocol import DIGIT, protocol_key


def paper_ranking(analysis: Analysis, windows: Sequence[Sequence[RawBeam]]) -> list[Keyphrase]:
    """Every beam's phrases in beam order, without repeats and those that have a function word at an edge.

    A phrase is scored by the first beam that holds it. A long document's windows take turns, and a score is never
    above the one before it.
    """
    turns = []
    for beams in windows:
        first: dict[str, float] = {}
        for beam in beams:
            for words in map(str.split, beam.text.split(DELIMITER)):
                if words and not has_function_edge(words):
                    first.setdefault(" ".join(words), beam.probability)
        turns += list(enumerate(first.items()))
    ranked: dict[object, Keyphrase] = {}
    ceiling = 1.0
    for _, (text, probability) in sorted(turns, key=lambda turn: turn[0]):
        phrase = _located(text, analysis)
        # Repeats by both of our keys, so that neither a reader nor the scorer misses a phrase.
        if (key := (phrase.key, protocol_key(text))) not in ranked:
            ceiling = min(ceiling, probability)
            ranked[key] = phrase.scored(ceiling)
    return list(ranked.values())


def _located(text: str, analysis: Analysis) -> Phrase:
    """The phrase with its mentions. It takes the document's spelling only where the scorer sees no difference."""
    numbered = analysis.protocol.find(text) if DIGIT in text else []
    key = analysis.product.key(analysis.slice(**numbered[0]) if numbered else text)
    found = analysis.phrase(key) if key else None
    if found and protocol_key(found.text) == protocol_key(text):
        return found
    return Phrase(key, text, found.spans if found else [])
