"""JATS, the XML of PubMed Central and of many publishers."""

import re

from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.readers.xml_elements import Element, text_at, text_of, texts_at, unknown_xml, xml_records
from keyphrasekit.corpora.source import Source

_NO_KEYWORDS = re.compile(r"abbrev|\b(?:jel|msc|pacs)|subject classification|research-organism", re.I)
_ASIDE = re.compile(r"graphic|teaser|toc|highlight|summary|short|precis|synopsis|plain|lay|key|video", re.I)


def jats_records(source: Source) -> Records:
    """An article's text is its abstract, or its body if it has none. `--text-field "Full text"` takes the body."""
    for place, article in xml_records(source, ["article"]):
        if (meta := article.find("front/article-meta")) is None:
            yield place, Broken(unknown_xml(place))
            continue
        groups = filter(_holds_keywords, meta.iterfind("kwd-group"))
        doi = text_at(meta, "article-id[@pub-id-type='doi']")
        names = meta.findall("contrib-group/contrib[@contrib-type='author']//name")
        names = names or meta.findall("contrib-group[@content-type='author']/contrib//name")
        yield (
            place,
            {
                "ID": text_at(meta, "article-id[@pub-id-type='pmid']") or doi or text_at(meta, "article-id"),
                "Title": ": ".join(filter(None, map(_heading, meta.iterfind("title-group/*")))),
                "Abstract": _abstract(meta),
                "Keywords": [keyword for group in groups for keyword in texts_at(group, ".//kwd", ".//compound-kwd")],
                "Year": min(texts_at(meta, "pub-date/year", "history/date/year"), default=""),
                "Authors": [
                    f"{text_at(name, 'surname')}, {text_at(name, 'given-names')}".strip(", ") for name in names
                ],
                "Journal": text_at(article, "front/journal-meta//journal-title"),
                "Volume": text_at(meta, "volume"),
                "Issue": text_at(meta, "issue"),
                "DOI": doi,
                "Full text": text_of(article.find("body")),
            },
        )


def _holds_keywords(group: Element) -> bool:
    """Its type or its heading may say that it lists abbreviations or codes."""
    return not _NO_KEYWORDS.search(f"{group.get('kwd-group-type', '')} {text_at(group, 'title', 'label')}")


def _heading(element: Element) -> str:
    """A title or subtitle, without footnotes and their marks."""
    for mark in element.findall("xref") + element.findall("fn"):
        mark.clear(keep_tail=True)
    return text_of(element) if element.tag in ("article-title", "subtitle") else ""


def _abstract(meta: Element) -> str:
    """The main one, and not a teaser or a lay summary. Its headings are left out."""
    abstracts = sorted(meta.iterfind("abstract"), key=_distance_from_main)
    for abstract in abstracts[:1]:
        for heading in abstract.findall(".//title"):
            heading.clear(keep_tail=True)
    return next(filter(None, map(text_of, abstracts)), "")


def _distance_from_main(abstract: Element) -> tuple[bool, bool]:
    kind = abstract.get("abstract-type", "")
    return bool(kind), bool(_ASIDE.search(kind))
