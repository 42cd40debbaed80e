"""EndNote's XML, which Zotero, Mendeley and Covidence write too."""

import re

from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.readers.xml_elements import text_at, texts_at, unknown_xml, xml_records
from keyphrasekit.corpora.source import Source


def endnote_records(source: Source) -> Records:
    """A record's id is its accession number, or else its number in the library."""
    for place, record in xml_records(source, ["record"]):
        if all(record.find(name) is None for name in ("titles", "rec-number", "ref-type")):
            yield place, Broken(unknown_xml(place))
            continue
        keywords = (re.split(r"[;\r\n]", "".join(own.itertext())) for own in record.iterfind("keywords/keyword"))
        yield (
            place,
            {
                "ID": text_at(record, "accession-num", "rec-number"),
                "Title": text_at(record, "titles/title"),
                "Abstract": text_at(record, "abstract"),
                "Keywords": [keyword.strip() for own in keywords for keyword in own if keyword.strip()],
                "Year": text_at(record, "dates/year", "dates/pub-dates/date"),
                "Authors": texts_at(record, "contributors/authors/author"),
                "Journal": text_at(record, "titles/secondary-title", "periodical/full-title"),
                "Volume": text_at(record, "volume"),
                "Issue": text_at(record, "number", "issue"),
                "Pages": text_at(record, "pages"),
                "DOI": text_at(record, "electronic-resource-num"),
                "URL": text_at(record, "urls//url"),
                "Type": "".join(kind.get("name", "") for kind in record.iterfind("ref-type")),
                "Notes": text_at(record, "notes"),
            },
        )
