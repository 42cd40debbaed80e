"""The text of a Word file. python-docx is not used, since it loads the whole tree with no limit."""

import re
import zipfile
import zlib
from collections.abc import Iterator

from keyphrasekit.corpora.limits import check_unpacked, size_problem
from keyphrasekit.corpora.lines import Records
from keyphrasekit.corpora.readers.plain_text import PlainText
from keyphrasekit.corpora.readers.xml_elements import Element, elements
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

MAIN_PART = r"word/document\d*\.xml"
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, tracked deletions, and a text box's second copy for older programs.
_HIDDEN = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])


def docx_records(source: Source) -> Records:
    """One record, of the paragraphs in the body and its tables. The first in the style Title is the title."""
    title = ""
    paragraphs = []
    size = 0
    for paragraph in elements(source, _main_part(source), ["p"], encoding=None):
        text = "".join(_pieces(paragraph)).strip()
        styles = (value for style in paragraph.iterfind("pPr/pStyle") for value in style.values())
        if not title and "Title" in styles:
            title = " ".join(text.split())
        elif text:
            paragraphs.append(text)
        if (size := size + len(text) + 1) > source.max_chars:
            raise InputError(size_problem(source.name, source.max_chars))
    if not (title or paragraphs):
        raise InputError(f"{source.name} holds no text; if it holds scans, run OCR on them first")
    yield source.name, PlainText.of(source, title=title, text="\n\n".join(paragraphs))


def _main_part(source: Source) -> Iterator[bytes]:
    try:
        stream = source.binary()
        with zipfile.ZipFile(stream) as archive:
            [part, *_] = (entry for entry in archive.infolist() if re.fullmatch(MAIN_PART, entry.filename))
            check_unpacked(source.name, part.compress_size, part.file_size)
            with archive.open(part) as file:
                yield from iter(lambda: file.read(1 << 16), b"")
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{source.name} cannot be read as a docx file: {first_line(error)}") from None


def _pieces(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag == "p":  # in a text box
            yield from ("\n\n", *_pieces(child), "\n\n")
        elif child.tag not in _HIDDEN:
            yield from (_SIGNS.get(child.tag, ""), *_pieces(child))
