"""What `evaluate` and `compare` score: which phrases, for which document, and at which cut."""

import io
import json

import pytest

from helpers import CORPUS, SAMPLES, write_jsonl
from keyphrasekit import score
from keyphrasekit.cli import arguments
from keyphrasekit.corpora.predictions import read_predictions, read_predictions_by_id
from keyphrasekit.text.document import Document

GOLD = [
    {"id": "a", "title": "Pets", "text": "cats and dogs", "keyphrases": ["cats", "pets"]},
    {"id": "b", "title": "Maths", "text": "graphs and trees", "keyphrases": ["trees"]},
    {"id": "c", "title": "Nothing", "text": "the", "keyphrases": ["void"]},
]
FOUND = [["cats", "dogs"], ["graphs", "trees"], []]
TRUE = score(FOUND, [row["keyphrases"] for row in GOLD], GOLD)


def without(key, rows):
    return [{name: value for name, value in row.items() if name != key} for row in rows]


def keyed(key, ids, found=FOUND):
    return [{key: identifier, "keyphrases": phrases} for identifier, phrases in zip(ids, found, strict=True)]


def is_true(result):
    status, out, err = result
    assert status == 0, err
    return {name: json.loads(out)[name] for name in TRUE} == TRUE


@pytest.fixture
def gold(tmp_path):
    return write_jsonl(tmp_path / "gold.jsonl", GOLD)


@pytest.fixture
def tag(run, tmp_path, monkeypatch):
    """Runs `tag` with a model that finds FOUND, and gives the output's path."""
    by_text = {row["text"]: phrases for row, phrases in zip(GOLD, FOUND, strict=True)}

    def model(documents):
        for document in documents:
            yield [{"keyphrase": p, "score": 0.5, "present": True, "spans": []} for p in by_text[document.text]]

    monkeypatch.setattr(arguments, "load_tagger", lambda args: model)
    monkeypatch.setattr("keyphrasekit.jobs.tagging.job._model_digest", lambda model: "stub")

    def tag(rows, name, *flags):
        source = write_jsonl(tmp_path / "input.jsonl", rows) if isinstance(rows, list) else rows
        status, _, err = run("tag", source, "-o", tmp_path / name, *flags)
        assert status == 0, err
        return tmp_path / name

    return tag


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("flags", [[], ["--keep-columns"], ["--long"]])
def test_every_output_of_tag_scores_its_predictions(run, tag, gold, ending, flags):
    output = tag(GOLD[::-1], f"out.{ending}", *flags)
    assert is_true(run("evaluate", gold, "--predictions", output, "--json"))
    result = json.loads(run("compare", gold, output, output, "--json")[1])
    assert result["all_f1@M"]["a"] == TRUE["all_f1@M"]


@pytest.mark.parametrize("output", ["a.jsonl", "a.jsonl --keep-columns", "a.csv", "a.csv --long", "a.ris", "a.bib"])
def test_filled_rows_are_scored_and_the_authors_rows_refused(run, refused, tag, gold, output):
    name, *flags = output.split()
    filled = tag(without("keyphrases", GOLD), name, "--fill-missing", *flags)
    assert is_true(run("evaluate", gold, "--predictions", filled, "--json"))
    mixed = tag([*without("keyphrases", GOLD[:1]), *GOLD[1:]], f"mixed-{name}", "--fill-missing", *flags)
    assert "authors" in refused("evaluate", gold, "--predictions", mixed)
    assert "authors" in refused("compare", gold, filled, mixed)


@pytest.mark.parametrize("name", ["out.ris", "out.bib"])
def test_a_bibliography_that_left_out_the_right_predictions_is_refused(refused, tag, gold, name):
    assert "leave out predictions" in refused("evaluate", gold, "--predictions", tag(GOLD, name))


def test_a_tagged_copy_serves_as_both_sides(run, tag):
    copy = tag(tag(GOLD, "once.csv"), "twice.csv")
    assert is_true(run("evaluate", copy, "--predictions", copy, "--json"))


def test_gold_is_never_taken_for_predictions(refused, gold, tmp_path):
    bare = write_jsonl(tmp_path / "bare.jsonl", without("title", without("text", GOLD)))
    assert "gold file itself" in refused("evaluate", bare, "--predictions", bare)
    copy = write_jsonl(tmp_path / "copy.jsonl", GOLD)
    assert "has no predictions" in refused("evaluate", gold, "--predictions", copy)
    (tmp_path / "copy.csv").write_text("Title,Author Keywords\nPets,cats\nMaths,trees\nNothing,void\n")
    assert "has no predictions" in refused("evaluate", gold, "--predictions", tmp_path / "copy.csv")


@pytest.mark.parametrize("name", ["p.jsonl", "p.txt", "-"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, FOUND)),
        "\n".join(map(repr, FOUND)),
        json.dumps(FOUND),
        json.dumps(keyed("id", "cba", FOUND[::-1]), indent=1),
        *("\n".join(map(json.dumps, keyed(key, "cba", FOUND[::-1]))) for key in ("doc_id", "paperId", "which")),
        "cats;dogs\ngraphs ; trees\n\n\n",
        "cats, dogs\ngraphs, trees\n\n",
    ],
)
def test_other_tools_files_are_read(run, gold, tmp_path, monkeypatch, name, content):
    (tmp_path / name).write_text(content)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert is_true(run("evaluate", gold, "--predictions", name if name == "-" else tmp_path / name, "--json"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (keyed("id", [0, 1, 2]), "the id '0' is not in the gold file"),
        (keyed("doc_id", "abz"), "the id 'z' is not in the gold file"),
        (keyed("id", "aab"), "occurs 2 times"),
        (keyed("id", "a", [[]]), "for 1 documents, but the gold file has 3"),
        ([{"id": name, "terms": ["x"]} for name in "abc"], "no predictions among the keys"),
        ([[["cats", "dogs"]], [], []], "must be a string"),
        ('["a"]\n["b"\n', "line 3: not JSON"),
        ("a\tcats;dogs\nb\ttrees\nc\tvoid\n", "table without a header"),
        (("word " * 40 + "\n") * 3, "holds texts"),
    ],
)
def test_what_cannot_be_scored_is_refused(refused, gold, tmp_path, content, message):
    path = tmp_path / "p.txt"
    path.write_text(content) if isinstance(content, str) else write_jsonl(path, content)
    assert message in refused("evaluate", gold, "--predictions", path)


@pytest.mark.parametrize(
    ("gold_key", "gold_ids", "predictions", "flags"),
    [
        ("id", "abc", keyed("id", [0, 1, 2]), ["--by-position"]),
        ("id", "abc", keyed("ref", "cba", FOUND[::-1]), ["--id-field", "ref"]),
        ("id", "aab", keyed("id", "aab"), []),
        ("id", [None] * 3, keyed("id", "xyz"), []),
        ("id", [None] * 3, keyed("id", [2, 1, 0], FOUND[::-1]), []),
        ("doc_id", "abc", keyed("id", [0, 1, 2]), []),
        ("doc_id", "abc", keyed("id", "cba", FOUND[::-1]), []),
        ("doc_id", [2, 1, 0], keyed("doc_id", [0, 1, 2], FOUND[::-1]), []),
        ("ref", "abc", keyed("ref", "cba", FOUND[::-1]), []),
        ("ref", "abc", keyed("id", "cba", FOUND[::-1]), []),
        ("ref", "abc", keyed("id", "cba", FOUND[::-1]), ["--id-field", "ref"]),
    ],
)
def test_pairing(run, tmp_path, gold_key, gold_ids, predictions, flags):
    rows = [row | {gold_key: identifier} for row, identifier in zip(without("id", GOLD), gold_ids, strict=True)]
    gold = write_jsonl(tmp_path / "gold.jsonl", rows)
    path = write_jsonl(tmp_path / "p.jsonl", predictions)
    assert is_true(run("evaluate", gold, "--predictions", path, "--json", *flags))


@pytest.mark.parametrize(
    "content",
    [
        "doc_id,predictions\nc,\nb,graphs;trees\na,cats;dogs\n",
        'id,keyphrases\na,"cats, dogs"\nb,"graphs, trees"\nc,\n',
        "id,keyphrases\na,cats|dogs\nb,graphs|trees\nc,\n",
        "id,keyphrases\n"
        + "".join(f'{n},"{[{"keyphrase": p} for p in own]}"\n' for n, own in zip("abc", FOUND, strict=True)),
    ],
)
def test_other_tools_tables_are_read(run, gold, tmp_path, content):
    (tmp_path / "p.csv").write_text(content)
    assert is_true(run("evaluate", gold, "--predictions", tmp_path / "p.csv", "--json"))


@pytest.mark.parametrize("cell", ["[('cats', 0.5)]", "[('cats', np.float32(0.5))]"])
def test_printed_pairs_are_read_as_their_phrases(run, gold, tmp_path, cell):
    files = {"plain.txt": "cats\n" * 3, "p.txt": f"{cell}\n" * 3, "p.csv": "keyphrases\n" + f'"{cell}"\n' * 3}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert len({run("evaluate", gold, "--predictions", tmp_path / name)[:2] for name in files}) == 1


def test_a_phrase_keeps_its_own_dots(tmp_path):
    (tmp_path / "p.txt").write_text(".NET; U.S.; . spam . ; mail.\n")
    assert read_predictions(str(tmp_path / "p.txt"), [Document(id=0)]) == [[".NET", "U.S.", "spam", "mail"]]


def test_labels_beside_a_named_text_column_are_no_predictions(refused, tmp_path):
    rows = [{"id": row["id"], "summary": row["text"], "keyphrases": row["keyphrases"]} for row in GOLD]
    gold = write_jsonl(tmp_path / "gold.jsonl", rows)
    copy = write_jsonl(tmp_path / "copy.jsonl", [row | {"generated": ["x"]} for row in rows])
    assert "has no predictions" in refused("evaluate", gold, "--predictions", copy, "--text-field", "summary")


@pytest.mark.parametrize("columns", [{}, {"predicted_keyphrases": "cats", "predicted_keyphrases_2": "dogs"}])
def test_filled_keywords_never_become_gold(refused, tmp_path, columns):
    row = {"text": "cats and dogs", "keywords": "cats", "keyphrase_source": "keyphrasekit"}
    gold = write_jsonl(tmp_path / "gold.jsonl", [row | columns])
    assert "no gold keyphrases" in refused("evaluate", gold, "--predictions", write_jsonl(tmp_path / "p", [["cats"]]))


def test_gold_ids_that_equal_their_positions_are_still_ids(refused, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", [row | {"id": n} for n, row in enumerate(GOLD)])
    assert "'a'" in refused("evaluate", gold, "--predictions", write_jsonl(tmp_path / "p.jsonl", keyed("id", "abc")))


def test_a_misspelt_id_field_is_refused(refused, gold, tmp_path):
    path = write_jsonl(tmp_path / "p.jsonl", keyed("id", "abc"))
    assert "'idd'" in refused("evaluate", gold, "--predictions", path, "--id-field", "idd")
    assert "'idd'" in refused("evaluate", gold, "--method", "extract", "--id-field", "idd")


def test_a_learners_predictions_are_read_the_same_way(tag, tmp_path):
    expected = dict(zip("abc", FOUND, strict=True))
    assert read_predictions_by_id(str(tag(GOLD, "copy.jsonl", "--keep-columns"))) == expected
    assert read_predictions_by_id(str(write_jsonl(tmp_path / "p.jsonl", keyed("doc_id", "abc")))) == expected


RANKING = [
    {"keyphrase": "dogs", "score": 0.9},
    {"keyphrase": "cats", "score": 0.6},
    {"keyphrase": "cat", "score": 0.3, "below_cut": True},
    {"keyphrase": "pets", "score": 0.2, "below_cut": True},
]


def test_a_phrase_from_below_the_cut_counts_at_k_and_not_at_m(run, tmp_path):
    scores = score([RANKING], [["cats", "pets"]], k=[3, "M", "O"])
    assert [scores[f"all_recall@{k}"] for k in (3, "M", "O")] == [1, 0.5, 0.5]
    assert scores["all_precision@M"] == 0.5
    gold = write_jsonl(tmp_path / "gold.jsonl", GOLD[:1])
    path = write_jsonl(tmp_path / "p.jsonl", [RANKING])
    scores = json.loads(run("evaluate", gold, "--predictions", path, "--json")[1])
    assert (scores["all_recall@5"], scores["all_f1@M"], scores["all_high@M"]) == (1, 0.5, 0.5)
    assert json.loads(run("compare", gold, path, path, "--json")[1])["all_f1@M"]["a"] == 0.5


@pytest.mark.parametrize(
    ("flags", "recall"), [([], 0.5), (["--top-k", 1], 0), (["--top-k", 4], 1), (["--min-score", 0.7], 0)]
)
def test_one_run_scores_the_ranking_at_k_and_the_cut_at_m(run, tmp_path, monkeypatch, flags, recall):
    def model(documents, min_score, top_k):
        return ([dict(phrase) for phrase in RANKING if phrase["score"] >= min_score][:top_k] for _ in documents)

    monkeypatch.setattr(arguments, "load_tagger", lambda args: model)
    gold = write_jsonl(tmp_path / "gold.jsonl", GOLD[:1])
    scores = json.loads(run("evaluate", gold, "--method", "generate", "--json", *flags)[1])
    assert (scores["all_recall@5"], scores["all_recall@M"]) == (1, recall)


def test_evaluate_gives_the_same_for_a_model_and_for_its_tagged_file(run, corpus, tiny_model, tmp_path):
    def scores(*flags):
        return json.loads(run("evaluate", corpus, "--json", *flags)[1])

    run("tag", corpus, "--model", tiny_model, "-o", tmp_path / "cut.jsonl")
    run("tag", corpus, "--model", tiny_model, "-o", tmp_path / "ranking.jsonl", "--min-score", 0)
    from_model = scores("--method", "generate", "--model", tiny_model)
    assert from_model == scores("--predictions", tmp_path / "ranking.jsonl")
    assert from_model["present_f1@M"] == scores("--predictions", tmp_path / "cut.jsonl")["present_f1@M"] > 0.5


def test_predictions_are_matched_by_id_or_by_line(tmp_path):
    gold = [Document(id="a"), Document(id=2)]
    rows = [{"id": "2", "keyphrases": ["y"]}, {"id": "a", "keyphrases": [{"keyphrase": "x"}]}]
    assert read_predictions(str(write_jsonl(tmp_path / "p.jsonl", rows)), gold) == [["x"], ["y"]]
    (tmp_path / "p.txt").write_text("\nx ; y\n\n")
    assert read_predictions(str(tmp_path / "p.txt"), gold) == [[""], ["x", "y"]]


def test_evaluate_prints_a_table(run, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"text": "cats and dogs", "keyphrases": ["cat", "pets"]}])
    (tmp_path / "p.txt").write_text("cats;dogs\n")
    status, out, _ = run("evaluate", gold, "--predictions", tmp_path / "p.txt", "--protocol", "pke", "--k", "5")
    assert status == 0
    assert out.splitlines()[2].split()[:4] == ["present@5", "50.00", "100.00", "66.67"]
    assert "protocol:pke" in out


def test_stored_tagged_output_still_opens(run, tmp_path):
    gold = write_jsonl(tmp_path / "gold.jsonl", CORPUS[:2])
    status, out, _ = run("evaluate", gold, "--predictions", SAMPLES / "tagged-v1.jsonl", "--json")
    assert status == 0
    assert json.loads(out)["all_recall@M"] > 0.5


@pytest.mark.parametrize(
    "line",
    [
        '[["spam", 0.7], ["ham", 0.1]]',
        "[('spam', np.float64(0.7)), ('ham', 0.1)]",
        '{"keywords": [["spam", 1], ["ham", 2]]}',
    ],
)
@pytest.mark.parametrize("documents", [1, 2])
def test_phrases_may_come_with_their_scores(run, tmp_path, line, documents):
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"text": "spam", "keyphrases": ["spam"]}] * documents)
    (tmp_path / "pairs.txt").write_text(f"{line}\n" * documents)
    scores = json.loads(run("evaluate", gold, "--predictions", tmp_path / "pairs.txt", "--json")[1])
    assert scores["all_precision@M"] == score([[("spam", 0.7), (0.1, "ham")]], [["spam"]])["all_precision@M"] == 0.5
