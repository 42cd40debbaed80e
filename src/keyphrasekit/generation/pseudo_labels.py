"""Pseudo labels from a title and a body: section 3.1 of Kang and Shin (2024)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from keyphrasekit.generation.matching import LabelIndex, label_index, label_key
from keyphrasekit.runtime.embeddings import Embed
from keyphrasekit.sources.beams.forms import write_phrase, write_source, write_target
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.noun_phrases import NounPhrase, noun_phrases

MAX_WORDS = 4
MAX_TITLE_ABSENT = 10
BODY_PRESENT = 5
BODY_MASKED = 5


class TitlePhrases(NamedTuple):
    """A title's noun phrases, split by whether the body holds them."""

    body: Analysis
    body_index: LabelIndex
    present: list[NounPhrase]
    absent: list[NounPhrase]


@dataclass(frozen=True)
class PseudoLabel:
    """The masked body, and the paper's four lists."""

    source: str
    title_present: list[str]
    body_present: list[str]
    title_absent: list[str]
    body_absent: list[str]

    @property
    def target(self) -> str:
        """The lists in Pres-Abs order, the title's phrases before the body's."""
        return write_target([*self.title_present, *self.body_present, *self.title_absent, *self.body_absent])


def title_phrases(document: Document, tagger: str = "hanta", form: str = "natural") -> TitlePhrases:
    """The cheap first step, which is all that Table 1 and the filter on absent phrases need."""
    body = Analysis(replace(document, title=""))
    index = label_index(body, form)
    phrases = _distinct(_short(noun_phrases(Analysis(replace(document, text="")), tagger)), form)
    present = [phrase for phrase in phrases if index.find(phrase.text)]
    return TitlePhrases(body, index, present, [phrase for phrase in phrases if phrase not in present])


def mine(
    titles: Sequence[TitlePhrases], embed: Embed, form: str = "natural", tagger: str = "hanta", subphrases: bool = True
) -> list[PseudoLabel]:
    """Label a batch of documents. Phrases are ranked by their embedding's dot product with the body's."""
    candidates = [
        (_absent_candidates(title, subphrases, form), _body_candidates(title, tagger, form)) for title in titles
    ]
    bodies = embed([write_source(title.body, "natural") for title in titles])
    phrases = sorted({phrase for pair in candidates for group in pair for phrase in group})
    vectors = dict(zip(phrases, embed(phrases), strict=True)) if phrases else {}

    labels = []
    for title, groups, body in zip(titles, candidates, bodies, strict=True):
        absent, ranked = (sorted(group, key=lambda phrase: -float(vectors[phrase] @ body)) for group in groups)
        present = [phrase.text for phrase in title.present]
        masked = ranked[BODY_PRESENT : BODY_PRESENT + BODY_MASKED]
        spans = [span for phrase in masked for span in title.body_index.find(phrase)]
        lists = (present, ranked[:BODY_PRESENT], absent[:MAX_TITLE_ABSENT], masked)
        written = [[write_phrase(phrase, form) for phrase in group] for group in lists]
        labels.append(PseudoLabel(write_source(title.body, form, spans), *written))
    return labels


def _absent_candidates(title: TitlePhrases, subphrases: bool, form: str) -> list[str]:
    phrases = [part for phrase in title.absent for part in (_parts(phrase) if subphrases else [phrase])]
    return [phrase.text for phrase in _distinct(phrases, form) if not title.body_index.find(phrase.text)]


def _body_candidates(title: TitlePhrases, tagger: str, form: str) -> list[str]:
    taken = {label_key(phrase.text, form) for phrase in title.present}
    phrases = _distinct((p for p in _short(noun_phrases(title.body, tagger)) if not has_function_edge(p.words)), form)
    return [phrase.text for phrase in phrases if label_key(phrase.text, form) not in taken]


def _parts(phrase: NounPhrase) -> Iterator[NounPhrase]:
    """Every contiguous part that holds a noun, the whole phrase first."""
    for length in range(len(phrase.words), 0, -1):
        for start in range(len(phrase.words) - length + 1):
            tags = phrase.tags[start : start + length]
            if any(tag.startswith("NN") for tag in tags):
                yield NounPhrase(phrase.field, phrase.words[start : start + length], tags)


def _short(phrases: Iterable[NounPhrase]) -> Iterator[NounPhrase]:
    return (phrase for phrase in phrases if len(phrase.words) <= MAX_WORDS)


def _distinct(phrases: Iterable[NounPhrase], form: str) -> list[NounPhrase]:
    first: dict[tuple[str, ...], NounPhrase] = {}
    for phrase in phrases:
        first.setdefault(label_key(phrase.text, form), phrase)
    return [phrase for key, phrase in first.items() if key]
