"""The tokens that the decoder may write when a ranker picks the phrases.

Scoring BART's whole vocabulary is half of a decoder step. Keyphrases need few tokens: the source's own, in lower case
and in either number, those of known keyphrases, and common words.
"""

from collections.abc import Iterator, Sequence
from typing import Any

_COMMON = 5_000  # BART numbers its tokens by frequency
_SPACE = "Ġ"


def vocabulary_map(tokenizer: Any, phrases: Sequence[str]) -> str:
    """CTranslate2's `vmap.txt`: a line of tokens that are always allowed, then what each source token allows."""
    vocabulary = tokenizer.get_vocab()
    texts = [";", *(f" {spelling}" for phrase in phrases for spelling in (phrase, phrase.lower()))]
    always = {token for text in texts for token in tokenizer.encode(text).tokens}
    always |= {token for token, n in vocabulary.items() if n < _COMMON and not any(map(str.isupper, _bare(token)))}
    lines = [("", sorted(always))]
    lines += [(token, sorted({f for f in _forms(token) if f in vocabulary} - always)) for token in sorted(vocabulary)]
    return "".join(f"{source}\t{' '.join(targets)}\n" for source, targets in lines if targets)


def _bare(token: str) -> str:
    return token.removeprefix(_SPACE)


def _forms(token: str) -> Iterator[str]:
    word = _bare(token).lower()
    for form in (_bare(token), word, f"{word}s", word.removesuffix("s")):
        yield from (form, _SPACE + form)
