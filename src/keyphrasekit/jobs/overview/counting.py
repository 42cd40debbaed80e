"""Merge a collection's phrases into terms, and count them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from keyphrasekit.jobs.overview.acronyms import definitions, initials, is_acronym, letters
from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.jobs.overview.thesaurus import Replacement
from keyphrasekit.text.keys import Key, product_key
from keyphrasekit.text.languages import language_of
from keyphrasekit.text.spelling import american


@dataclass
class Term:
    """One phrase in all its spellings, and the places of its documents in the collection.

    Attributes:
        by_authors: The documents whose authors gave it.
        name: What the user's list of merges calls it.
    """

    spellings: Counter[str] = field(default_factory=Counter)
    documents: list[int] = field(default_factory=list)
    by_authors: set[int] = field(default_factory=set)
    name: str = ""

    @property
    def label(self) -> str:
        """The commonest spelling, written out and in lower case if any document has it so."""
        if self.name:
            return self.name
        written = [s for s in self.spellings if not is_acronym(s) and "(" not in s] or list(self.spellings)
        folded = Counter(spelling.lower() for spelling in written for _ in range(self.spellings[spelling]))
        return max(written, key=lambda s: (folded[s.lower()], -sum(map(str.isupper, s)), self.spellings[s]))

    @property
    def variants(self) -> list[str]:
        """The other spellings, apart from case."""
        others = {s.lower(): s for s, _ in reversed(self.spellings.most_common()) if s.lower() != self.label.lower()}
        return list(reversed(others.values()))


def count_terms(papers: Sequence[Paper], replacements: Iterable[Replacement] = ()) -> list[Term]:
    """The terms, with the commonest first. A document counts once for each. A replacement applies to all variants."""
    forms = _word_forms(papers)

    @cache
    def key(phrase: str) -> str:
        spelled = _key(phrase)
        return forms.get(spelled, spelled)

    own = [_meanings(paper) for paper in papers]
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for acronym, long in (pair for found in own for pair in found.items()):
        meanings[acronym].add(key(long))

    def meaning(phrase: str, defined: dict[str, str]) -> str:
        """An acronym with two meanings stays apart, unless its own document defines it."""
        if is_acronym(phrase) and letters(phrase) in defined:
            return key(defined[letters(phrase)])
        known = meanings[letters(phrase)] if is_acronym(phrase) else ()
        return next(iter(known)) if len(known) == 1 else key(phrase)

    replaced = {meaning(phrase, {}): label for phrase, label in replacements}
    terms: defaultdict[str, Term] = defaultdict(Term)
    for n, (paper, defined) in enumerate(zip(papers, own, strict=True)):
        for phrase, by_authors in _phrases(paper).items():
            name = key(phrase) if key(phrase) in replaced else meaning(phrase, defined)
            label = _replacement(name, replaced, key)
            if label == "":
                continue
            term = terms[meaning(label, {}) if label else name]
            term.name = label or term.name
            term.spellings[phrase] += 1
            if is_acronym(phrase) and letters(phrase) in defined:
                term.spellings[defined[letters(phrase)]] += 1
            if term.documents[-1:] != [n]:
                term.documents.append(n)
            if by_authors:
                term.by_authors.add(n)
    return sorted(terms.values(), key=lambda term: (-len(term.documents), term.label.lower()))


def _phrases(paper: Paper) -> dict[str, bool]:
    """Each phrase on one line, with whether the authors gave it."""
    given = ((paper.phrases, False), (paper.keywords, True))
    return {" ".join(phrase.split()): by_authors for phrases, by_authors in given for phrase in phrases}


def _replacement(name: str, replaced: dict[str, str], key: Callable[[str], str]) -> str | None:
    """What a key is finally replaced by, if anything. Entries that go round in a circle end at the same one."""
    chain: dict[str, str] = {}
    while name in replaced and name not in chain:
        chain[name] = replaced[name]
        if not replaced[name]:
            return ""
        name = key(replaced[name])
    labels = list(chain.values())
    return min(labels[list(chain).index(name) :]) if name in chain else next(reversed(labels), None)


def _key(phrase: str) -> str:
    """The product key, in one spelling, without spaces or an acronym that is defined on the spot."""
    bare = re.sub(r"\s*\([\w-]+\)$", "", phrase) if definitions(phrase) else phrase
    return "".join(map(american, product_key(bare))) or phrase


def _word_forms(papers: Sequence[Paper]) -> dict[str, str]:
    """Outside English, one key for all those that differ only in their language's cases or plurals."""
    first: dict[tuple[str, Key], str] = {}
    forms: dict[str, str] = {}
    for paper in papers:
        for phrase in _phrases(paper) if paper.language != "en" else ():
            own = language_of(paper.language).key(phrase) or (phrase,)
            spelled = _key(phrase)
            shared = first.setdefault((paper.language, own), forms.get(spelled, spelled))
            forms.setdefault(spelled, shared)
    return forms


def _meanings(paper: Paper) -> dict[str, str]:
    """What a document's text and keywords define, and the acronyms that it lists beside their long forms."""
    phrases = paper.keywords + paper.phrases
    acronyms = {letters(phrase) for phrase in phrases if is_acronym(phrase)}
    beside = {short: p for p in phrases if " " in p and "(" not in p for short in initials(p) & acronyms}
    return beside | definitions("; ".join(phrases)) | paper.acronyms
