"""The one tokeniser: words and punctuation with their offsets, grouped into sentences."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from keyphrasekit.text.document import Field
from keyphrasekit.text.markup import noise_spans

Cuts = Callable[[str, int, int], Iterable[tuple[int, int]]]  # a language's own words in a stretch of text
MAX_WORD_CHARS = 100
MAX_SENTENCE_TOKENS = 500
# The control tokens of models and corpora.
PLACEHOLDER = r"\[(?:absent|digit|sep)\]|<(?:digit|mask|/?s|pad|unk|eos|peos|extra_id_\d{1,3})>"

_RUN = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]*+"
_JOINT = (
    r"[-‐‑](?:[ \t]?\r?\n[ \t]*+)?|[–/_\u200c\u200d]"
    r"|['’](?![sS]\b)"  # O'Brien and don't; a possessive is a token of its own
    r"|(?<=\d)[.,](?=\d)|\.(?=(?:js|NET|net|com|org|io|py)\b)|(?<=\b\p{L}{1,2})&"
)
_TOKEN = regex.compile(
    rf"(?P<placeholder>{PLACEHOLDER})"
    r"|(?P<word>(?:\p{L}\.){2,}+(?![\p{L}\p{N}])"  # U.S., e.g.
    r"|(?:Dr|Mr|Mrs|Ms|Prof|St|Fig|Eq|vs|cf|al)\.(?=\s)|\p{Lu}\.(?= (?:coli|elegans|aureus|cerevisiae)\b)"
    r"|(?<![\p{L}\p{N}.])\.(?:NET|Net|net)\b"
    rf"|{_RUN}(?:(?:{_JOINT}){_RUN}|(?:\+\+|(?<=\b\p{{L}})#)(?!\w))*+(?:\+(?![\w+(]))?)"
    r"|(?P<possessive>(?<=[\p{L}\p{N}\p{M}.])['’][sS]\b|(?<=s)['’](?= \p{L}))"
    r"|(?P<mark>[^\s\p{Cf}\p{Cc}\p{Cs}])"
)
_BLANK_LINE = regex.compile(r"\n[ \t\r]*+\n|[\f\u2029]")
_SENTENCE_ENDS = frozenset(".!?。！？…؟۔।")
_AFTER_ABBREVIATION = frozenset(["The", "This", "These", "We", "It", "In", "Our", "However", "They", "A", "An"])


class Token(NamedTuple):
    """`source[start:end]`. `kind` is word, possessive, mark, placeholder, or noise (markup and boilerplate)."""

    text: str
    start: int
    end: int
    kind: str


class Sentence(NamedTuple):
    """The tokens of one sentence, with offsets into `field`."""

    field: Field
    tokens: list[Token]


def tokenize(text: str, cuts: Cuts | None = None) -> list[Token]:
    """Split a text, keeping COVID-19, C++, .NET, 802.11 and state-of-the-art whole."""
    tokens: list[Token] = []
    position = 0
    for start, end in noise_spans(text):
        tokens.extend(_with_cuts(text, position, start, cuts))
        tokens.append(Token(text[start:end], start, end, "noise"))
        position = end
    tokens.extend(_with_cuts(text, position, len(text), cuts))
    return tokens


def split_sentences(text: str, cuts: Cuts | None = None) -> list[list[Token]]:
    """Tokens by sentence. A single line break ends nothing, since text is often hard-wrapped."""
    sentences: list[list[Token]] = []
    for token in tokenize(text, cuts):
        if not sentences or _ends(sentences[-1], token, text):
            sentences.append([])
        sentences[-1].append(token)
    return sentences


def _with_cuts(text: str, start: int, end: int, cuts: Cuts | None) -> Iterator[Token]:
    for first, last in cuts(text, start, end) if cuts else ():
        yield from _scan(text, start, first)
        yield Token(text[first:last], first, last, "word" if last - first <= MAX_WORD_CHARS else "noise")
        start = last
    yield from _scan(text, start, end)


def _scan(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        too_long = match.end() - match.start() > MAX_WORD_CHARS
        yield Token(match.group(), *match.span(), "noise" if too_long else str(match.lastgroup))


def _ends(sentence: list[Token], following: Token, text: str) -> bool:
    last = sentence[-1]
    return (
        (last.text in _SENTENCE_ENDS and following.text not in _SENTENCE_ENDS)
        or (last.text.endswith(".") and following.text in _AFTER_ABBREVIATION)
        or len(sentence) >= MAX_SENTENCE_TOKENS
        or _BLANK_LINE.search(text, last.end, following.start) is not None
    )
