"""What `tag` writes: every format, every row and column, and the user's text as text."""

import csv
import io
import json
from datetime import datetime

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

import exports
from exports import save
from helpers import CORPUS, SAMPLES, phrases, write_jsonl
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import Row, read_rows
from keyphrasekit.corpora.records import our_phrases
from keyphrasekit.corpora.writers.authors import author_names
from keyphrasekit.corpora.writers.bibtex import bibtex_entry
from keyphrasekit.corpora.writers.ris import ris_entry
from keyphrasekit.text.document import Document

ROWS = [
    ["EID", "Title", "Abstract", "Author Keywords", "Year", "Authors", "Note"],
    ["007", CORPUS[0]["title"], CORPUS[0]["text"], "Mine;  and Mine too", "2019", "Kalé L., Skeel R.D.", "=SUM(A1)"],
    ["1e5", CORPUS[20]["title"], CORPUS[20]["text"] + " <script>", "", "2021", "", "-x"],
    ["9", "the of", "[No abstract available]", " ", "", "", "@a"],
]


@pytest.fixture
def tag(run, tiny, tmp_path, monkeypatch):
    """Tag the export, or other arguments, with a tagger that is loaded already."""
    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", lambda args: tiny.tagger)
    export = save(tmp_path / "export.csv", exports.delimited(ROWS))

    def tag(name, *flags, source=export):
        status, out, tag.err = run("tag", source, "-o", tmp_path / name, *flags)
        assert (status, out) == (0, ""), tag.err
        return tmp_path / name

    tag.found = [phrases(tiny({"title": row[1], "text": row[2]})) for row in ROWS[1:]]
    tag.present = [phrases(tiny({"title": row[1], "text": row[2]}, kind="present")) for row in ROWS[1:]]
    assert tag.present != tag.found
    assert [bool(own) for own in tag.found] == [True, True, False]
    return tag


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet", "a.jsonl"])
def test_a_copy_keeps_every_row_and_column(tag, name):
    rows = list(read_rows([tag(name, "--keep-columns")]))
    assert not name.endswith("sv") or "'=SUM(A1)" in tag(f"raw-{name}").read_text()
    assert [list(row.record) for row in rows] == [[*ROWS[0], "predicted_keyphrases", "suggested_keyphrases"]] * 3
    assert [list(row.record.values())[:-2] for row in rows] == ROWS[1:]
    assert [our_phrases(row.record, "") for row in rows] == tag.found
    assert "Tagged 3 documents" in tag.err
    assert "1 got no phrase" in tag.err


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_filling_leaves_the_authors_keywords_and_marks_ours(tag, name):
    path = tag(name, "--fill-missing")
    rows = list(read_rows([path], labelled=True))
    assert [row.record["Author Keywords"] for row in rows] == [ROWS[1][3], "; ".join(tag.present[1]), ""]
    assert our_phrases(rows[1].record, "", "suggested_keyphrases") == [
        p for p in tag.found[1] if p not in tag.present[1]
    ]
    assert [row.record["keyphrase_source"] for row in rows] == ["authors", "keyphrasekit", "keyphrasekit"]
    assert [row.document.labels for row in rows] == [["Mine", "and Mine too"], [], []]
    assert "1 more kept their authors' keywords" in tag.err
    again = read_rows([tag(f"again-{name}", "--fill-missing", source=path)])
    assert [row.record for row in again] == [row.record for row in rows]


def test_the_long_form_has_a_row_for_each_phrase(tag):
    rows = list(csv.DictReader(tag("a.csv", "--long", "--fill-missing").read_text("utf-8-sig").splitlines()))
    assert [row["keyphrase"] for row in rows] == ["Mine", "and Mine too", *tag.found[1], ""]
    assert [(row["id"], row["year"], row["rank"]) for row in rows[1:3]] == [("007", "2019", "2"), ("1e5", "2021", "1")]


@pytest.mark.parametrize("name", ["a.ris", "a.bib"])
def test_a_bibliography_comes_back_whole(tag, name):
    path = tag(name)
    rows = list(read_rows([path], labelled=True))
    assert [[row.document.id, row.document.title] for row in rows] == [row[:2] for row in ROWS[1:]]
    assert [row.document.text for row in rows] == [ROWS[1][2], ROWS[2][2], ""]
    assert ROWS[3][2] in path.read_text()
    assert [row.document.labels for row in rows] == [["Mine", "and Mine too"], [], []]
    assert [our_phrases(row.record, "") for row in rows] == tag.found
    assert "=SUM(A1)" in path.read_text()


def test_another_reader_opens_our_ris(tag):
    import rispy

    first, *others = rispy.loads(tag("a.ris").read_text())
    assert (first["keywords"], len(others)) == (["Mine", "and Mine too", *tag.present[0]], 2)
    assert first["authors"] == ["Kalé, L.", "Skeel, R.D."]


@pytest.mark.parametrize("name", ["a.ris", "a.bib"])
def test_a_bibliography_is_copied_as_it_was_typed(tag, tmp_path, name):
    source = save(tmp_path / name, exports.files()[name])
    copy = tag(f"copy-{name}", source=source)
    assert [row.document for row in read_rows([copy], labelled=True)] == [
        row.document for row in read_rows([source], labelled=True)
    ]
    kept = (
        ["Y1  - 2019///", "\nnaïve Bayes\n"]
        if name == "a.ris"
        else ["% mine", '{Na\\"ive {B}', "= na,", "{b}", "@comment{groups}"]
    )
    assert [part for part in kept if part not in copy.read_text()] == []


@given(st.text('ab \n\\{}%&#$_^~"@,=é', min_size=1).map("x{}y".format), st.sampled_from(["a.ris", "a.bib"]))
def test_any_text_survives_a_bibliography(tmp_path_factory, text, name):
    row = Row(
        Document(text, text, "k"), {"id": "k", "title": text, "text": text, "Note": text, "url": text}, "", {}, ";"
    )
    entry = (ris_entry if name == "a.ris" else bibtex_entry)(TaggedRow(row, [], False))
    [back] = read_rows([save(tmp_path_factory.getbasetemp() / name, entry)])
    assert back.document.text == " ".join(text.split())


def test_the_page_highlights_and_keeps_text_as_text(tag):
    page = tag("a.html").read_text()
    assert (page.count("<article>"), "<script" in page, "&lt;script&gt;" in page) == (3, False, True)
    assert "<mark>image search</mark>" in page


def test_a_workbook_keeps_its_values_and_its_longest_cells(tag, tmp_path):
    book, long = Workbook(), "a\x0b😀 " * 12_000
    book.active.append(["title", "n", "day"])
    book.active.append(["Spam", 12.5, datetime(2020, 1, 2)])
    book.save(tmp_path / "in.xlsx")
    assert [c.value for c in load_workbook(tag("a.xlsx", source=tmp_path / "in.xlsx")).active[2][1:3]] == [
        12.5,
        datetime(2020, 1, 2),
    ]
    path = tag("b.xlsx", source=write_jsonl(tmp_path / "in.jsonl", [{"text": "=1+1", "References": long}]))
    cells = load_workbook(path).active[2]
    assert cells[0].data_type == "s"
    assert next(read_rows([path])).record["References"] == long


def test_parquet_keeps_its_types_and_json_its_odd_values(tag, tmp_path):
    record = {"text": "spam", "when": datetime(2020, 1, 2), "n": 3, "nested": {"a": [1]}}
    source = save(tmp_path / "in.parquet", exports.parquet([record]))
    assert pyarrow.parquet.read_table(tag("a.parquet", source=source), columns=list(record)).to_pylist() == [record]
    source = write_jsonl(
        tmp_path / "in.jsonl", [{"text": "spam", "n": 1}, {"text": "\ud800", "n": "x", "more": [1], "\ud800": 1}]
    )
    table = pyarrow.parquet.read_table(tag("b.parquet", source=source)).to_pydict()
    assert (table["n"], table["more"]) == (["1", "x"], [None, [1]])


def test_skipped_rows_are_reported(tag, tmp_path):
    source = save(tmp_path / "in.jsonl", '{"text": "spam"}\n{oops\n{"text": "ham"}\n')
    output = tag("a.jsonl", "--skip-errors", source=source)
    assert [json.loads(line)["id"] for line in output.read_text().splitlines()] == [0, 2]
    [report] = map(json.loads, (tmp_path / "a.jsonl.errors.jsonl").read_text().splitlines())
    assert ("line 2" in report["error"], report["start"]) == (True, "{oops\n")
    assert "1 could not be read" in tag.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format", "xlsx"], "needs a file"), (["--format", "csv", "-o", "a.xlsx"], "conflicts"),
        (["--long", "-o", "a.ris"], "conflicts"), (["--resume"], "needs a file"), (["--shard", "3/2"], "I from 1 to N"),
    ],
)  # fmt: skip
def test_flags_that_cannot_work_are_refused(refused, flags, message):
    assert message in refused("tag", "--text", "x", *flags)


def test_a_correction_survives_a_second_filling(tag, tmp_path):
    path = tag("a.csv", "--fill-missing")
    path.write_text(path.read_text().replace(f",{'; '.join(tag.present[1])},2021", ",corrected,2021"))
    row = list(read_rows([tag("b.csv", "--fill-missing", source=path)], labelled=True))[1]
    assert (row.document.labels, row.record["keyphrase_source"]) == (["corrected"], "authors")


@pytest.mark.parametrize("name", ["all.csv", "all.bib", "all.ris"])
def test_a_copy_of_several_exports_reads_back_whole(tag, tmp_path, name):
    (folder := tmp_path / "exports").mkdir()
    names = ["scopus.csv", "savedrecs.txt", "a.ris", "a.nbib", "zotero.csv", "a.bib", "savedrecs.xls"]
    files = exports.files() | {"a.bib": exports.files()["a.bib"].replace("filter, na", "filter; na")}
    first, *others = [save(folder / name, files[name]) for name in names]
    copy = read_rows([tag(name, *others, source=first)], labelled=True)
    found = [(d.id.partition("_")[0], d.title, d.text, d.labels) for d, *_ in copy]  # BibTeX numbers a key that recurs
    assert found == [d[:4] for d in exports.DOCUMENTS] * len(names)


def test_semicolons_come_back(tag, tmp_path):
    path = tag("a.csv", source=save(tmp_path / "in.csv", exports.delimited(ROWS, ";")))
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [row[:-2] for row in rows[::3]] == [ROWS[0], [*ROWS[3][:-1], "'@a"]]


@pytest.mark.parametrize("name", ["a.ris", "savedrecs.txt", "savedrecs-tab.txt", "a.nbib", "a.enw", "refworks.txt"])
def test_a_table_from_tagged_text_has_readable_headers(tag, tmp_path, name):
    path = tag("a.csv", "--fill-missing", source=save(tmp_path / name, exports.files()[name]))
    first, _ = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    shown = [first[header] for header in ("ID", "Title", "Abstract", "Keywords")]
    assert shown == [*exports.DOCUMENTS[0][:3], "spam filter; naïve Bayes"]
    assert [row.document.labels for row in read_rows([path], labelled=True)] == [exports.DOCUMENTS[0][3], []]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("Kalé L., Skeel R.D.", ["Kalé, L.", "Skeel, R.D."]), ("Doe J, van Roe RR, et al.", ["Doe, J", "van Roe, RR"]),
        ("Doe, J; Roe, R; ", ["Doe, J", "Roe, R"]), ("Doe, J., Roe, R. & Poe, P.", ["Doe, J.", "Roe, R.", "Poe, P."]),
        ("P. Kogge; Jan van Dam", ["Kogge, P.", "van Dam, Jan"]), ("Doe, Jane Ann", ["Doe, Jane Ann"]),
        ("Jane Doe, Rob Roe", ["Doe, Jane", "Roe, Rob"]), ("Doe, Jane (123); Li X.-Y.", ["Doe, Jane", "Li, X.-Y."]),
        ("Food and Agriculture Organization", ["Food and Agriculture Organization"]),
        ("[No author name available]", []),
        ([{"family": "Doe", "given": "J"}, {"author": {"display_name": "Rob Roe"}}], ["Doe, J", "Roe, Rob"]),
    ],
)  # fmt: skip
def test_authors_are_written_surname_first(given, names):
    assert author_names(given) == names


def test_reference_managers_get_the_kind_the_names_and_the_keywords(tag, tmp_path):
    import pybtex.database
    import rispy

    more = [["Document Type", "Source title", "Page start", "Page end"], ["Conference Paper", "Proc. X", "3", "9"]]
    source = save(tmp_path / "in.csv", exports.delimited(row + own for row, own in zip(ROWS, more, strict=False)))
    [entry] = pybtex.database.parse_file(tag("a.bib", source=source)).entries.values()
    assert (entry.type, entry.fields["booktitle"], entry.fields["pages"]) == ("inproceedings", "Proc. X", "3-9")
    assert [(one.last_names, one.first_names) for one in entry.persons["author"]] == [
        (["Kalé"], ["L."]),
        (["Skeel"], ["R.D."]),
    ]
    assert entry.fields["keywords"].split(", ") == ["Mine", "and Mine too", *tag.present[0]]
    [entry] = rispy.loads(tag("a.ris", source=source).read_text())
    assert (entry["type_of_reference"], entry["start_page"], entry["end_page"]) == ("CONF", "3", "9")


def test_zotero_sees_the_keywords_of_a_scopus_entry_and_no_suggestion_among_them():
    [row] = read_rows_of("@a{k, title={T}, author_keywords={mine}, keywords={one; two}, source={Scopus}}")
    found = [{"keyphrase": "ours", "present": True}, {"keyphrase": "guess", "present": False}]
    entry = bibtex_entry(TaggedRow(row, found, False))
    assert "  keywords = {one, two, mine, ours}," in entry
    assert "predicted_keyphrases = {ours; guess},\n  suggested_keyphrases = {guess}," in entry
    assert read_rows_of(entry)[0].document.labels == ["mine"]


def read_rows_of(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return list(read_rows(["-"], labelled=True))


def test_parquet_keeps_class_names_and_nested_values(tag, tmp_path):
    import datasets

    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["ham", "spam"]))
    datasets.Dataset.from_list([{"text": "spam", "label": 1}], features).to_parquet(tmp_path / "in.parquet")
    copy = datasets.Dataset.from_parquet(str(tag("a.parquet", source=tmp_path / "in.parquet")))
    assert copy.features["label"].names == ["ham", "spam"]
    rows = [{"text": "a", "v": [], "o": {"a": 1}, "e": {}}, {"text": "b", "v": [1, 2.5], "o": {"b": "x"}, "e": {}}]
    table = pyarrow.parquet.read_table(tag("b.parquet", source=write_jsonl(tmp_path / "in.jsonl", rows))).to_pydict()
    assert (table["v"], table["o"][1], table["e"]) == ([[], [1, 2.5]], {"a": None, "b": "x"}, ["{}", "{}"])


def test_a_run_says_what_it_read(tag):
    tag("a.jsonl")
    line = "export.csv as CSV (title 'Title', text 'Abstract', keywords 'Author Keywords'), 1 without a text."
    assert tag.err.splitlines()[0].startswith("Read 3 records from ")
    assert tag.err.splitlines()[0].endswith(line)


def test_no_phrase_is_lost_through_tagging_filling_and_counting(tag, run, tmp_path):
    tagged = tag("a.csv")
    counted = []
    for file in (tagged, tag("b.csv", "--fill-missing", source=tagged)):
        assert run("summarize", file, "-o", f"{file}.html", "--counts", f"{file}.csv", "--suggestions")[0] == 0
        counted.append((tmp_path / f"{file}.csv").read_text())
    assert counted[0] == counted[1]


BOOK = "<PubmedBookArticle><BookDocument><Book/><ArticleTitle>A</ArticleTitle></BookDocument></PubmedBookArticle>"
AUTHORS = "<contrib-group content-type='author'><contrib><name><surname>Doe</surname></name></contrib></contrib-group>"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (f"<PubmedArticleSet>{BOOK}</PubmedArticleSet>", "TY  - CHAP"),
        (f"<article><front><article-meta>{AUTHORS}</article-meta></front></article>", "AU  - Doe"),
        ("RT Book, Section\nT1 A\n", "TY  - CHAP"),
        ('Author(s),Title,Abstract\n"Doe J, Roe R",A,b\n', "AU  - Roe, R"),
        ("title,abstract,authorships.author.display_name\nA,b,Jo Doe|Al Roe\n", "AU  - Roe, Al"),
        ("title,abstract,primary_location.source.display_name\nA,b,Ibis\n", "T2  - Ibis"),
        ('{"title": "A", "author": [{"family": "Berg", "non-dropping-particle": "van"}]}', "AU  - van Berg"),
        ("@article{a,\nTitle = {{A}},\nVolume = {{3}},\n}", "VL  - 3"),
    ],
)
def test_an_entry_keeps_what_its_export_says(tmp_path, content, line):
    [row] = read_rows([save(tmp_path / "export.txt", content)])
    assert line in ris_entry(TaggedRow(row, [], filling=False)).splitlines()


def test_rows_that_share_an_id_get_keys_of_their_own(tag):
    import pybtex.database

    path = tag("a.bib", source=SAMPLES / "files/duplicate_ids.csv")
    assert list(pybtex.database.parse_file(path).entries) == ["1", "1_2"]
