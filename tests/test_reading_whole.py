"""No document is lost, garbled or mistaken for another as it is read."""

import io
import json
import zipfile

import pytest
from openpyxl import Workbook

from exports import save
from helpers import write_jsonl
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.limits import limited
from keyphrasekit.errors import InputError
from keyphrasekit.pages.templating import render

PROSE = "We study how mail filters cope with a flood of spam."


def read(path, **options):
    with limited(options):
        return list(read_documents([path], labelled=True))


def table(phrase, rows_before=0):
    filler = "0,Plain,ASCII only,x\n" * rows_before
    return f"id,title,abstract,keywords\n{filler}1,Spam filtering,We study {phrase} mail filters.,{phrase}\n"


@pytest.mark.parametrize(
    ("phrase", "encoding"),
    [
        ("Иванов", "cp1251"), ("北京大学", "gbk"), ("naïve café “quoted”", "mac-roman"), ("naïve", "cp1252"),
        ("Schrödinger’s", "cp1252"), ("é", "utf-8"), ("β 北京 😀", "utf-8"), ("naïve", "utf-32"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("rows_before", [0, 12_000])
def test_text_is_read_as_typed_however_late_it_comes(tmp_path, monkeypatch, phrase, encoding, rows_before):
    data = table(phrase, rows_before).encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("-" if rows_before else save(tmp_path / "a.csv", data))[-1].labels == [phrase]


def test_a_stray_byte_in_utf8_is_named_with_its_line(tmp_path):
    data = "id,title,abstract\n1,Café naïve β-blockers,It".encode() + b"\x92s fine\n"
    with pytest.raises(InputError, match=r"a\.csv, line 2: .*--encoding"):
        read(save(tmp_path / "a.csv", data))


@pytest.mark.parametrize("encoding", ["cp1257", "cp850", "utf-16-le", "utf-16-be"])
def test_a_given_encoding_applies_to_what_is_not_utf8(tmp_path, encoding):
    for actual in (encoding, "utf-8"):
        assert read(save(tmp_path / "a.csv", table("Jäger").encode(actual)), encoding=encoding)[0].labels == ["Jäger"]


def test_utf8_that_was_joined_to_a_code_page_is_not_misread(tmp_path):
    data = "text\nSchrödinger’s café – naïve\n".encode("cp1252") + "β-blockers\n".encode()
    assert [d.text for d in read(save(tmp_path / "a.csv", data))] == ["Schrödinger’s café – naïve", "β-blockers"]


def test_an_array_may_end_in_a_comma_but_hold_no_endless_number(tmp_path):
    assert read(save(tmp_path / "a.json", '[\n{"text": "a, ]"},\n\n]'))[0].text == "a, ]"
    with pytest.raises(InputError, match="line 3: not JSON"):
        read(save(tmp_path / "a.json", '[\n{"text": "a"},\n{"n": ' + "9" * 5_000 + "}]"))


@pytest.mark.filterwarnings("error")
def test_an_array_that_is_cut_short_anywhere_is_refused(tmp_path):
    text = json.dumps([{"text": "a", "n": 1.5}, {"text": "b", "n": None}], indent=1)
    for end in range(1, len(text)):
        with pytest.raises(InputError, match="not JSON"):
            read(save(tmp_path / "a.json", text[:end]))


def test_a_data_set_takes_half_of_a_surrogate_pair(run, tmp_path):
    source = write_jsonl(tmp_path / "a.jsonl", [{"id": "\udc00", "text": "spam \ud800 filter", "tags": ["x\ud800"]}])
    assert run("dataset", "benchmark", "--test", source, "-o", tmp_path / "out")[0] == 0
    assert read(next((tmp_path / "out").rglob("*.parquet")))[0].text == "spam \ufffd filter"


def test_an_unknown_encoding_is_refused(refused):
    assert "no encoding 'rot13'" in refused("tag", "--text", "x", "--encoding", "rot13")


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_json_as_python_writes_it(tmp_path, name):
    record = {"id": 10**25, "title": float("nan"), "text": 'a\ud800b \udc00 😀 "NaN"\t', "tags": "['\\ud800']"}
    text = json.dumps([record] if name == "a.json" else record).replace("\\t", "\t")
    [document] = read(save(tmp_path / name, f"```json\n{text}\n```\n" if name == "a.json" else text))
    assert (document.id, document.title, document.labels) == (10**25, "", ["\ufffd"])
    assert document.text == 'a\ufffdb \ufffd 😀 "NaN"\t'


def test_a_folder_is_read_whole(tmp_path):
    save(tmp_path / "README.md", "About these exports.")
    save(tmp_path / "a.csv", "id,text\ncsv,one\n")
    save(tmp_path / "b.ris", "TY  - JOUR\nID  - ris\nAB  - two\nER  - \n")
    write_jsonl(tmp_path / "c.jsonl", [{"id": "json", "text": "three"}])
    save(tmp_path / "d.txt", "four")
    with pytest.warns(UserWarning, match=r"documents: README\.md$"):
        assert [document.text for document in read(tmp_path)] == ["one", "two", "three", "four"]
    save(tmp_path / "e.odt", "five")
    with pytest.raises(InputError, match=r"e\.odt: .*name only the files to read"):
        read(tmp_path)


def test_links_in_a_folder_are_followed_once_or_refused(tmp_path):
    for name in ("papers", "elsewhere"):
        (tmp_path / name).mkdir()
        save(tmp_path / name / "a.txt", name)
    (tmp_path / "papers/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "papers")
    assert [document.text for document in read(tmp_path / "papers")] == ["papers", "elsewhere"]
    (tmp_path / "papers/gone.txt").symlink_to(tmp_path / "nothing")
    with pytest.raises(InputError, match=r"cannot read .*gone\.txt"):
        read(tmp_path / "papers")


def test_saved_web_pages_are_refused_but_not_our_own(tmp_path):
    save(tmp_path / "a.txt", "one")
    save(tmp_path / "README.rst", "About")
    save(tmp_path / "ours.html", render("tagged.html", title="Keyphrases"))
    with pytest.warns(UserWarning, match=r"README\.rst, ours\.html$"):
        assert [document.text for document in read(tmp_path)] == ["one"]
    save(tmp_path / "paper.html", f"<p>{PROSE}")
    with pytest.raises(InputError, match=r"paper\.html: \.html files are not read"):
        read(tmp_path)


def test_a_table_of_texts_is_no_index_of_files_named_like_its_ids(tmp_path):
    save(tmp_path / "1.txt", "one")
    save(tmp_path / "a.csv", "id,text\n1,two\n")
    assert [document.text for document in read(tmp_path)] == ["one", "two"]


def test_a_cell_that_reads_like_a_columns_name_is_no_header(tmp_path):
    path = save(tmp_path / "a.csv", f"id,summary,keywords\na,{PROSE},spam\nb,{PROSE},content\nc,{PROSE},mail\n")
    with pytest.raises(InputError, match="row 2: 'summary' holds text"):
        read(path)


def test_documents_within_an_object_are_not_taken_for_one(tmp_path):
    path = save(tmp_path / "a.json", json.dumps({"title": "My corpus", "papers": [{"text": PROSE}] * 2}))
    with pytest.raises(InputError, match=r"'papers\.text' holds text"):
        read(path)


def test_a_sheet_of_bare_abstracts_is_not_taken_for_notes(tmp_path):
    path = workbook(tmp_path / "a.xlsx", first=[["text"], ["x"]], more=[["Summary"], [PROSE * 5], [PROSE * 6]])
    with pytest.raises(InputError, match=r"'more' holds texts"):
        read(path)


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_sheet_of_documents_is_read(tmp_path):
    sheets = {"notes": [[PROSE]], "first": [["id", "text"], ["a", "x"]], "second": [["Title", "id"], ["y", "b"]]}
    path = workbook(tmp_path / "a.xlsx", **sheets)
    assert [document.id for document in read(path)] == ["a", "b"]
    path = workbook(tmp_path / "a.xlsx", **sheets, more=[["c", PROSE]])
    with pytest.raises(InputError, match=r"'more' holds texts.*--sheet"):
        read(path)
    assert [document.id for document in read(path, sheet=["second"])] == ["b"]
    with pytest.raises(InputError, match="has the sheets"):
        read(path, sheet="third")


def test_empty_and_failed_formulas_are_blank(tmp_path):
    rows = [["title", "text", "keywords"], ["a", '=""', '=""'], ["b", "#N/A", "#N/A"], ["c", "=1+1", "=A1"]]
    with (
        zipfile.ZipFile(workbook(tmp_path / "raw.xlsx", one=rows)) as raw,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as calculated,
    ):
        for name in raw.namelist():
            calculated.writestr(name, raw.read(name).replace(b'><f>""</f>', b' t="str"><f>""</f>'))
    assert [(d.text, d.labels) for d in read(tmp_path / "a.xlsx")] == [("", []), ("", []), ("=1+1", [])]
    assert read(save(tmp_path / "a.csv", "text,keywords\nx,#DIV/0!\n"))[0].labels == []
