"""The exports of databases and reference managers whose keys we know. A tagged-text format is one entry here."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Tagging(NamedTuple):
    """How an export with a tag at the start of each line is written.

    Attributes:
        sign: What the start of such a file holds.
        line: Finds a tag and its value.
        starts: The tags that open a record.
        end: The tag that closes one, if any does.
        lists: The tags after which a line without a tag is another item.
        between: What may stand between records.
    """

    sign: str
    line: re.Pattern[str]
    starts: tuple[str, ...]
    end: str | None = None
    lists: tuple[str, ...] = ()
    between: str = "$"
    suffixes: tuple[str, ...] = ()


class Export(NamedTuple):
    """A record is of this export if its keys hold any one set of `marks`. Keys are compared in lower case.

    Attributes:
        roles: A role takes the first of its keys that is filled in.
        headers: What a table calls the other keys. Without any, the keys are readable as they are.
    """

    name: str
    marks: list[set[str]]
    roles: dict[str, list[str]]
    headers: Mapping[str, list[str]] = {}
    tagging: Tagging | None = None


def _marks(*sets: str) -> list[set[str]]:
    return [set(own.split("+")) for own in sets]


def _keys(**names: str) -> dict[str, list[str]]:
    return {name.replace("_", " "): own.split("|") for name, own in names.items()}


RIS = Export(
    "RIS",
    _marks("ty"),
    _keys(id="an|id|do", title="ti|t1|ct|bt", text="ab|n2", keyphrases="kw", year="py|y1|da"),
    _keys(
        Type="ty", Authors="au|a1", Journal="t2|jf|jo|bt", DOI="do", Volume="vl", Issue="is", Start_page="sp",
        End_page="ep", URL="ur", ISSN="sn", Publisher="pb", Language="la", Notes="n1", Addresses="ad", Database="db",
        Date="da|y1", Editors="a2|ed", Abbreviated_journal="j2|ja|jo", Place="cy", Type_of_work="m3", Record_ID="id",
    ),
    Tagging(
        sign=r"(?m)^TY  ?- \w",
        line=re.compile(r"([A-Z][A-Z0-9])  ?-(?: |$)(.*)", re.S),
        starts=("TY",),
        end="ER",
        lists=("KW", "AU", "A1", "AD"),
        between="",  # Ovid and Cochrane put numbers, links and searches there
        suffixes=(".ris",),
    ),
)  # fmt: skip
PUBMED = Export(
    "PubMed's tagged text",
    _marks("pmid+ti", "pmid+bti", "own+ti"),
    _keys(id="pmid|oid", title="ti|bti", text="ab|oab", keyphrases="ot", year="dp"),
    _keys(
        Type="pt", Authors="fau|au", Short_authors="au", Journal="jt", Abbreviated_journal="ta", Volume="vi",
        Issue="ip", Pages="pg", ISSN="is", Language="la", MeSH_terms="mh", Addresses="ad", Article_IDs="aid|lid",
        Citation="so", Place="pl", Grants="gr", Copyright="ci",
    ),
    Tagging(
        sign=r"\s*(?:PMID|OWN )- ",
        line=re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)(.*)", re.S),
        starts=("PMID", "OWN"),  # ERIC's records have no PMID
        suffixes=(".nbib",),
    ),
)  # fmt: skip
REFWORKS = Export(
    "RefWorks' tagged text",
    _marks("rt+t1", "rt+ab", "rt+yr"),
    _keys(id="an|id", title="t1", text="ab", keyphrases="k1", year="yr|fd"),
    _keys(
        Type="rt", Authors="a1", Journal="jf|t2|jo", DOI="do", Volume="vo", Issue="is", Start_page="sp", End_page="op",
        URL="ul|lk", ISSN="sn", Publisher="pb", Language="la", Notes="no", Addresses="ad", Database="db", Date="fd",
    ),
    Tagging(
        sign=r"(?ms)(?:.*\n)?RT \w[^\n]{0,40}\n(?:.*\n)?(?:T1|A1) ",
        line=re.compile(
            r"([ATKU][0-9]{1,2}|A[BDNV]|C[DLNR]|D[BOS]|ED|FD|I[DPS]|J[FO]|L[AKL]|NO|O[LPT]|P[BP]|PMID|PMCID|R[DT]"
            r"|S[FLNPRT]|UL|VO|W[PTV]|YR)(?: |$)(.*)",
            re.S,
        ),
        starts=("RT",),
        between="(?!(?:T1|AB|K1) )",
    ),
)  # fmt: skip
ENDNOTE = Export(
    "EndNote's tagged text",
    _marks("%0"),
    _keys(id="%m|%f|%r", title="%t", text="%x", keyphrases="%k", year="%d|%8"),
    _keys(
        Type="%0", Authors="%a", Journal="%j|%b", DOI="%r", Volume="%v", Issue="%n", Pages="%p", URL="%u", ISSN="%@",
        Publisher="%i", Language="%g", Notes="%z", Addresses="%+", Editors="%e", Place="%c", Date="%8", Database="%w",
    ),
    Tagging(
        sign=r"(?m)(?:.*\n){0,8}?%0 \w.*\n+%\S",
        line=re.compile(r"(%\S)(?: |$)(.*)", re.S),
        starts=("%0",),
        lists=("%K",),
        between="(?!%)",
        suffixes=(".enw",),
    ),
)  # fmt: skip
OVID = Export(
    "Ovid's table",
    _marks("ti+ui", "ti+yr", "ti+kw"),
    _keys(id="ui|an", title="ti", text="ab", keyphrases="kw|kf", year="yr|py"),
    _keys(Type="pt", Authors="fa|au", Journal="jn", DOI="do", Citation="so", Database="db", Subject_headings="mh"),
)
WOS = Export(
    "Web of Science's tagged text",
    _marks("ti+ut", "ti+pt", "ti+ab", "pt+ut"),
    _keys(id="ut", title="ti", text="ab", keyphrases="de", year="py|ea"),
    _keys(
        Type="dt|pt", Publication_type="pt", Authors="af|au", Short_authors="au", Journal="so", DOI="di", Volume="vl",
        Issue="is", Start_page="bp", End_page="ep", ISSN="sn", Publisher="pu", Language="la", Keywords_Plus="id",
        Addresses="c1", Cited_references="cr", Times_cited="tc", Reference_count="nr", Categories="wc", Date="pd",
        Research_areas="sc", Conference="ct", Funding="fu", Funding_text="fx", PubMed_ID="pm", Page_count="pg",
        Reprint_address="rp", Emails="em", Abbreviated_journal="ji",
    ),
    Tagging(
        sign=r"\s*(?:FN (?:Clarivate|Thomson|ISI)|PT [A-Z]\s*\n)",
        line=re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)", re.S),
        starts=("PT",),
        end="ER",
        lists=("AU", "AF", "BA", "BE", "BF", "C1", "CR"),
        between=r"(?:FN|VR|EF)\b|EFFN",
        suffixes=(".ciw",),
    ),
)  # fmt: skip

EXPORTS = (
    RIS,
    PUBMED,
    REFWORKS,
    ENDNOTE,
    OVID,
    WOS,
    Export("BibTeX", _marks("entrytype+id"), _keys(text="abstract", keyphrases="author keywords|keywords|keyword")),
    Export("JATS", _marks("abstract+full text+doi"), _keys(text="abstract|full text")),
    Export("Crossref", _marks("doi+indexed+abstract"), _keys(text="abstract")),
    Export(
        "OpenAlex", _marks("display name+publication year+abstract"), _keys(title="title|display name", text="abstract")
    ),
    Export("OpenAlex without abstracts", _marks("display name+publication year"), _keys(title="title|display name")),
    Export("Zotero", _marks("key+item type"), _keys(id="key")),
    # Its "identifier" is the kind of document.
    Export("IEEE Xplore", _marks("document identifier+doi"), _keys(id="doi")),
)
ROLE_HEADERS = {"id": "ID", "title": "Title", "text": "Abstract", "keyphrases": "Keywords", "year": "Year"}
