import io
import json

import pytest

from helpers import CORPUS, write_jsonl


@pytest.fixture
def stdin(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def rows(out):
    return [json.loads(line) for line in out.splitlines()]


def test_tag_writes_a_line_for_each_document_in_order(run, tiny, tiny_model, tmp_path):
    documents = [CORPUS[5], {"id": 7, "text": ""}, CORPUS[20]]
    (tmp_path / "b.txt").write_text(CORPUS[0]["text"])
    first = write_jsonl(tmp_path / "a.jsonl", documents)
    status, out, _ = run("tag", first, "--model", tiny_model, tmp_path / "b.txt", "--top-k", 2)
    documents.append({"id": str(tmp_path / "b.txt"), "text": CORPUS[0]["text"]})
    assert status == 0
    assert rows(out) == [{"id": d["id"], "keyphrases": tiny(d, top_k=2)} for d in documents]


def test_tag_reads_text_and_standard_input(run, stdin, tiny, tiny_model):
    document = CORPUS[0]
    assert rows(run("tag", "--model", tiny_model, "--text", document["text"], "--title", document["title"])[1]) == [
        {"id": 0, "keyphrases": tiny(document)}
    ]
    stdin(document["text"])
    assert rows(run("tag", "--model", tiny_model)[1]) == [{"id": 0, "keyphrases": tiny(document["text"])}]


def test_a_broken_line_in_a_pipe_loses_nothing_before_it(run, stdin, tiny_model):
    stdin(f"{json.dumps(CORPUS[0])}\n{json.dumps(CORPUS[1])}\n{{oops\n")
    status, out, err = run("tag", "-", "--model", tiny_model)
    assert (status, [row["id"] for row in rows(out)]) == (2, ["doc-0", "doc-1"])
    assert "standard input, line 3" in err


def test_tag_takes_the_pipelines_options(run, tiny_model, tmp_path):
    (tmp_path / "terms.txt").write_text("Error Rates\n\nXML\nCost\n")
    options = ["--vocabulary", tmp_path / "terms.txt", "--exclude", "cost", "--kind", "present", "--num-beams", 2]
    _, out, _ = run("tag", "--text", CORPUS[0]["text"], "--model", tiny_model, "--format", "text", *options)
    assert [line.split(maxsplit=1)[1] for line in out.splitlines() if line.startswith("  ")] == ["Error Rates", "XML"]


def test_one_warning_for_other_languages(run, tiny_model, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"id": n, "text": "Мы предлагаем новый метод."} for n in "xy"])
    status, _, err = run("tag", path, "--model", tiny_model)
    assert (status, err.count("warning: document x does not look like English"), err.count("warning:")) == (0, 1, 1)


def test_an_output_is_never_lost(run, refused, tiny_model, tmp_path):
    source, output = write_jsonl(tmp_path / "in.jsonl", CORPUS[:2]), tmp_path / "out.jsonl"
    assert run("tag", source, "--model", tiny_model, "-o", output)[:2] == (0, "")
    before = output.read_text()
    assert "--overwrite" in refused("tag", source, "-o", output)
    assert "also an input" in refused("tag", source, "-o", source, "--overwrite")
    assert "no such folder" in refused("tag", source, "-o", output, "--overwrite", "--model", "no/such/folder")
    assert output.read_text() == before
    assert run("tag", source, "--model", tiny_model, "-o", output, "--overwrite", "--top-k", 1)[0] == 0
    assert [len(row["keyphrases"]) for row in rows(output.read_text())] == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tga"], "did you mean 'tag'"),
        (["tag", "missing.txt"], "missing.txt: no such file"),
        (["tag", "--text", "x", "--top", "3"], "unrecognized arguments"),
        (["tag", "--text", "x", "--top-k", "0"], "--top-k"),
        (["tag", "--text", "x", "--min-score", "7"], "from 0 to 1"),
        (["tag", "--text", "x", "--device", "toaster"], "toaster"),
        (["tag", "--text", "x", "--device", "cuda:99"], "cuda:99"),
        (["tag", "--text", "x", "a.txt"], "not both"),
        (["tag", "--text", "four", "--max-chars", "3"], "--max-chars"),
        (["tag", "--text", "x", "-o", "out.xls"], "not written"),
        (["evaluate", "gold.jsonl"], "--predictions"),
        (["evaluate", "gold.jsonl", "--predictions", "p", "--top-k", "1"], "--top-k runs a model"),
        (["dataset"], "required"),
        (["train", "missing.yaml"], "cannot read missing.yaml"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(refused, arguments, message):
    assert message in refused(*arguments)
