"""The pre-training tasks that the TPG paper compares its own with. All their targets are model-labelled."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from keyphrasekit.generation.matching import label_index, label_key
from keyphrasekit.generation.salient_spans import salient_spans, short_noun_phrases, word_counts
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.sources.beams.forms import MASK, write_phrase, write_source, write_target
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document

OBJECTIVES = ("tpg", "title", "ssp-m", "ssp-d", "ssr-m", "ssr-d", "bank")
Pair = tuple[str, str]  # a source and its target
Key = tuple[str, ...]
_EACH_KIND = 5
_COMPARED = 100  # of a kind, by TF-IDF, before any is embedded


def other_pairs(
    objective: str, documents: Sequence[Document], form: str, tagger: str, embed: Callable[[], Embed]
) -> Iterator[Pair]:
    """A pair for each document."""
    if objective == "title":
        return (
            (write_source(Analysis(replace(d, title="")), form), write_source(Analysis(replace(d, text="")), form))
            for d in documents
        )
    if objective == "bank":
        return _bank_pairs(documents, form, tagger, embed())
    return _salient_pairs(documents, form, tagger, restore=objective.startswith("ssr"), delete=objective.endswith("d"))


def _salient_pairs(
    documents: Sequence[Document], form: str, tagger: str, restore: bool, delete: bool
) -> Iterator[Pair]:
    """After Wu et al. (2022): every other salient span is masked or deleted. The target is the spans, or the text."""
    for analysis, phrases in salient_spans(documents, tagger, form):
        index = label_index(analysis, form)
        source = write_source(analysis, form, [span for p in phrases[::2] for span in index.find(p)])
        target = write_source(analysis, form) if restore else write_target(write_phrase(p, form) for p in phrases)
        yield " ".join(source.replace(MASK, " ").split()) if delete else source, target


def _bank_pairs(documents: Sequence[Document], form: str, tagger: str, embed: Embed) -> Iterator[Pair]:
    """After AutoKeyGen (Shen et al., 2022). An absent phrase is another document's, with all its words in this one.

    Phrases are ranked by the geometric mean of their embedding's and their words' likeness to the document.
    """
    own = [{label_key(p, form): p for p in short_noun_phrases(Analysis(d), tagger)} for d in documents]
    spread = Counter(word for d in documents for word in word_counts(Analysis(d), form))
    by_rarest: defaultdict[str, dict[Key, str]] = defaultdict(dict)
    for key, phrase in (pair for found in own for pair in found.items() if len(pair[0]) > 1):
        by_rarest[min(key, key=spread.__getitem__)].setdefault(key, phrase)

    def pair(document: Document, present: dict[Key, str]) -> Pair:
        analysis = Analysis(document)
        counts = word_counts(analysis, form)
        index = label_index(analysis, form)
        weights = {word: n * math.log((len(documents) + 1) / spread[word]) for word, n in counts.items()}
        covered = ((k, p) for word in counts for k, p in by_rarest.get(word, {}).items() if all(w in counts for w in k))
        absent = {key: p for key, p in covered if not index.find(p)}
        target = []
        for found in (present, absent):
            lexical = {p: sum(weights.get(w, 0) for w in key) / math.sqrt(len(key)) for key, p in found.items() if key}
            phrases = sorted(lexical, key=lambda p: -lexical[p])[:_COMPARED]
            body, *vectors = embed([write_source(analysis, "natural"), *phrases])
            scores = {
                p: lexical[p] * max(0.0, float(vector @ body)) for p, vector in zip(phrases, vectors, strict=True)
            }
            target += sorted(phrases, key=lambda p: -scores[p])[:_EACH_KIND]
        return write_source(analysis, form, separator=""), write_target(write_phrase(p, form) for p in target)

    return map(pair, documents, own)
