"""Spell a phrase that is not in the text: lower case, except for names and acronyms."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.keys import PART, fold, token_parts


def learn_names(documents: Iterable[Analysis], min_documents: int = 3, min_share: float = 0.9) -> list[str]:
    """The words that a corpus nearly always writes with a capital, such as Bayesian and XML."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for analysis in documents:
        if not analysis.document.text.islower():  # a lower-cased corpus says nothing about case
            for word in sorted({word for word, _ in _telling_words(analysis)}):
                counts[fold(word)][word] += 1
    return sorted(
        spellings.most_common(1)[0][0]
        for folded, spellings in counts.items()
        if len(folded) > 1
        and spellings.total() >= min_documents
        and spellings[folded] <= (1 - min_share) * spellings.total()
    )


def document_names(analysis: Analysis) -> dict[str, str]:
    """A document's acronyms and names by their folded form. A run of capitalised words is too often just a term."""
    words = list(_telling_words(analysis))
    lower = {word for word, _ in words if word.islower()}
    names = [word for word, alone in words if alone or word[1:] != word[1:].lower()]
    return {fold(word): word for word in reversed(names) if fold(word) not in lower}


def restore_case(phrase: str, names: Mapping[str, str]) -> str:
    """The phrase in lower case, with each word that is in `names` spelled as it is there."""
    return PART.sub(lambda part: _spell(part.group(), names), phrase.lower())


def _spell(word: str, names: Mapping[str, str]) -> str:
    stem, mark, ending = word.partition("'")
    return names.get(fold(stem), stem) + mark + ending


def _telling_words(analysis: Analysis) -> Iterator[tuple[str, bool]]:
    """The words whose case is their own, and for each whether its neighbours are in lower case."""
    for field, tokens in analysis.sentences:
        words = [part.text for token in tokens if token.kind == "word" for part in token_parts(token)]
        if any(word.islower() for word in words):
            for n, word in enumerate(words):
                if not word.istitle() or (n > 0 and field == "text"):
                    beside = words[max(n - 1, 1) : n] + words[n + 1 : n + 2]
                    yield word, not any(other.istitle() for other in beside)
