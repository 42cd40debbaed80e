"""Merge a collection's phrases into terms, and count them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from keyphrasekit.jobs.overview.acronyms import definitions, initials, is_acronym, letters
from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.text.keys import product_key


@dataclass
class Term:
    """One phrase in all its spellings, and the places of its documents in the collection."""

    spellings: Counter[str] = field(default_factory=Counter)
    documents: list[int] = field(default_factory=list)

    @property
    def label(self) -> str:
        """The commonest spelling, written out and in lower case if any document has it so."""
        written = [s for s in self.spellings if not is_acronym(s) and "(" not in s] or list(self.spellings)
        folded = Counter(spelling.lower() for spelling in written for _ in range(self.spellings[spelling]))
        return max(written, key=lambda s: (folded[s.lower()], -sum(map(str.isupper, s)), self.spellings[s]))

    @property
    def variants(self) -> list[str]:
        """The other spellings, apart from case."""
        others = {s.lower(): s for s, _ in reversed(self.spellings.most_common()) if s.lower() != self.label.lower()}
        return list(reversed(others.values()))


def count_terms(papers: Sequence[Paper]) -> list[Term]:
    """The terms, with the commonest first. A document counts once for each. A subject heading loses its star."""
    key = lru_cache(maxsize=None)(_key)
    own = [_meanings(paper) for paper in papers]
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for acronym, long in (pair for found in own for pair in found.items()):
        meanings[acronym].add(key(long))

    terms: defaultdict[str, Term] = defaultdict(Term)
    for n, (paper, found) in enumerate(zip(papers, own, strict=True)):
        for phrase in dict.fromkeys(" ".join(phrase.lstrip("*").split()) or phrase for phrase in paper.phrases):
            name = key(phrase)
            if is_acronym(phrase) and letters(phrase) in found:
                name = key(found[letters(phrase)])
                terms[name].spellings[found[letters(phrase)]] += 1
            elif is_acronym(phrase) and len(meanings[letters(phrase)]) == 1:  # one with two meanings stays apart
                (name,) = meanings[letters(phrase)]
            terms[name].spellings[phrase] += 1
            if terms[name].documents[-1:] != [n]:
                terms[name].documents.append(n)
    return sorted(terms.values(), key=lambda term: (-len(term.documents), term.label.lower()))


def _key(phrase: str) -> str:
    """The product key, without spaces or an acronym that is defined on the spot."""
    bare = re.sub(r"\s*\([\w-]+\)$", "", phrase) if definitions(phrase) else phrase
    return "".join(product_key(bare)) or phrase


def _meanings(paper: Paper) -> dict[str, str]:
    """What a document's text and keywords define, and the acronyms that it lists beside their long forms."""
    acronyms = {letters(phrase) for phrase in paper.phrases if is_acronym(phrase)}
    beside = {short: p for p in paper.phrases if " " in p and "(" not in p for short in initials(p) & acronyms}
    return beside | definitions("; ".join(paper.phrases)) | paper.acronyms
