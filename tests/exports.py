"""Two documents in every format that is read, as services and programs write them."""

import csv
import gzip
import io
import json
import zipfile
from xml.sax.saxutils import escape

DOCUMENTS = [
    (
        "007",
        "Naïve Bayes, again",
        'We filter "spam" at 5% of the cost; it works.',
        ["spam filter", "naïve Bayes"],
        2019,
    ),
    ("1e5", "NA", "", [], 2021),
]
PLAIN = ("id", "title", "text", "keywords", "year")


def table(names, **more):
    return [[*names, *more], *([i, t, a, "; ".join(k), str(y), *more.values()] for i, t, a, k, y in DOCUMENTS)]


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(rows, kind):
    data = io.BytesIO()
    if kind == "xlsx":
        import openpyxl

        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
    else:
        import xlwt

        book = xlwt.Workbook()
        sheet = book.add_sheet("savedrecs")
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                sheet.write(r, c, int(cell) if cell.startswith("20") else cell)
    book.save(data)
    return data.getvalue()


def parquet(records):
    import pyarrow.parquet

    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), data)
    return data.getvalue()


def pdf(pages, title=None, password=None, algorithm=None):
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def names(**values):
        return DictionaryObject(
            {NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        )

    writer, data = PdfWriter(), io.BytesIO()
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = names(
            Font=names(F=names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        content.set_data(f"BT /F 10 Tf 14 TL 40 760 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page.replace_contents(content)
    writer.add_metadata({"/Title": title or "draft3.doc"})
    if password is not None:
        writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(data)
    return data.getvalue()


# What comes first, a record, a keyword, and what comes last.
XML = {
    "pubmed.xml": (
        '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "pubmed.dtd">\n<PubmedArticleSet>',
        "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><ArticleTitle><i>{}</i></ArticleTitle><Abstract>"
        '<AbstractText Label="AIM">{}</AbstractText></Abstract><Journal><JournalIssue><PubDate><MedlineDate>{year} '
        "Jan-Feb</MedlineDate></PubDate></JournalIssue></Journal></Article><KeywordList>{}</KeywordList>"
        "<CommentsCorrectionsList><PMID>9</PMID></CommentsCorrectionsList></MedlineCitation></PubmedArticle>",
        "<Keyword>{}</Keyword>",
        "</PubmedArticleSet>",
    ),
    "jats.xml": (
        "<pmc-articleset>",
        '<article><front><article-meta><article-id pub-id-type="pmid">{}</article-id><title-group><article-title>{}'
        '<xref>1</xref></article-title></title-group><abstract abstract-type="teaser"></abstract><abstract><title>'
        "Abstract</title><p>{}</p></abstract><kwd-group>{}</kwd-group><pub-date><year>{year}</year></pub-date>"
        "</article-meta></front><back><article-title>Cited</article-title></back></article>",
        "<kwd>{}</kwd>",
        "</pmc-articleset>",
    ),
    "endnote-xml.txt": (
        '\n<?xml version="1.0" encoding="UTF-8"?><xml><records>',
        "<record><accession-num>{}</accession-num><titles><title><style>{}</style></title></titles><abstract>{}"
        "</abstract><keywords>{}</keywords><dates><year>{year}</year></dates></record>",
        "<keyword><style>{}</style></keyword>",
        "</records></xml>",
    ),
    "marc.xml": (
        '<m:collection xmlns:m="urn:marc" xmlns="urn:marc">',
        '<m:record><controlfield tag="001">{}</controlfield><datafield tag="245"><subfield code="a">{} /</subfield>'
        '</datafield><datafield tag="520"><subfield code="a">{}</subfield></datafield><datafield tag="653">{}'
        '</datafield><datafield tag="264"><subfield code="c">[{year}]</subfield></datafield></m:record>',
        '<subfield code="a">{}</subfield>',
        "</m:collection>",
    ),
}


def xml(first, record, keyword, last, documents=DOCUMENTS):
    records = (
        record.format(i, escape(t), escape(a), "".join(keyword.format(escape(one)) for one in k), year=y)
        for i, t, a, k, y in documents
    )
    return "\n".join([first, *records, last])


def openalex(identifier, title, text, keywords, year):
    words = text.split()
    index = {word: [n for n, other in enumerate(words) if other == word] for word in sorted(words)}
    work = {"id": identifier, "display_name": title, "publication_year": year, "abstract_inverted_index": index or None}
    return work | {"keywords": [{"display_name": keyword, "score": 0.5} for keyword in keywords]}


def crossref(identifier, title, text, keywords, year):
    work = {"DOI": identifier, "title": [title], "keywords": keywords, "issued": {"date-parts": [[year, 3]]}}
    return work | ({"abstract": f"<jats:title>Abstract</jats:title><jats:p>{escape(text)}</jats:p>"} if text else {})


def docx(body):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="urn:w"><w:body>{body}</w:body></w:document>')
    return data.getvalue()


def files():
    records = [dict(zip(PLAIN, document, strict=True)) for document in DOCUMENTS]
    text = DOCUMENTS[0][2]
    wos = table(("UT", "TI", "AB", "DE", "PY"), ID="KEYWORDS PLUS", C1='"an open quote')
    scopus = [
        [
            "Title",
            "Source title",
            "Year",
            "Abstract",
            "Author Keywords",
            "Index Keywords",
            "Funding Text 1",
            "Source",
            "EID",
        ],
        *([t, "A journal", y, a, "; ".join(k), "index", "one", "Scopus", i] for i, t, a, k, y in DOCUMENTS),
    ]
    wos_sheet = table(("UT (Unique WOS ID)", "Article Title", "Abstract", "Author Keywords", "Publication Year"))
    return {
        "a.json": json.dumps(records),
        "pretty.json": json.dumps(records, indent=2),
        "objects.json": "\n".join(json.dumps(record, indent=2) for record in records),
        "a.csv.gz": gzip.compress(delimited(table(PLAIN)).encode()),
        "fenced.csv": f"```csv\n{delimited(table(PLAIN))}```\n",
        "joined.csv": "".join(delimited([table(PLAIN)[0], row]) for row in table(PLAIN)[1:]),
        "excel.txt": delimited(table(PLAIN), "\t").encode("utf-16"),
        "a.xlsx": workbook([["Our export"], [], *table(PLAIN)], "xlsx"),
        "a.parquet": parquet(records),
        "scopus.csv": delimited(scopus).encode("utf-8-sig"),
        "zotero.csv": delimited(
            table(("Key", "Title", "Abstract Note", "Manual Tags", "Publication Year"), **{"Item Type": "book"})
        ),
        "savedrecs.xls": workbook(wos_sheet, "xls"),
        "savedrecs-tab.txt": (
            "PT\t" + "\t".join(wos[0]) + "\r\n" + "".join("J\t" + "\t".join(row) + "\t\r\n" for row in wos[1:])
        ).encode("utf-16"),
        "savedrecs.txt": f"\ufeffFN Clarivate\nVR 1.0\nPT J\nTI Naïve Bayes,\n   again\n"
        f"DE spam filter; naïve\n   Bayes\nID PLUS\nAB {text}\n"
        "PY 2019\nUT 007\nER\n\nPT J\nTI NA\nPY 2021\nUT 1e5\nER\n\nEF",
        "a.ris": f"Provider: A library\n\nTY  - JOUR\nID  - 007\nT1  - Naïve Bayes, again\n"
        f"AB  - {text[:16]}\nAB  - {text[17:]}\n"
        "KW  - spam filter\nnaïve Bayes\nY1  - 2019///\nER  - \n\nTY  - JOUR\nID  - 1e5\nTI  - NA\nPY  - 2021\nN1  - "
        + "word " * 20
        + "\nER  -\n",
        "a.nbib": f"\nPMID- 007\nTI  - Naïve Bayes,\n      again\nAB  - {text}\nMH  - Humans\n"
        "OT  - spam filter\nOT  - naïve Bayes\n"
        "DP  - 2019 Apr\n\nPMID- 1e5\nTI  - NA\nDP  - 2021\n",
        "a.enw": f"%0 Book\n%M 007\n%T Naïve Bayes,\nagain\n%K spam filter\nnaïve Bayes\n%X {text}\n%D 2019\n\n"
        "%0 Book\n%M 1e5\n%T NA\n%D 2021\n",
        "refworks.txt": "Tagged Format\n\n"
        "RT Journal Article\nID 007\nT1 Naïve Bayes, again\nYR 2019\n"
        f"K1 spam filter\nK1 naïve Bayes\nAB {text}\n\nRT Book, Whole\nID 1e5\nT1 NA\nYR 2021\n",
        **{name: xml(*parts) for name, parts in XML.items()},
        "openalex.json": json.dumps({"meta": {"count": 2}, "results": [openalex(*own) for own in DOCUMENTS]}),
        "crossref.json": json.dumps({"message": {"items": [crossref(*own) for own in DOCUMENTS]}}, indent=1),
        "a.bib": '% mine\n@string{na = "NA"}\n@Article{007,\n Title = {Na\\"ive {B}ayes,\n   again},\n '
        "note={a}, note={b},\n"
        f' abstract = {{{text}}},\n keywords = "spam filter, na{{\\"i}}ve Bayes", year = 2019}}\n'
        "@misc{1e5, title = na, date = {2021-03-01}}\n@comment{groups}\n",
    }


def save(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
