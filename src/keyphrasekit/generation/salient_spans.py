"""Pseudo labels for texts without titles: salient spans, after Wu et al. (2022)."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keyphrasekit.generation.matching import label_index, label_key
from keyphrasekit.generation.pseudo_labels import MAX_WORDS
from keyphrasekit.sources.beams.forms import write_phrase, write_source, write_target
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.noun_phrases import noun_phrases

_SPANS = 8
_MASK_EVERY = 3


class Salient(NamedTuple):
    """A document's salient phrases, best first."""

    analysis: Analysis
    phrases: list[str]

    def row(self, form: str) -> dict[str, str]:
        """The text with every third phrase masked, and then the phrases that are left followed by those."""
        masked = self.phrases[_MASK_EVERY - 1 :: _MASK_EVERY]
        index = label_index(self.analysis, form)
        spans = [span for phrase in masked for span in index.find(phrase)]
        target = [*(phrase for phrase in self.phrases if phrase not in masked), *masked]
        return {
            "source": write_source(self.analysis, form, spans),
            "target": write_target(write_phrase(phrase, form) for phrase in target),
        }


def salient_spans(documents: Sequence[Document], tagger: str = "hanta", form: str = "natural") -> list[Salient]:
    """The noun phrases that best set each document apart from the others, by TF-IDF."""
    analyses = list(map(Analysis, documents))
    spread = Counter(word for analysis in analyses for word in word_counts(analysis, form))

    def best(analysis: Analysis) -> list[str]:
        found = short_noun_phrases(analysis, tagger)
        counts = Counter(label_key(phrase, form) for phrase in found)
        spellings = {label_key(phrase, form): phrase for phrase in reversed(found)}
        rarity = {key: sum(math.log((len(analyses) + 1) / max(1, spread[word])) for word in key) for key in counts}
        keys = sorted(filter(None, counts), key=lambda key: -counts[key] * rarity[key] / math.sqrt(len(key)))
        return [spellings[key] for key in keys[:_SPANS]]

    return [Salient(analysis, best(analysis)) for analysis in analyses]


def word_counts(analysis: Analysis, form: str) -> Counter[str]:
    """How often each word's key occurs."""
    return Counter(key for word in analysis.plain_words for key in label_key(word, form))


def short_noun_phrases(analysis: Analysis, tagger: str) -> list[str]:
    """Those that could be keyphrases, with repeats."""
    return [
        p.text for p in noun_phrases(analysis, tagger) if len(p.words) <= MAX_WORDS and not has_function_edge(p.words)
    ]
