"""The entries that a text holds, and those that a model's phrases stand for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Keyphrase, Span
from keyphrasekit.text.keys import Key
from keyphrasekit.text.vocabulary import Entry, Vocabulary

Matches = dict[int, list[Span]]
_BROADER = 0.5  # the share of a phrase's score that goes to an entry which is only its head
_ACRONYM = 5  # letters at most


def find_entries(vocabulary: Vocabulary, analysis: Analysis) -> Matches:
    """The mentions of each entry that the text holds, in the text's order."""
    found: defaultdict[int, set[tuple[bool, int, int]]] = defaultdict(set)
    for wording in vocabulary.index.within([analysis.product.keys], analysis.language):
        spans = analysis.product.find(wording)
        if _needs_capitals(wording, vocabulary):
            spans = [span for span in spans if analysis.slice(**span).removesuffix("s").isupper()]
        for place in vocabulary.meanings(wording, analysis.language.code) if spans else ():
            found[place].update((span["field"] == "text", span["start"], -span["end"]) for span in spans)
    matches: Matches = {}
    for place in sorted(found):
        own = matches[place] = []
        for in_text, start, end in sorted(found[place]):
            span = Span(field="text" if in_text else "title", start=start, end=-end)
            if not own or own[-1]["field"] != span["field"] or own[-1]["end"] <= start:  # two wordings may overlap
                own.append(span)
    return matches


def phrase_scores(vocabulary: Vocabulary, analysis: Analysis, phrases: Iterable[tuple[str, float]]) -> dict[int, float]:
    """Each entry's best score among the phrases that stand for it. "deep neural network" speaks for "network" too."""
    scores: dict[Key, float] = {}
    capitals: set[str] = set()
    for phrase, score in phrases:
        capitals.update(word.removesuffix("s") for word in phrase.split())
        key = analysis.product.key(phrase)
        for start in range(len(key)):
            scores[key[start:]] = max(score * (_BROADER if start else 1), scores.get(key[start:], 0))
    entries: dict[int, float] = {}
    for wording in vocabulary.index.within(list(scores), analysis.language):
        key = analysis.product.key(wording)
        if key in scores and (wording in capitals or not _needs_capitals(wording, vocabulary)):
            for place in vocabulary.meanings(wording, analysis.language.code):
                entries[place] = max(scores[key], entries.get(place, 0))
    return entries


def _needs_capitals(wording: str, vocabulary: Vocabulary) -> bool:
    """A thesaurus has so many acronyms, such as PET, that there only capitals match one."""
    return vocabulary.has_ids and wording.isupper() and wording.isalpha() and len(wording) <= _ACRONYM


def match_features(matches: Mapping[int, Sequence[Span]], analysis: Analysis) -> dict[str, dict[int, float]]:
    """What the mentions say of each entry. One that lies within a longer entry's mention is not `free`."""
    ends: dict[tuple[str, int], int] = {}  # how far the longest mention that starts at a place reaches
    for span in (span for spans in matches.values() for span in spans):
        ends[span["field"], span["start"]] = max(span["end"], ends.get((span["field"], span["start"]), 0))
    outermost = set()
    field, reach = "", 0
    for (own, start), end in sorted(ends.items()):
        if own != field or end > reach:
            outermost.add((own, start, end))
            field, reach = own, end
    length = max(1, len(analysis.document.text))
    features: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for place, spans in matches.items():
        free = [span for span in spans if (span["field"], span["start"], span["end"]) in outermost]
        features["matched"][place] = 1
        features["mentions"][place] = math.log1p(len(spans))
        features["free"][place] = math.log1p(len(free))
        features["in_title"][place] = spans[0]["field"] == "title"
        features["early"][place] = 1 if spans[0]["field"] == "title" else 1 - spans[0]["start"] / length
        features["matched_words"][place] = math.log(len(analysis.slice(**spans[0]).replace("-", " ").split()) or 1)
    return features


def as_result(entry: Entry, score: float, spans: list[Span], analysis: Analysis) -> Keyphrase:
    """An entry as users get it, by its label in the document's language."""
    result = Keyphrase(
        keyphrase=entry.label_in(analysis.language.code), score=round(score, 6), present=bool(spans), spans=spans
    )
    if entry.uri:
        result["uri"] = entry.uri
    if entry.notation:
        result["notation"] = entry.notation
    return result
