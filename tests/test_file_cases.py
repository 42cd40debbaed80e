"""The kinds of file that researchers publish: each gives its records, or one line that says what to do."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exports
from exports import save
from helpers import SAMPLES
from keyphrasekit.corpora.columns import with_readable_keys
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.records import doi_of, year_of
from keyphrasekit.errors import InputError

TITLES = ["Hedges and farmland birds", "Tidal turbine wear"]
TEXTS = [
    "Hedges doubled the number of skylarks on forty arable farms.",
    "Sand in the water wears the blades of tidal turbines within two years.",
]
PAPERS = {"title": TITLES, "text": TEXTS}
LABELLED = PAPERS | {"labels": [["hedgerows", "skylark"], ["tidal energy", "erosion"]]}
DATED = {"year": [2021, 2021]}
TITLES_ALONE = {"title": TITLES, "text": ["", ""]} | DATED
JOINED = {"id": ["1", "2"], "title": ["A", "B"], "text": ["text a", "text b"]}
READ = {
    "abstrackr.csv": LABELLED | {"id": ["1", "2"]},
    "annif_short_text.tsv": {"text": TITLES},
    "cochrane_header_ris.txt": LABELLED,
    "covidence.csv": PAPERS | DATED | {"id": ["#1", "#2"]},
    "cp1251.csv": {"labels": [["Иванов"]]},
    "crossref.json": PAPERS | {"id": ["10.5555/0", "10.5555/1"]},
    "crossref_items.jsonl": PAPERS,
    "csl_year.json": LABELLED | DATED,
    "duplicate_ids.csv": {"labels": [["spam"], ["routing"]], "year": [2001, 2020]},
    "endnote.enw": LABELLED | DATED,
    "endnote.xml": LABELLED,
    "entity_in_keywords.csv": {"labels": [["spam", "naive Bayes", "mail"], ["routing", "graphs"], ["R&D", "floods"]]},
    "eric.nbib": LABELLED | DATED | {"id": ["EJ0000001", "EJ0000002"]},
    "gbk.csv": {"labels": [["北京大学"]]},
    "jats.nxml": {role: own[:1] for role, own in LABELLED.items()},
    "joined_bom.csv": JOINED,
    "joined_reordered.csv": JOINED,
    "latex_commands.bib": {
        "title": ["The Coq prover and grep, BERT, CO2, x2"],
        "text": ["a < b > c; LaTeX docs; 5%; 's"],
    },
    "lens_ids.csv": PAPERS | {"id": ["000-000-001", "000-000-002"]},
    "mac_roman.csv": {"labels": [["naïve café “quoted”"]]},
    "marc.xml": PAPERS | {"labels": [["hedgerows"], ["tidal energy"]]},
    "missing_values.csv": {"text": ["", "", "", "text", "text", ""], "labels": [[]] * 6},
    "no_key.bib": PAPERS | DATED,
    "openalex.csv": LABELLED | DATED | {"text": ["", TEXTS[1]]},
    "openalex_page.json": PAPERS,
    "openalex_works.jsonl": LABELLED | DATED,
    "ovid_numbered_ris.txt": LABELLED,
    "ovid_search_history.ris": LABELLED,
    "ovid_tag_after_er.ris": LABELLED,
    "paper.docx": {"text": TEXTS[:1]},
    "piped.csv": {"text": ["spam filters work", "sea walls hold"]},
    "preamble.csv": {"title": ["Spam", "Routes"]},
    "pubmed.xml": LABELLED | {"id": ["90000001", "90000002"]},
    "pubmed_summary.csv": TITLES_ALONE,
    "refworks.tsv": LABELLED | DATED,
    "refworks_tagged.txt": LABELLED | DATED,
    "ris_untitled_record.ris": {"title": [TITLES[0], ""], "year": [None, 2021]},
    "round_trip.csv": {"labels": [["spam", "mail"], [], []]},
    "scholar.csv": TITLES_ALONE,
    "springer.csv": TITLES_ALONE,
    "star_keywords.ris": {"labels": [["Hedgerows", "Birds"]]},
    "title_doi.pdf": {"title": [""]},
    "ty_not_first.ris": PAPERS,
    "wos_quoted_header.txt": LABELLED | {"id": ["WOS:1", "WOS:2"]},
    "wrapped_line.ris": {"text": ["First line US - China trade grew. last line"]},
}
REFUSED = {
    "cell_named_text.csv": "row 2: 'description' holds text",
    "envelope.json": "'items' holds a list of documents",
    "login_page.ris": "is a web page.*export RIS",
    "nested_body.jsonl": "--text-field 'metadata.abstract'",
    "ovid_fields.txt": "report in plain text.*export RIS",
    "short_description.csv": "--text-field 'description'",
    "stray_byte.csv": "line 2: .*--encoding",
    "unquoted_break.csv": "row 3: too few cells",
}


def read(path, fields=None):
    rows = list(read_rows([path], fields, labelled=True))
    found = {role: [getattr(row.document, role) for row in rows] for role in ("id", "title", "text", "labels")}
    dois = [doi_of(with_readable_keys(row.record, {})) for row in rows]
    return found | {"year": [year_of(row.record, {}, "") for row in rows], "doi": dois}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", sorted(path.name for path in (SAMPLES / "files").iterdir()))
def test_each_kind_is_read_or_refused_whatever_its_name(monkeypatch, name, piped):
    path = SAMPLES / "files" / name
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    if name in REFUSED:
        with pytest.raises(InputError, match=REFUSED[name]):
            read("-" if piped else path)
    else:
        found = read("-" if piped else path)
        assert {role: found[role] for role in READ[name]} == READ[name]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<feed><entry>x</entry></feed>", "unknown kind, which is not read: export"),
        ("a.txt", '<?xml version="1.0"?>\n<rdf:RDF/>', "XML of an unknown kind"),
        ("a.xml", "<collection><document>x</document></collection>", "no record of a kind that is read"),
        ("a.xml", "<PubmedArticleSet>\n<PubmedArticle>\n</Pub", "line 3: damaged XML"),
        ("a.xml", '<!DOCTYPE xml [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><xml>&b;</xml>', "declares entities"),
        ("a.xml", '<!DOCTYPE xml [<!ENTITY a SYSTEM "secret.txt">]><xml>&a;</xml>', "declares entities"),
        ("a.ris", "Your session has expired.", "holds no record in RIS"),
        ("a.bib", "Your session has expired.", "holds no BibTeX entry"),
        ("a.txt", "Title: One\nAbstract: x\n\nTitle: Two\nAbstract: y\n", "export RIS"),
        ("a.txt", "{\\rtf1 x}", "is RTF"),
        ("a.docx", "Not zipped.", "cannot be read as a docx"),
        ("a.csv", "title,abstract,Inhalt\nA,,We study how mail filters cope with a flood.\n", "--text-field 'Inhalt'"),
        ("a.csv", "id,title,abstract\n1,A,We study\nhow filters cope\n", "row 3: too few cells"),
        ("a.csv", "id,title,abstract\n1,A,We study\nfilters, and floods\n", "row 3: too few cells"),
        ("a.txt", "1: Doe J. Hedges. Ibis. 2020. PMID: 1.\n\n2: Roe R. Tides. PMID: 2.\n", "export RIS.*name it .md"),
        ("a.txt", '{"error": 5} is all that I get.\n', "not JSON Lines.*if it is one text, name it .md"),
    ],
)
def test_what_is_not_understood_is_never_one_document(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path / name, content))


@pytest.mark.parametrize(
    "text",
    [
        "We searched three fields, title, abstract, keywords, and then\nscreened the records that came back.\n",
        "We found forty papers.\nFrom each we took the year, title, abstract,\nand keywords, and read them.\n",
        "Title, abstract, keywords\nThese three fields were searched.\n",
        "%0 is the name of the batch file.\nIt is blank when I call it.\n",
    ],
)
def test_prose_that_starts_like_an_export_is_one_text(tmp_path, text):
    assert read(save(tmp_path / "a.txt", text))["text"] == [text]


OPENALEX = {"title": "<i>Alauda</i> &amp; hedges", "display_name": "A", "publication_year": 2020}
OPENALEX |= {"abstract_inverted_index": None, "keywords": [{"keyword": "birds"}], "topics": [{"name": TEXTS[0]}]}
CROSSREF = {"DOI": "10.5555/a", "indexed": {"timestamp": 1}, "assertion": [{"value": TEXTS[0]}]}
JATS = (
    "<article><front><article-meta><title-group><article-title>A<fn><p>Funded.</p></fn></article-title></title-group>"
    '<abstract abstract-type="graphical"><p>A picture.</p></abstract><abstract abstract-type="structured">b</abstract>'
    "<kwd-group><kwd>c</kwd></kwd-group><kwd-group><title>Abbreviations</title><kwd>CI</kwd></kwd-group>"
    '<kwd-group kwd-group-type="JEL-codes"><kwd>Q15</kwd></kwd-group></article-meta></front></article>'
)
LAYOUTS = {
    "Ovid's table": (
        "UI,TI,AB,KW,YR,DO\n7,A,b,c; d,2020,10.5555/a\n",
        {"id": ["7"], "labels": [["c", "d"]], "year": [2020], "doi": ["10.5555/a"]},
    ),
    "Dimensions": ("Publication ID,PMID,Title,Abstract\npub.1,,A,b\npub.2,7,C,d\n", {"id": ["pub.1", "pub.2"]}),
    "ProQuest": (
        'Title,Abstract,identifierKeywords,digitalObjectIdentifier\nA,b,"c , d",10.5555/a\n',
        {"labels": [["c", "d"]], "doi": ["10.5555/a"]},
    ),
    "early access": (
        "Article Title,Abstract,Publication Date,Publication Year,Early Access Date\nA,b,MAR 15,,JAN 2021\n",
        {"year": [2021]},
    ),
    "joined from two services": (
        "Title,Abstract,Year\nA,b,2020\nAuthors,Document Title,Abstract\nDoe,C,d\n",
        {"title": ["A", "C"], "text": ["b", "d"]},
    ),
    "a copy of two exports": (
        "title,abstract,doi,DOI\nA,b,https://doi.org/10.5555%2Fa,\nC,d,,10.5555/c\n",
        {"doi": ["10.5555/a", "10.5555/c"]},
    ),
    "spaces after commas": ('id, title, abstract\n1, A, "b, c"\n', {"text": ["b, c"]}),
    "a book in RIS": ("TY  - BOOK\nBT  - A\nER  - \nTY  - CHAP\nT1  - B\nBT  - A\nER  - \n", {"title": ["A", "B"]}),
    "a translated title in RIS": (
        "TY  - JOUR\nTI  - A\nT1  - B\nY1  - 2020/03//\nPY  - 2020\nER  - \n",
        {"title": ["A"]},
    ),
    "Web of Science's BibTeX": ("@article{a,\nTitle = {{A}},\nDOI = {{10.5555/a\\_1}},\n}", {"doi": ["10.5555/a_1"]}),
    "OpenAlex without abstracts": (json.dumps(OPENALEX), {"title": ["Alauda & hedges"], "labels": [["birds"]]}),
    "Crossref without abstracts": (json.dumps([CROSSREF | {"title": ["A"]}, CROSSREF]), {"title": ["A", ""]}),
    "doi.org": (
        json.dumps(CROSSREF | {"title": "Ab", "abstract": "<jats:p>c</jats:p>"}),
        {"title": ["Ab"], "text": ["c"]},
    ),
    "JATS with asides": (JATS, {"title": ["A"], "text": ["b"], "labels": [["c"]]}),
}


@pytest.mark.parametrize(("content", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_that_a_service_exports(tmp_path, content, expected):
    found = read(save(tmp_path / "export.txt", content))
    assert {role: found[role] for role in expected} == expected


def test_a_tag_that_went_through_a_word_processor_is_still_a_tag(tmp_path):
    assert read(save(tmp_path / "a.ris", "TY  - JOUR\nTI  – a – b\nAB\xa0\xa0-\xa0c\nER  - \n"))["text"] == ["c"]


def test_batches_of_xml_may_be_saved_in_one_file(tmp_path):
    batch = (SAMPLES / "files/pubmed.xml").read_text()
    assert read(save(tmp_path / "a.xml", batch + batch.strip() + batch))["title"] == TITLES * 3
    with pytest.raises(InputError, match="line 8: damaged XML"):
        read(save(tmp_path / "a.xml", batch + batch.replace("</PMID>", "", 1)))


def test_the_flag_that_a_refusal_names_works(tmp_path):
    line = '{"title": "T", "body": {"parts": [{"text": "One."}, {"text": "Two."}]}}'
    assert read(save(tmp_path / "a.jsonl", line), {"text": "body.parts.text"})["text"] == ["One.\n\nTwo."]
    alone = read(SAMPLES / "files/short_description.csv", {"text": "title"})
    assert (alone["title"], alone["text"]) == (["Sea walls", "Routes"], ["", ""])


@pytest.mark.parametrize(
    ("date", "year"),
    [
        *[("20190304", 2019), ("04-Mar-19", 2019), ("4 Mar 19", 2019), ("Mar-98", 1998), ("3/4/19", 2019)],
        *[("04-Mar", None), ("MAR 15", None), ("12345678", None)],
    ],
)
def test_the_year_of_a_date(tmp_path, date, year):
    found = read(save(tmp_path / "a.csv", f"abstracts,year,date,tags\nx,,{date},No terms assigned\n"))
    assert (found["text"], found["year"], found["labels"]) == (["x"], [year], [[]])


def test_an_article_without_an_abstract_gives_its_body_with_its_entities(tmp_path):
    body = "<body><p>&alpha;<b>1</b></p><p>b</p></body>"
    text = f'<!DOCTYPE article SYSTEM "jats.dtd"><article><front><article-meta/></front>{body}</article>'
    assert read(save(tmp_path / "a.nxml", text))["text"] == ["α1\n\nb"]


def test_a_word_file_gives_what_a_reader_sees(tmp_path):
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr><w:r><w:t>Sea</w:t></w:r><w:r><w:t> walls</w:t></w:r></w:p>'
        "<w:p><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t><w:tab/></w:r></w:ins>"
        "<w:r><w:instrText>HYPERLINK</w:instrText><w:t>link</w:t></w:r></w:p>"
        "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    )
    found = read(save(tmp_path / "a.docx", exports.docx(body)))
    assert (found["title"], found["text"]) == (["Sea walls"], ["new\tlink\n\ncell"])


words = st.lists(st.text("aéβ<&>\"'%-@{", min_size=1, max_size=4).map("x{}y".format), min_size=1, max_size=4).map(
    " ".join
)
papers = st.lists(st.tuples(words, words, st.lists(words, max_size=3)), min_size=1, max_size=3)
TAGGED = {
    "a.ris": ("TY  - JOUR", "TI  - ", "AB  - ", "KW  - ", "ER  - "),
    "a.nbib": ("PMID- 1", "TI  - ", "AB  - ", "OT  - ", ""),
    "a.enw": ("%0 Book", "%T ", "%X ", "%K ", ""),
    "refworks.txt": ("RT Book", "T1 ", "AB ", "K1 ", ""),
}


def written(name, documents, line_end):
    if name in exports.XML:
        return exports.xml(*exports.XML[name], [("1", *own, 2020) for own in documents]).replace("\n", line_end)
    start, title_tag, text_tag, keyword_tag, end = TAGGED[name]
    lines = []
    for title, text, keywords in documents:
        wrapped = (text_tag + text.replace(" ", "\n      ")).split("\n")
        lines += [start, title_tag + title, *wrapped, *(keyword_tag + own for own in keywords), end, ""]
    return line_end.join(lines)


@given(
    st.sampled_from([*TAGGED, *exports.XML]),
    papers,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_records_come_back_however_they_are_saved(tmp_path_factory, name, documents, line_end, encoding):
    found = read(save(tmp_path_factory.getbasetemp() / name, written(name, documents, line_end).encode(encoding)))
    assert list(zip(found["title"], found["text"], found["labels"], strict=True)) == documents


@given(st.lists(words, min_size=1, max_size=4))
def test_any_paragraphs_come_back_from_a_word_file(tmp_path_factory, paragraphs):
    runs = ("".join(f"<w:r><w:t>{exports.escape(char)}</w:t></w:r>" for char in own) for own in paragraphs)
    path = save(tmp_path_factory.getbasetemp() / "a.docx", exports.docx("".join(f"<w:p>{own}</w:p>" for own in runs)))
    assert read(path)["text"] == ["\n\n".join(paragraphs)]
