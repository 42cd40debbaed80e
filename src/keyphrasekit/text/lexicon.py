"""Check and spell a phrase that is not in the text: real words, in lower case except for names and acronyms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.keys import PART, fold, token_parts, word_key


class Lexicon:
    """Known words. `names` maps the folded form of those with a capital to their spelling."""

    def __init__(self, words: Sequence[str]) -> None:
        self.names = {fold(word): word for word in words if word != word.lower()}
        self._keys = {word_key(word) for word in words}

    def __contains__(self, word: str) -> bool:
        return word.isdecimal() or word_key(word) in self._keys


def learn_words(documents: Iterable[Analysis]) -> list[str]:
    """The words of two or more documents. Those that nearly always have a capital, such as Bayesian, keep it."""
    documents_with: Counter[str] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for analysis in documents:
        texts = [*analysis.plain_words, *analysis.document.labels]
        documents_with.update({fold(part) for text in texts for part in PART.findall(text)})
        if not analysis.document.text.islower():  # a lower-cased corpus says nothing about case
            for word in sorted({word for word, _ in _telling_words(analysis)}):
                spellings[fold(word)][word] += 1

    def spell(folded: str) -> str:
        seen = spellings[folded]
        is_name = len(folded) > 1 and seen.total() >= 2 and seen[folded] <= 0.1 * seen.total()
        return seen.most_common(1)[0][0] if is_name else folded

    return sorted(spell(word) for word, count in documents_with.items() if count > 1 and any(map(str.isalpha, word)))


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
