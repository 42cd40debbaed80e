"""JATS, the XML of PubMed Central and of many publishers."""

from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.readers.xml_elements import Element, text_at, text_of, texts_at, unknown_xml, xml_records
from keyphrasekit.corpora.source import Source

_NO_KEYWORDS = ("abbreviations", "abbreviation", "jel", "msc", "pacs", "research-organism")


def jats_records(source: Source) -> Records:
    """An article's text is its abstract, or its body if it has none. `--text-field "Full text"` takes the body."""
    for place, article in xml_records(source, ["article"]):
        if (meta := article.find("front/article-meta")) is None:
            yield place, Broken(unknown_xml(place))
            continue
        groups = (
            own for own in meta.iterfind("kwd-group") if own.get("kwd-group-type", "").lower() not in _NO_KEYWORDS
        )
        doi = text_at(meta, "article-id[@pub-id-type='doi']")
        names = meta.iterfind("contrib-group/contrib[@contrib-type='author']//name")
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


def _heading(element: Element) -> str:
    """A title or subtitle, without its marks for footnotes."""
    for mark in element.iterfind("xref"):
        mark.clear(keep_tail=True)
    return text_of(element) if element.tag in ("article-title", "subtitle") else ""


def _abstract(meta: Element) -> str:
    """The main one, and not a teaser or a lay summary. Its headings are left out."""
    abstracts = sorted(meta.iterfind("abstract"), key=lambda abstract: "abstract-type" in abstract.attrib)
    for abstract in abstracts[:1]:
        for heading in abstract.findall(".//title"):
            heading.clear(keep_tail=True)
    return next(filter(None, map(text_of, abstracts)), "")
