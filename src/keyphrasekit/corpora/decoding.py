"""Turn bytes into text: as UTF-8 if they are that, and otherwise as `--encoding` or chardet says."""

import codecs
import io
import itertools
import re
from collections.abc import Generator, Iterator
from typing import Any

from keyphrasekit.corpora.limits import reading_options

PIECE = 1 << 20  # the most characters of one line that are read at once
SURROGATE = re.compile(r"[\ud800-\udfff]")
_BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What desktop programs save text in. Among all that it knows, chardet takes short Western texts for DOS or Baltic ones.
_CODE_PAGES = "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp874 mac-roman koi8-r gb18030 big5 cp932 euc-jp cp949"
_PRIORS = {"Windows-1252": 1.3}  # by far the commonest, so it wins a near tie, as on "naïve" alone
_READ_AHEAD = 4 * PIECE


def decoded_pieces(stream: Any) -> Generator[str, None, None]:
    """A stream's lines, a very long one in pieces. A byte that does not fit the encoding becomes a lone surrogate."""
    head = stream.peek(4)
    encoding = next((encoding for bom, encoding in _BOMS.items() if head.startswith(bom)), None)
    if b"\0" in head[:4]:  # UTF-16 without a byte order mark
        encoding = encoding or reading_options().encoding
    text = io.TextIOWrapper(stream, encoding or "latin-1", errors="surrogateescape", newline="")
    try:
        pieces = iter(lambda: text.readline(PIECE), "")
        yield from pieces if encoding else _decode(piece.encode("latin-1") for piece in pieces)
    finally:
        if not text.closed:
            text.detach()  # or dropping it would close standard input


def without_surrogates(value: Any) -> Any:
    """A value with U+FFFD for each half of a surrogate pair, which no file can hold. Offsets stay as they are."""
    if isinstance(value, list):
        return list(map(without_surrogates, value))
    if isinstance(value, dict):
        return dict(zip(map(without_surrogates, value), map(without_surrogates, value.values()), strict=True))
    return SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _decode(pieces: Iterator[bytes]) -> Iterator[str]:
    """The encoding is chosen at the first line that is not ASCII, however late it comes."""
    last_ascii = b""
    for piece in pieces:
        if not piece.isascii():
            break
        last_ascii = piece
        yield piece.decode()
    else:
        return
    ahead = [piece]
    encoding = "utf-8"
    if reading_options().encoding or not _is_utf8(piece):
        size = 0
        while size < _READ_AHEAD and (piece := next(pieces, b"")):
            ahead.append(piece)
            size += len(piece)
        encoding = _encoding(last_ascii[-200:] + b"".join(piece for piece in ahead if not piece.isascii()))
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    # Files that were joined may differ. A line in a code page of single bytes is hardly ever valid UTF-8 by chance.
    has_single_bytes = len("é北".encode().decode(encoding, errors="replace")) == 5
    for piece in itertools.chain(ahead, pieces):
        yield piece.decode() if has_single_bytes and _is_utf8(piece) else decoder.decode(piece)
    if rest := decoder.decode(b"", final=True):
        yield rest


def _is_utf8(data: bytes) -> bool:
    return not SURROGATE.search(data.decode(errors="surrogateescape"))


def _encoding(sample: bytes) -> str:
    """UTF-8 with stray bytes is still UTF-8, so that only the lines that hold them are refused."""
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(sample)
    stray = len(SURROGATE.findall(text))
    valid = len(text) - len(text.encode("ascii", errors="ignore")) - stray
    if given := reading_options().encoding:
        return given if stray or not valid else "utf-8"
    if valid and valid >= stray:
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CODE_PAGES.split())
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"] or "", 1))
    return best["encoding"] or "utf-8"
