"""MARC 21 as XML, from a library's catalogue."""

from keyphrasekit.corpora.lines import Broken, Records
from keyphrasekit.corpora.readers.xml_elements import Element, text_at, texts_at, unknown_xml, xml_records
from keyphrasekit.corpora.source import Source


def marc_records(source: Source) -> Records:
    """The text is the summary, and the keywords are the uncontrolled terms. Subject headings have their own key."""
    for place, record in xml_records(source, ["record"]):
        if not (titles := _field(record, "245")):
            yield place, Broken(unknown_xml(place))
            continue
        dates = _field(record, "264", "c") or _field(record, "260", "c")
        yield (
            place,
            {
                "ID": text_at(record, "controlfield[@tag='001']"),
                "Title": ": ".join(part.rstrip(" /:;=") for part in titles + _field(record, "245", "b")),
                "Abstract": "\n\n".join(_field(record, "520") + _field(record, "520", "b")),
                "Keywords": _field(record, "653"),
                "Year": dates[0] if dates else "",
                "Authors": [name.rstrip(",") for name in _field(record, "100") + _field(record, "700")],
                "Subject headings": _field(record, "650"),
            },
        )


def _field(record: Element, tag: str, code: str = "a") -> list[str]:
    return texts_at(record, f"datafield[@tag='{tag}']/subfield[@code='{code}']")
