"""How documents and phrases are written for BART, in training and in use.

`natural` keeps case and digits. `paper` is lower case and tokenised, with `[digit]` for numbers.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence

from keyphrasekit.text.analysis import Analysis, one_line
from keyphrasekit.text.document import Span
from keyphrasekit.text.protocol import meng_tokens
from keyphrasekit.text.tokens import PLACEHOLDER, Sentence, Token

FORMS = ("natural", "paper")
SEP = "[sep]"
MASK = "<mask>"
DELIMITER = ";"
ABSENT = "[absent]"  # a source that starts with this asks for absent phrases alone
_OPENING_WORDS = 96
_HOLE = "\0"  # stands for a mask until the text's own "<mask>" has been defused; no token holds it


def write_source(analysis: Analysis, form: str, masked: Iterable[Span] = (), separator: str = SEP) -> str:
    """The model's input: title, separator and body, with one mask for each masked stretch."""
    spans = list(masked)
    title = write_sentences([s for s in analysis.sentences if s.field == "title"], form, spans)
    body = write_sentences([s for s in analysis.sentences if s.field == "text"], form, spans)
    return join_fields(title, body, separator)


def ask_for_absent(source: str) -> str:
    """The input that asks for absent phrases. The opening shows the subject, and takes half the time of the whole."""
    return " ".join([ABSENT, *source.split()[:_OPENING_WORDS]])


def join_fields(title: str, body: str, separator: str = SEP) -> str:
    """Title and body with the separator between them, or the one of them that is there."""
    return " ".join(filter(None, [title, separator if title and body else "", body]))


def write_sentences(sentences: Sequence[Sentence], form: str, masked: Sequence[Span] = ()) -> str:
    """Sentences of one field on one line, without markup. Text that looks like a control token is defused."""
    pieces: list[str] = []
    end = 0
    for field, tokens in sentences:
        for token in tokens:
            cuts = [(s["start"], s["end"]) for s in masked if s["field"] == field]
            cuts = sorted(cut for cut in cuts if cut[0] < token.end and cut[1] > token.start)
            pieces.append(" " if token.start > end or form == "paper" else "")
            pieces.append(_write_masked(token, cuts, form) if cuts else _write_token(token, form))
            end = token.end
    text = " ".join("".join(pieces).split())
    if form != "paper":  # whose tokeniser has split them up already
        text = re.sub(PLACEHOLDER, _defuse, text)
    return re.sub(rf"{_HOLE}(?:[ /-]*{_HOLE})*", MASK, text)


def write_phrase(phrase: str, form: str) -> str:
    """A phrase as it stands in a target."""
    phrase = phrase.replace(DELIMITER, " ")
    return " ".join(meng_tokens(phrase)) if form == "paper" else one_line(unicodedata.normalize("NFKC", phrase))


def write_target(phrases: Iterable[str]) -> str:
    """Phrases as one target."""
    return DELIMITER.join(phrases)


def _write_token(token: Token, form: str) -> str:
    text = token.text
    if token.kind == "noise":
        text = html.unescape(text) if text.startswith("&") else " "
    text = unicodedata.normalize("NFKC", text).replace("\u00ad", "").replace("’", "'")
    return " ".join(meng_tokens(text)) if form == "paper" else one_line(text) or " "


def _defuse(match: re.Match[str]) -> str:
    text = match.group()
    return f"{text[0]} {text[1:-1]} {text[-1]}"


def _write_masked(token: Token, cuts: Sequence[tuple[int, int]], form: str) -> str:
    """A token of which some parts are masked, such as the first half of "agent-based"."""
    pieces = []
    position = 0
    for start, end in cuts:
        pieces += [token.text[position : max(position, start - token.start)], _HOLE]
        position = max(position, end - token.start)
    pieces.append(token.text[position:])
    written = [p if p == _HOLE else _write_token(token._replace(text=p), form) for p in pieces if p]
    return (" " if form == "paper" else "").join(written)
