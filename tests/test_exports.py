"""Every format gives the same documents, and a broken record costs only itself."""

import gzip
import io
import json
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import exports
from exports import DOCUMENTS, pdf, save
from keyphrasekit.corpora import decoding, lines
from keyphrasekit.corpora.documents import read_documents, read_rows
from keyphrasekit.corpora.readers.json_files import json_values
from keyphrasekit.corpora.records import year_of
from keyphrasekit.errors import InputError

FILES = exports.files()


def read(path, **options):
    rows = read_rows([path], labelled=True, **options)
    return [(d.id, d.title, d.text, d.labels, year_of(record, {}, "")) for d, record, *_ in rows]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_documents(tmp_path, name):
    assert read(save(tmp_path / name, FILES[name])) == DOCUMENTS


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"fenced.csv"}))
def test_a_format_is_told_by_its_content_in_a_pipe_or_under_a_wrong_name(monkeypatch, tmp_path, name):
    data = FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    for wrong in ("export.txt", "export.xls", "export.ris", "export"):
        assert read(save(tmp_path / wrong, data)) == DOCUMENTS
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("-") == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "records", "abstracts", "labelled", "first_id", "first_labels"),
    [
        ("scopus.csv", 27, 27, 16, "2-s2.0-27344436659", 3), ("ieee.csv", 10, 10, 9, "10.1109/MCSE.2013.95", None),
        ("wos_plaintext.txt", 15, 14, 6, "WOS:000220015600001", 5), ("embase.csv", 6, 6, 6, 0, 19),
        ("wos_tab_utf16.txt", 15, 14, 6, "WOS:000220015600001", 5), ("pubmed.nbib", 2, 2, 2, "32336025", 4),
        ("embase.ris", 6, 6, 6, "10.4103/2303-9027.138783", 22), ("ovid_zotero.ris", 6, 6, 3, "10.1002/cpp.2398", 0),
        ("proquest.ris", 6, 6, 6, "2214991469; 51887", 18), ("pubmed_endnote.txt", 6, 6, 6, "21553931", 10),
        ("scopus.bib", 3, 3, 3, "Li2020", 6),
    ],
)  # fmt: skip
def test_real_exports_are_read_whole(shared, name, records, abstracts, labelled, first_id, first_labels):
    ids, titles, texts, labels, _ = zip(*read(shared / "data/exports" / name), strict=True)
    assert [sum(map(bool, column)) for column in (titles, texts, labels)] == [records, abstracts, labelled]
    assert (len(set(ids)), ids[0]) == (records, first_id)
    assert first_labels in (None, len(labels[0]))


def test_both_of_web_of_sciences_forms_agree(shared):
    assert read(shared / "data/exports/wos_plaintext.txt") == read(shared / "data/exports/wos_tab_utf16.txt")


def test_scopus_surplus_cells_are_funding(tmp_path):
    text = "Title,Abstract,Funding Text 1,References,EID\nA,a,one,two,cited,2-s2.0-1\nB,b,one,cited,2-s2.0-2\n"
    first, second = (row.record for row in read_rows([save(tmp_path / "a.csv", text)]))
    assert (first["Funding Text 2"], first["References"], first["EID"]) == ("two", "cited", "2-s2.0-1")
    assert (second["References"], second["EID"]) == ("cited", "2-s2.0-2")


def test_a_folder_of_pdfs(tmp_path):
    pages = [["Spam Filters", "We train a classi-", "fier that is well-"], ["known and well-known."]]
    save(tmp_path / "a.pdf", pdf(pages, title="Spam Filters"))
    save(tmp_path / "b.pdf", pdf([["Other text."]]))
    save(tmp_path / "list.csv", "file\na.pdf\n")
    with pytest.warns(UserWarning, match=r"left out of .*list\.csv"):
        first, second = read_documents([tmp_path], {"text": "applies to no PDF"})
    assert (first.id, first.title, second.title) == (str(tmp_path / "a.pdf"), "Spam Filters", "")
    assert "a classifier that" in first.text


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_an_encrypted_pdf_without_a_password_is_read(tmp_path, algorithm):
    [document] = read_documents([save(tmp_path / "a.pdf", pdf([["Open to all."]], password="", algorithm=algorithm))])
    assert document.text.strip() == "Open to all."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: pdf([[]]), "may be a scan"),
        (lambda: pdf([["x"]], password="p"), "password"),
        (lambda: b"%PDF-1", "cannot be read"),
    ],
)
def test_a_pdf_without_text_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"a.pdf.*{message}"):
        read(save(tmp_path / "a.pdf", content()))


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.jsonl", '{"text": "one"}\n{"text": \n{"text": "two"}\n', "line 2"),
        ("a.jsonl", '{"text": "one"}\n\0\0\0\n{"text": "two"}\n', "line 2"),
        ("a.json", '[{"text": "one"},\n {"text": 5},\n {"text": "two"}]', "line 2"),
        ("a.csv", 'id,text\n1,one\n2,"open\n3,"two"\n', "row 3"),
        ("a.csv", "id,text\n1,one\n2,a,b\n3,two\n", "row 3"),
        ("a.ris", "TY  - X\nAB  - one\nER  - \nTY  - X\nAB  - cut\nTY  - X\nAB  - two\nER  - \n", "line 4"),
        ("a.bib", "@a{x, abstract={one}}\n@a{y, abstract={open\n@a{z, abstract={two}}\n", "line 2"),
    ],
)
def test_a_broken_record_is_named_or_skipped(tmp_path, name, content, place):
    path, skipped = save(tmp_path / name, content), []
    with pytest.raises(InputError, match=f"{name}, {place}: "):
        read(path)
    assert [text for _, _, text, *_ in read(path, on_error=skipped.append)] == ["one", "two"]
    assert len(skipped) == 1


values = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@given(st.lists(st.dictionaries(st.text(max_size=3), values, max_size=3), max_size=5), st.integers(1, 9), st.booleans())
def test_an_array_is_the_same_in_pieces_of_any_size(items, size, indent):
    text = json.dumps(items, indent=indent or None)
    pieces = (text[n : n + size] for n in range(0, len(text), size))
    assert [value for _, value in json_values(pieces, "a", 10**6)] == items


@given(st.sampled_from([name for name in FILES if isinstance(FILES[name], str)]), st.data())
def test_a_damaged_file_loses_no_record_in_silence(tmp_path_factory, name, data):
    text = FILES[name]
    header = re.match(
        r"(?:```csv)?\n?.*\n" if name.endswith((".csv", ".txt")) else "", text
    )  # it says what the rest is
    start = data.draw(st.integers(header.end(), len(text)))
    end = start + data.draw(st.integers(0, 9))
    damaged = text[:start] + data.draw(st.text('"{}[],;@\\\n\t- TY', max_size=3)) + text[end:]
    with suppress(ValueError):
        assume(name != "openalex.json" or not json.loads(damaged))  # two objects may have become one
    skipped = []
    documents = read(save(tmp_path_factory.getbasetemp() / name, damaged), on_error=skipped.append)
    assert all(name in broken.problem and "\n" not in broken.problem for broken in skipped)
    assert skipped or len(documents) >= len(DOCUMENTS)
    if start > text.index("1e5"):
        assert documents[0][:3] == DOCUMENTS[0][:3]
        assert len(documents) + len(skipped) >= len(DOCUMENTS)


@pytest.mark.parametrize(
    ("name", "lost"),
    [("a.nbib", "PMID- 1e5"), ("savedrecs.txt", "ER\n\nPT J"), ("a.ris", "ER  - \n\nTY"), ("a.bib", "@misc")],
)
def test_a_record_whose_start_is_lost_is_refused(tmp_path, name, lost):
    with pytest.raises(InputError, match=f"{name}, line"):
        read(save(tmp_path / name, FILES[name].replace(lost, "")))


def swollen_workbook():
    data = io.BytesIO(FILES["a.xlsx"])
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.bin", bytes(3_000_000))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "flag", "low", "high"),
    [
        ("a.txt", lambda: "word " * 100, "--max-chars", 499, 500),
        ("a.pdf", lambda: pdf([["word " * 20]] * 3), "--max-chars", 150, 400),
        ("a.jsonl", lambda: json.dumps({"text": "x", "page": "y" * 1_100_000}), "--max-chars", 100, 30_000),
        ("a.json", lambda: json.dumps([{"text": "x", "page": "y" * 2_200_000}]), "--max-chars", 100, 60_000),
        ("a.jsonl", lambda: '{"text": "x", "tree": ' + "[" * 120 + "]" * 120 + "}", "--max-depth", 120, 121),
        ("a.jsonl.gz", lambda: gzip.compress(b'{"text": "x"' + b" " * 3_000_000 + b"}"), "--max-unpacked", 2, 4),
        ("a.docx", lambda: exports.docx("<w:p><w:t>word </w:t></w:p>" * 100), "--max-chars", 300, 700),
        ("a.docx", lambda: exports.docx(f"<w:p><w:t>x</w:t>{' ' * 3_000_000}</w:p>"), "--max-unpacked", 2, 4),
        (
            "a.docx",
            lambda: exports.docx(f"<w:p>{'<w:r>' * 300}<w:t>x</w:t>{'</w:r>' * 300}</w:p>"),
            "--max-depth",
            100,
            310,
        ),
        ("a.xml", lambda: FILES["pubmed.xml"].replace("<i>", "<b/>" * 20_000 + "<i>"), "--max-chars", 100, 60_000),
        ("a.xlsx", swollen_workbook, "--max-unpacked", 2, 4),
    ],
)
def test_each_limit_is_met_before_the_model_and_can_be_raised(refused, tmp_path, name, content, flag, low, high):
    command = ("tag", save(tmp_path / name, content()), "--model", "no/such/model", flag)
    assert flag in refused(*command, low)
    assert "no/such/model" in refused(*command, high)


def test_a_line_is_whole_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "PIECE", 4)
    text = "abcdefgh\nabcé\nabcd\n\nxy"
    assert list(lines.read_lines(save(tmp_path / "a.txt", text))) == text.splitlines(keepends=True)


@pytest.mark.hub
def test_a_hub_data_set_is_read_by_its_name(loopback):
    from loopback_hub import Repo

    shard = FILES["a.parquet"]
    one = {"README.md": b"", "data/train-00000-of-00002.parquet": shard, "data/train-00001-of-00002.parquet": shard}
    loopback.repos["dataset", "me/one"] = Repo(False, None, one)
    loopback.repos["dataset", "me/two"] = Repo(False, None, one | {"data/test-00000-of-00001.parquet": shard})
    code = "from keyphrasekit.corpora.documents import read_documents as read\nresult = [d.id for d in read(['hf://datasets/me/one'])]"
    assert loopback.result(code) == ["007", "1e5"] * 2
    assert "hf://datasets/me/two/data/train*.parquet" in loopback.command("tag", "hf://datasets/me/two").stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Title, abstract, and keywords are indexed.\nSo are, at times, authors."),
        ("a.md", "```bibtex\n@article{x, title={T}}\n```\nPlease cite it."),
        ("a.txt", "{\nA brace."),
    ],
)
def test_prose_is_not_taken_for_data(tmp_path, name, text):
    assert [row[2] for row in read(save(tmp_path / name, text))] == [text]


@pytest.mark.parametrize(
    ("name", "content", "last"),
    [
        ("a.csv", "UT,TI,Abstract,Keywords\nu,t,a,k\n", ("u", "t", "a", ["k"])),
        ("a.csv", "id,Key,Item Type,text\n1,K,book,a\n", ("1", "", "a", [])),
        ("a.csv", 'text,tags\nb,"x, wrapped\nline"\na,"y, z"\n', (1, "", "a", ["y", "z"])),
        ("a.csv", "text,tags\na,['Parkinson disease' 'gait']\n", (0, "", "a", ["Parkinson disease", "gait"])),
        ("a.jsonl", '{"pmid": 123.0, "text": "a"}', (123, "", "a", [])),
        ("a.tsv", "id\ttext\n" + "0\tx\n" * 1_200 + '1\t"open\n2\ta 3.5"\n', ("2", "", 'a 3.5"', [])),
    ],
    ids=range(6),
)
def test_tables_that_could_be_misread(tmp_path, name, content, last):
    assert read(save(tmp_path / name, content))[-1][:4] == last


def test_the_rest_of_a_broken_cell_is_no_row(tmp_path):
    path = save(tmp_path / "a.csv", 'id,title,text\n1,T,"one "bad" x\ntwo, more\nthree"\n2,U,good\n')
    assert [row[0] for row in read(path, on_error=lambda broken: None)] == ["2"]
