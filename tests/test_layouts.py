"""Benchmark layouts and tables in, and one schema out."""

import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import CORPUS, ROOT, write_jsonl
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.errors import InputError

TITLE, TEXT, LABELS = "graph cuts", "we cut ( large ) trees .", ["graph cut", "flow", "large"]
FLAT = {"title": TITLE, "abstract": TEXT}
LAYOUTS = {
    "kp20k": {"a.json": FLAT | {"keywords": ";".join(LABELS)}},
    "src and tgt": {"a.src": FLAT | {"id": "0", "src": "x"}, "a.tgt": {"id": "0", "keywords": LABELS, "tgt": []}},
    "one2set": {"a_src.txt": f"{TITLE} <eos> {TEXT}\n", "a_trg.txt": "graph cut;<peos>;flow;large\n\n"},
    "kptimes": {"a.jsonl": FLAT | {"headline": "word " * 20, "keyword": [[label, "a variant"] for label in LABELS]}},
    "taln": {"a.jsonl": FLAT | {"id": "1", "keyphrases": LABELS, "prmu": ["P", "U", "P"]}},
    "memray": {"a.json": FLAT | {"name": "n1", "fulltext": "word " * 20, "keywords": ";".join(LABELS)}},
    "stackex": {"a.json": {"title": TITLE, "question": TEXT, "tags": ";".join(LABELS)}},
    "trec": {"a.trec": f"<DOC>\n<DOCNO>1</DOCNO>\n<TITLE>{TITLE}</TITLE>\n<TEXT>{TEXT}</TEXT>\n"
             f"<HEAD>{' // '.join(LABELS)}</HEAD>\n</DOC>\n"},
    "csv": {"a.csv": f'Our export\n\nTitle; Abstract ;Tags\n{TITLE};{TEXT};"{";".join(LABELS)}"\n;;\n'},
    "openkp": {"a.jsonl": {"url": "u", "text": f"{TITLE} {TEXT}", "VDOM": "[]",
                           "KeyPhrases": [["graph", "cut"], [], ["flow"], ["large"]]}},
    "midas": {"a.jsonl": {"paper_id": "1", "document": f"{TITLE} we cut -LRB- large -RRB- trees .".split(),
                          "extractive_keyphrases": LABELS[:1], "abstractive_keyphrases": LABELS[1:]}},
    "openkp as text": {"a.jsonl": {"url": "u", "text": f"{TITLE} {TEXT}",
                                   "KeyPhrases": '[["graph", "cut"], ["flow"], ["large"], []]'}},
    "key folder": {"docsutf8/a.txt": f"{TITLE} {TEXT}", "keys/a.key": "\n".join(LABELS)},
}  # fmt: skip


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content) + "\n")
    first = next(iter(files))
    return folder if "/" in first else folder / first


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_one_schema(run, tmp_path, layout):
    import datasets

    source = write(tmp_path / "raw", LAYOUTS[layout])
    assert run("dataset", "benchmark", "--test", source, "-o", tmp_path / "out")[:2] == (0, "documents: 1 test rows\n")
    [row] = datasets.load_dataset(str(tmp_path / "out"), "documents")["test"]
    assert list(row) == ["id", "title", "text", "keyphrases", "present", "absent"]
    assert f"{row['title']} {row['text']}".strip() == f"{TITLE} {TEXT}"
    assert (row["present"], row["absent"]) == (["graph cut", "large"], ["flow"])
    [document] = read_documents([tmp_path / "out/documents/documents/test.parquet"], labelled=True)
    assert document.labels == LABELS


@pytest.mark.parametrize(
    ("name", "titled"),
    [
        ("kptimes/train_sample.jsonl", True), ("meng_kp20k/kp20k_valid.json", True), ("tpg/inspec_test.json", True),
        ("meng_src_tgt/inspec_test.src", True), ("midas/inspec_raw.jsonl", False), ("one2set/train_src.txt", True),
        ("stackexchange_takg", True),
    ],
)  # fmt: skip
def test_real_samples_are_read_whole(shared, name, titled):
    documents = list(read_documents([shared / "data/layouts" / name], labelled=True))
    assert [(bool(d.title), bool(d.text), len(d.labels) > 0) for d in documents] == [(titled, True, True)] * 10
    assert not [label for d in documents for label in d.labels if ";" in label or "eos>" in label]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_src.txt": "a <eos> b\nc <eos> d\n", "a_trg.txt": "x\n"}, "has 2 lines, but .*a_trg.txt has 1"),
        ({"a.src": {"id": "0", "src": "x"}, "a.tgt": {"id": "1", "tgt": []}}, "line 1: .*the same id"),
        ({"a.trec": "<DOC>\n<TEXT>cut short"}, "no </DOC>"),
        ({"a.csv": "title,text\na,b\nc,d,e\n"}, "row 3: 3 cells under 2"),
        ({"a.csv": 'title,text\na,"b\nc,d\n'}, "row 2: a quote"),
        ({"a.csv": "text,text\na,b\n"}, "two columns"),
        ({"a.txt": "TY  - JOUR\nTI  - A title\n"}, "no ER line"),
        ({"a.xlsx": "text"}, "cannot be read as an xlsx"),
        ({"a.parquet": "text"}, "cannot be read as Parquet"),
    ],
)
def test_a_broken_file_is_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        list(read_documents([write(tmp_path, files)], labelled=True))


@pytest.mark.parametrize(
    ("files", "texts"),
    [
        ({"a.tsv": 'id\ttext\n1\t"Big data" here\n2\t"open\n3\ta 5"\n'}, ['"Big data" here', '"open', 'a 5"']),
        ({"a.tsv": "text\none, two\n"}, ["one, two"]),
        ({"a.csv": "text,field,match\none,a,b\ntwo,title,keyword\n"}, ["one", "two"]),
        ({"a_src.txt": "a <eos> one\nb <eos> two\n", "a_trg.txt": "x\n\n"}, ["one", "two"]),
    ],
)
def test_files_that_could_be_misread(tmp_path, files, texts):
    assert [document.text for document in read_documents([write(tmp_path, files)], labelled=True)] == texts


def test_a_users_file_inside_a_data_set_is_never_lost(run, refused, corpus, tmp_path):
    assert run("dataset", "benchmark", "--test", corpus, "-o", tmp_path)[0] == 0
    mine = write_jsonl(tmp_path / "documents/mine.jsonl", CORPUS)
    assert "would be lost" in refused("dataset", "benchmark", "--test", mine, "-o", tmp_path, "--overwrite")
    assert "test.parquet" in refused("tag", tmp_path)


@given(
    st.lists(st.text('ab ,;"\t\né', min_size=1).map("x{}".format), min_size=1, max_size=3),
    st.sampled_from(["a.csv", "a.tsv"]),
)
def test_any_cell_survives_a_table(tmp_path_factory, cells, name):
    path, records = tmp_path_factory.getbasetemp() / name, [{"id": "007", "text": cell} for cell in cells]
    write_table(path, records)
    assert [record for _, record in read_records(str(path), {})] == records


def test_no_cell_becomes_a_formula(tmp_path):
    from openpyxl import load_workbook

    records = [{"text": cell} for cell in ("=SUM(A1)", "+a", "-a", " @a", "-1.5")]
    for name in ("a.csv", "a.xlsx"):
        write_table(tmp_path / name, records)
    cells = [cell for [cell] in csv.reader((tmp_path / "a.csv").read_text().splitlines()[1:])]
    assert cells == ["'=SUM(A1)", "'+a", "'-a", "' @a", "-1.5"]
    assert {cell.data_type for cell in load_workbook(tmp_path / "a.xlsx").active["A"]} == {"s"}
    assert [record for _, record in read_records(str(tmp_path / "a.xlsx"), {})] == records


def test_one_command_builds_both_of_the_papers_sets(run, tiny_embedder, tmp_path):
    import datasets

    rows = [{"title": d["title"], "abstract": d["text"], "keyword": ";".join(d["keyphrases"])} for d in CORPUS]
    flags = ["-o", tmp_path / "out", "--embedder", tiny_embedder, "--tagger", "hanta"]
    assert run("dataset", "paper", write_jsonl(tmp_path / "kp20k_train.json", rows), *flags)[0] == 0
    for config in ("tpg", "lrft", "lrft-29-seed1"):
        assert all("[digit]" in row["source"] for row in datasets.load_dataset(str(tmp_path / "out"), config)["train"])


def test_the_published_corpora_become_the_recipes_inputs_without_the_test_sets(tmp_path):
    def text(n):
        return " ".join(chr(97 + int(digit)) * 6 for digit in f"{n:04}")

    def pairs(name, n):
        return write(tmp_path, {f"{name}_src.txt": f"t <eos> {text(n)}\n", f"{name}_trg.txt": "label\n"})

    acm = [{"id": f"p{n}", "text": text(n), "keyphrases": ["label"] if n else []} for n in range(3_003)]
    flags = {
        "acm": [write_jsonl(tmp_path / "acm.jsonl", acm)],
        "qrels": [write(tmp_path, {"qrels": "q1 0 p7 1\n"})],
        "kp20k": [pairs("kp20k", 4_000)],
        "one2set": [pairs("one2set", 4_001)],
        "stackexchange": [pairs("train", 4_002), pairs("valid", 4_003)],
        "kpcrowd": [write(tmp_path / "news", LAYOUTS["key folder"])],
        "exclude": [write_jsonl(tmp_path / "nus.jsonl", [{"text": text(5).upper()}])],
    }
    arguments = [part for name, values in flags.items() for part in (f"--{name}", *values)]
    scripts, corpora = ROOT / "datasets_scripts", tmp_path / "corpora"
    subprocess.run([sys.executable, scripts / "shipped_sources.py", corpora, *arguments], check=True)
    ids = [document.id for document in read_documents([corpora / "acm"])]
    assert sorted(ids) == sorted(row["id"] for row in acm if row["id"] != "p5")
    subprocess.run([sys.executable, scripts / "shipped_corpus.py", corpora, tmp_path / "drawn"], check=True)
    assert len((tmp_path / "drawn/validation.jsonl").read_text().splitlines()) == 501
