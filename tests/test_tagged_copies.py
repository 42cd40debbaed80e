"""What `tag` writes: every format, every row and column, and the user's text as text."""

import csv
import json
from datetime import datetime

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

import exports
from exports import save
from helpers import CORPUS, phrases, write_jsonl
from keyphrasekit.corpora.copies import TaggedRow
from keyphrasekit.corpora.documents import Row, read_rows
from keyphrasekit.corpora.records import our_phrases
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
    assert [bool(own) for own in tag.found] == [True, True, False]
    return tag


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet", "a.jsonl"])
def test_a_copy_keeps_every_row_and_column(tag, name):
    rows = list(read_rows([tag(name, "--keep-columns")]))
    assert not name.endswith("sv") or "'=SUM(A1)" in tag(f"raw-{name}").read_text()
    assert [list(row.record) for row in rows] == [[*ROWS[0], "predicted_keyphrases"]] * 3
    assert [list(row.record.values())[:-1] for row in rows] == ROWS[1:]
    assert [our_phrases(row.record, "") for row in rows] == tag.found
    assert "Tagged 3 documents" in tag.err
    assert "1 got no phrase" in tag.err


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_filling_leaves_the_authors_keywords_and_marks_ours(tag, name):
    path = tag(name, "--fill-missing")
    rows = list(read_rows([path], labelled=True))
    assert [row.record["Author Keywords"] for row in rows] == [ROWS[1][3], "; ".join(tag.found[1]), ""]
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
    assert [[row.document.id, row.document.title, row.document.text] for row in rows] == [row[:3] for row in ROWS[1:]]
    assert [row.document.labels for row in rows] == [["Mine", "and Mine too"], [], []]
    assert [our_phrases(row.record, "") for row in rows] == tag.found
    assert "=SUM(A1)" in path.read_text()


def test_another_reader_opens_our_ris(tag):
    import rispy

    first, *others = rispy.loads(tag("a.ris").read_text())
    assert (first["keywords"], len(others)) == (["Mine", "and Mine too", *tag.found[0]], 2)
    assert first["authors"] == ["Kalé L.", "Skeel R.D."]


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
    assert (table["n"], table["more"]) == (["1", "x"], [None, "[1]"])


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
    path.write_text(path.read_text().replace("; ".join(tag.found[1]), "corrected", 1))
    row = list(read_rows([tag("b.csv", "--fill-missing", source=path)], labelled=True))[1]
    assert (row.document.labels, row.record["keyphrase_source"]) == (["corrected"], "authors")


@pytest.mark.parametrize("name", ["all.csv", "all.bib", "all.ris"])
def test_a_copy_of_several_exports_reads_back_whole(tag, tmp_path, name):
    (folder := tmp_path / "exports").mkdir()
    names = ["scopus.csv", "savedrecs.txt", "a.ris", "a.nbib", "zotero.csv", "a.bib", "savedrecs.xls"]
    files = exports.files() | {"a.bib": exports.files()["a.bib"].replace("filter, na", "filter; na")}
    first, *others = [save(folder / name, files[name]) for name in names]
    copy = read_rows([tag(name, *others, source=first)], labelled=True)
    assert [(d.id, d.title, d.text, d.labels) for d, *_ in copy] == [d[:4] for d in exports.DOCUMENTS] * len(names)
