"""The two kinds of candidate: noun phrases for the graph learners, and n-grams for YAKE and the heads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from keyphrasekit.text.function_words import has_function_edge
from keyphrasekit.text.keys import Key
from keyphrasekit.text.languages.base import Language
from keyphrasekit.text.words import Word

MAX_NGRAM = 5
_MAX_NOUN_PHRASE = 8  # a longer run of nouns is a list without commas
_YEAR = re.compile(r"(?:19|20)\d\d")


class Mention(NamedTuple):
    """`words[start:end]`."""

    start: int
    end: int


Candidates = dict[Key, list[Mention]]  # by product key, in the order of their first mentions
Scores = dict[Key, float]  # higher is better


def noun_candidates(words: Sequence[Word], tags: Sequence[str]) -> Candidates:
    """Longest matches of `adjective* noun+`, where the number of a name such as Windows 10 counts as a noun."""
    # A sentence's first word has a capital anyway, so there the tagger decides: "Nearly 200" is no name.
    inside = [n > 1 and words[n - 2].sentence == words[n].sentence for n in range(len(words))]
    versions = {n for n in range(len(words)) if _is_version(words, n) and (inside[n] or tags[n - 1].startswith("NN"))}
    letters = []
    for n, (word, tag) in enumerate(zip(words, tags, strict=True)):
        noun = tag.startswith("NN") or n in versions or n + 1 in versions
        letter = "N" if noun else "J" if tag == "JJ" else "x"
        letters.append(letter.lower() if n and words[n - 1].sentence != word.sentence else letter)
    # Lower case marks a sentence's first word, which can only start a match.
    matches = (match.span() for match in re.finditer(r"(?:[Jj]J*+N|[Nn])N*+|[Jj]J*+", "".join(letters)))
    nouns = (Mention(start, end) for start, end in matches if letters[end - 1] in "Nn")
    return _group(words, (mention for mention in nouns if mention.end - mention.start <= _MAX_NOUN_PHRASE))


def ngram_candidates(words: Sequence[Word]) -> Candidates:
    """Runs of up to five words that hold a letter, cross no punctuation and have no function word at an edge."""
    return _group(words, _ngrams(words))


def phrase_candidates(words: Sequence[Word], language: Language) -> Candidates:
    """The n-grams that are put together as a language's terms are. German in lower case does not show that."""
    ngrams = list(_ngrams(words))
    if not language.capitals_mark_names and not any(word.text.istitle() for word in words):
        return _group(words, ngrams)
    texts = [word.text for word in words]
    return _group(words, (mention for mention in ngrams if language.is_phrase(texts[mention.start : mention.end])))


def chunk_candidates(words: Sequence[Word], ngrams: Candidates) -> Candidates:
    """Without a tagger these stand for noun phrases: n-grams that recur, or that lie between function words."""

    def is_chunk(mention: Mention) -> bool:
        start, end = mention
        beside = [*words[max(0, start - 1) : start], *words[end : end + 1]]
        is_free = not any(word.content and word.sentence == words[start].sentence for word in beside)
        return is_free and all(word.content for word in words[start:end])

    return {key: mentions for key, mentions in ngrams.items() if len(mentions) > 1 or is_chunk(mentions[0])}


def mention_key(words: Sequence[Word], mention: Mention) -> Key:
    """The product key of a run of words."""
    return tuple([part for word in words[mention.start : mention.end] for part in word.key])


def _ngrams(words: Sequence[Word]) -> Iterator[Mention]:
    versions = {n for n, word in enumerate(words) if not word.letters and _is_version(words, n)}
    for start, first in enumerate(words):
        fixed = first.text.lower() in ("a", "in") and start + 1 < len(words)  # as in "in vivo"
        if start in versions or not (first.content or fixed):
            continue
        letters = False
        for end, last in enumerate(words[start : start + MAX_NGRAM], start + 1):
            if last.sentence != first.sentence or not (last.kind in ("word", "possessive") or last.text == "&"):
                break
            letters = letters or last.letters
            if not letters or end in versions or not (last.content or last.text in ("A", "I")):
                continue
            if (first.content and last.content) or not has_function_edge([word.text for word in words[start:end]]):
                yield Mention(start, end)


def _is_version(words: Sequence[Word], n: int) -> bool:
    """Whether word `n` is a number that belongs to the name before it, as in IEEE 802.11."""
    if not 0 < n < len(words) or words[n].letters or words[n].kind != "word" or _YEAR.fullmatch(words[n].text):
        return False
    name = words[n - 1]
    after = words[n + 1].text if n + 1 < len(words) else ""
    return name.content and name.text[0].isupper() and name.sentence == words[n].sentence and after != "%"


def _group(words: Sequence[Word], mentions: Iterable[Mention]) -> Candidates:
    candidates: Candidates = {}
    for mention in mentions:
        candidates.setdefault(mention_key(words, mention), []).append(mention)
    return candidates
