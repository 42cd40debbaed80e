"""Intervals in `evaluate`, and `compare`."""

import json
import random

import pytest

from helpers import write_jsonl
from keyphrasekit.scoring.inputs import Case
from keyphrasekit.scoring.intervals import score_with_intervals
from keyphrasekit.scoring.scores import PROTOCOLS, score_cases


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_interval_lies_round_the_protocols_own_score(protocol):
    draw, words = random.Random(1), list("abcdefghij")
    cases = [
        Case(draw.sample(words, draw.randrange(8)), [[w] for w in draw.sample(words, draw.randrange(5))], ["a b c d e"])
        for _ in range(60)
    ]
    scores = score_cases(cases, protocol=protocol)
    found = score_with_intervals(cases, protocol=protocol)
    assert {name: found[name] for name in scores} == scores
    for name in (name for name in scores if "_f1@" in name):
        assert found[name.replace("_f1", "_low")] < scores[name] < found[name.replace("_f1", "_high")]


@pytest.fixture
def files(tmp_path):
    """A is right on 200 of 400 documents, and B on those and 12 more."""
    gold = write_jsonl(tmp_path / "gold.jsonl", [{"text": "x", "keyphrases": ["x"]}] * 400)
    for name, right in (("a", 200), ("b", 212)):
        (tmp_path / name).write_text("x\n" * right + "y\n" * (400 - right))
    return gold, tmp_path / "a", tmp_path / "b"


def test_evaluate_gives_the_binomial_interval(run, files):
    scores = json.loads(run("evaluate", files[0], "--predictions", files[1], "--json")[1])
    assert (scores["all_low@M"], scores["all_high@M"]) == pytest.approx((0.451, 0.549), abs=0.006)


def test_pairing_finds_a_gain_that_the_two_intervals_hide(run, files):
    gold, a, b = files
    result = json.loads(run("compare", gold, a, b, "--json")[1])["all_f1@M"]
    assert (result["a"], result["b"], result["difference"]) == pytest.approx((0.5, 0.53, 0.03))
    assert (result["low"] > 0, result["p"] < 0.01) == (True, True)
    assert "A is better" in run("compare", gold, b, a)[1]
    assert "better" not in run("compare", gold, a, a)[1]


def test_files_of_other_lengths_are_refused(refused, files):
    files[2].write_text("x\n")
    assert "for 1 documents, but the gold file has 400" in refused("compare", *files)
