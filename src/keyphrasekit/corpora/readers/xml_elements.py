"""Stream an XML file's records through lxml, within the limits. No entity is expanded, and nothing is fetched."""

import html
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from keyphrasekit.corpora.limits import nesting_problem, reading_options, size_problem
from keyphrasekit.corpora.lines import checked_lines
from keyphrasekit.corpora.source import Source
from keyphrasekit.errors import InputError, first_line

Element = Any
_ROOT = re.compile(
    r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>\s*)*+<(?:[\w.-]+:)?([\w.-]+)", re.S
)
_DECLARATION = re.compile(r"\ufeff?<\?xml\s[^<>]*\?>")
_FEED = 1 << 15  # bytes
_ELEMENT_CHARS = 80  # what an element counts for against a record's limit, since it takes far more memory than text
_BLOCKS = frozenset(["p", "sec", "title", "label", "list-item", "caption", "td", "th", "break"])
_NOT_PROSE = frozenset(["table", "tex-math", "annotation", "object-id", "disp-formula"])


def root_name(head: str) -> str | None:
    """The first element of what may be XML."""
    found = _ROOT.match(head)
    return found[1] if found else None


def xml_records(source: Source, names: Collection[str]) -> Iterator[tuple[str, Element]]:
    """The source's elements of those names, with their places. A file without any is refused."""
    place = None
    for _, chunks in itertools.groupby(_joined_files(source), key=lambda pair: pair[0]):
        for element in elements(source, (chunk.encode() for _, chunk in chunks), names, "utf-8"):
            place = f"{source.name}, line {element.sourceline}"
            yield place, element
    if place is None:
        raise InputError(unknown_xml(source.name))


def _joined_files(source: Source) -> Iterator[tuple[int, str]]:
    """The text in pieces, each with its file's number, since batches are often saved one after the other."""
    number = 0
    lines = 0
    started = False
    for piece in checked_lines(source.pieces()):
        first, *others = _DECLARATION.split(piece)
        started = started or bool(first.strip())
        yield number, first
        for other in others:
            number += started
            started = True
            yield number, "<!---->" + "\n" * lines + other  # so that messages count lines from the top
        lines += piece.endswith("\n")


def unknown_xml(place: str) -> str:
    """What to say of XML that only starts like a known kind."""
    return f"{place} is XML that holds no record of a kind that is read: export RIS, CSV or BibTeX instead"


def elements(
    source: Source, chunks: Iterable[bytes], names: Collection[str], encoding: str | None
) -> Iterator[Element]:
    """Each outermost element of those names, without namespaces. It is emptied once the next is asked for."""
    depth = 0
    size = 0
    record = None
    deepest = reading_options().max_depth
    for count, events in _events(source, chunks, encoding):
        size += count
        for event, element in events:
            if event == "start":
                if not depth and (dtd := element.getroottree().docinfo.internalDTD) and dtd.entities():
                    raise InputError(f"{source.name} declares entities of its own, which are not safe to read")
                if (depth := depth + 1) > deepest:
                    raise InputError(nesting_problem(f"{source.name}, line {element.sourceline}"))
                size += _ELEMENT_CHARS
                if record is None and element.tag.rpartition("}")[2] in names:
                    record = element
                continue
            depth -= 1
            if element.tag[0] == "{":
                element.tag = element.tag.rpartition("}")[2]
            if element is record:
                yield element
                record = None
            if record is None:
                size = 0
                element.clear()
                while depth and element.getprevious() is not None:
                    del element.getparent()[0]
        if size > source.limit:
            line = "" if record is None else f", line {record.sourceline}"
            raise InputError(size_problem(source.name + line, source.limit))


def _events(source: Source, chunks: Iterable[bytes], encoding: str | None) -> Iterator[tuple[int, Any]]:
    """For each few kilobytes: how many, and the parser's events."""
    from lxml import etree

    # `huge_tree` lifts libxml2's own limits on depth and on a text's length, since ours apply.
    safe = {"resolve_entities": False, "no_network": True, "load_dtd": False, "huge_tree": True}
    parser = etree.XMLPullParser(("start", "end"), encoding=encoding, remove_comments=True, remove_pis=True, **safe)
    started = False
    try:
        for chunk in chunks:
            chunk = chunk if started else chunk.lstrip()
            started = started or bool(chunk)
            for start in range(0, len(chunk), _FEED):
                parser.feed(chunk[start : start + _FEED])
                yield min(_FEED, len(chunk) - start), parser.read_events()
        parser.close()
        yield 0, parser.read_events()
    except etree.XMLSyntaxError as error:
        yield 0, parser.read_events()
        raise InputError(f"{source.name}, line {error.lineno}: damaged XML ({first_line(error.msg)})") from None


def text_of(element: Element | None) -> str:
    """An element's text without its markup, and with a blank line between paragraphs."""
    paragraphs = "".join(_pieces(element)).split("\0") if element is not None else []
    return "\n\n".join(text for paragraph in paragraphs if (text := " ".join(paragraph.split())))


def texts_at(element: Element, *paths: str) -> list[str]:
    """The texts at the first of the paths that has any."""
    found = ([text for child in element.iterfind(path) if (text := text_of(child))] for path in paths)
    return next(filter(None, found), [])


def text_at(element: Element, *paths: str) -> str:
    """The first of those texts."""
    return next(iter(texts_at(element, *paths)), "")


def _pieces(element: Element) -> Iterator[str]:
    if not isinstance(element.tag, str):  # an entity that only an outside DTD defines, such as &alpha;
        yield html.unescape(element.text)
    elif element.tag not in _NOT_PROSE:
        edge = "\0" if element.tag in _BLOCKS else ""
        yield edge + (element.text or "")
        for child in element:
            yield from _pieces(child)
            yield child.tail or ""
        yield edge
