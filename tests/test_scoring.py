import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyphrasekit import score
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.predictions import read_predictions

PROTOCOLS = ["kpgen", "pke", "micro", "openkp"]
PHRASES = st.lists(st.sampled_from(["net", "nets", "deep net", "tree", "graph", "graph cut", "42", ""]), max_size=8)
CASES = st.lists(st.tuples(PHRASES, PHRASES, PHRASES.map(" ".join)), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        # With stems: 1 hit of 2 predictions and 1 gold, then 1 hit of 1 prediction and 4 gold.
        ("kpgen", (1 / 5, 5 / 8, 2 * (1 / 5) * (5 / 8) / (1 / 5 + 5 / 8))),
        ("pke", (3 / 4, 5 / 8, (2 / 3 + 2 / 5) / 2)),
        ("micro", (2 / 3, 2 / 5, 1 / 2)),
        ("openkp", (1 / 10, 1 / 8, (0 + 2 / 9) / 2)),
    ],
)
def test_each_protocol_on_a_worked_example(protocol, expected):
    result = score([["Trees", "x"], ["a"]], [["tree"], ["a", "b", "c", "d"]], k=[5], protocol=protocol)
    assert (result["all_precision@5"], result["all_recall@5"], result["all_f1@5"]) == pytest.approx(expected)
    assert set(result) == {"all_precision@5", "all_recall@5", "all_f1@5", "signature"}
    assert result["signature"].startswith(f"protocol:{protocol}|tokenize:meng|")


def test_kinds_are_split_before_the_cut_and_repeats_are_dropped():
    result = score(
        [["part", "parts", "whole", "art"]], [["art", "whole", "wholes"]], ["A part of a whole"], k=[1, "M", "O"]
    )
    assert result["absent_f1@1"] == 1
    assert result["present_f1@1"] == result["present_f1@O"] == 0
    assert (result["all_precision@M"], result["all_recall@M"], result["all_precision@O"]) == (2 / 3, 1, 1 / 2)


def test_a_document_without_gold_of_a_kind_counts_as_zero():
    assert score([["b"], ["b"]], [["b"], ["a"]], ["a", "a"], k="M")["absent_recall@M"] == 0.5


def test_variants_and_pipeline_dicts():
    predictions = [[{"keyphrase": "USA", "score": 1.0}, "United States"]]
    result = score(predictions, [[["united states", "usa"]]], [{"title": "The USA", "text": ""}], k=["M"])
    assert (result["all_precision@M"], result["all_recall@M"], result["present_f1@M"]) == (0.5, 1, 1)


def test_tokenize_none_splits_on_spaces_only():
    arguments = [["real-time"]], [["real time"]]
    assert (score(*arguments)["all_f1@M"], score(*arguments, tokenize="none")["all_f1@M"]) == (1, 0)


@given(CASES, st.sampled_from(PROTOCOLS))
def test_scores_are_fractions_that_ignore_order_and_repeats(cases, protocol):
    result = score(*zip(*cases, strict=True), protocol=protocol)
    assert all(0 <= value <= 1 for key, value in result.items() if key != "signature")
    assert result["all_recall@5"] <= result["all_recall@10"] <= result["all_recall@M"]
    doubled = [(predicted * 2, gold[::-1] * 2, text) for predicted, gold, text in reversed(cases)]
    assert score(*zip(*doubled, strict=True), protocol=protocol) == pytest.approx(result)


@given(PHRASES.filter(any), st.sampled_from(PROTOCOLS))
def test_the_gold_scores_one(gold, protocol):
    result = score([gold], [gold], protocol=protocol)
    assert result["all_f1@M"] == result["all_f1@O"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predictions": [["a"], ["b"], ["c"]]}, "3 predictions, 2 references"),
        ({"documents": ["a"]}, "1 documents"),
        ({"predictions": [["a"], "abc"]}, r"predictions\[1\] is str"),
        ({"references": [["a"], [None]]}, r"references\[1\]"),
        ({"documents": ["a", None]}, r"documents\[1\]"),
        ({"k": [0]}, "k must"),
        ({"protocol": "kpgem"}, "kpgen, pke"),
        ({"predictions": [], "references": []}, "no documents"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        score(**{"predictions": [["a"], ["b"]], "references": [["a"], ["b"]]} | arguments)


@pytest.mark.parametrize("name", ["inspec", "krapivin", "nus", "semeval"])
def test_the_tpg_authors_figures(shared, name):
    folder = shared / "tpg_published"
    gold = list(read_documents([folder / f"test/{name}.jsonl"], labelled=True))
    runs = json.loads((folder / "expected.json").read_text())
    assert len(runs) == 6
    for run, expected in runs.items():
        predictions = read_predictions(str(folder / f"predictions/{run}/{name}.txt"), gold)
        result = score(predictions, [d.keyphrases for d in gold], gold, tokenize="none")
        assert {key: result[key] for key in expected[name]} == pytest.approx(expected[name], abs=0.0005)
