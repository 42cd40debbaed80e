"""The TPG paper's other pre-training tasks, and every one of its recipes for a few steps."""

import importlib.util
import json
import re

import numpy as np
import pytest

from helpers import CORPUS, ROOT, write_jsonl
from keyphrasekit.corpora.predictions import read_predictions
from keyphrasekit.generation.objectives import other_pairs
from keyphrasekit.text.document import Document

DOCUMENTS = [
    Document("We study the spam of 12 users with a filter.", "Mail habits"),
    Document("A spam filter helps users.", "Tools"),
]


def first_pair(objective):
    embed = lambda texts: np.ones((len(texts), 2))  # noqa: E731
    return next(other_pairs(objective, DOCUMENTS, "natural", "hanta", lambda: embed))


def test_title_generation_writes_the_title_from_the_body():
    assert first_pair("title") == (DOCUMENTS[0].text, "Mail habits")


def test_salient_spans_are_masked_or_deleted_and_predicted_or_restored():
    (masked, spans), (deleted, text) = first_pair("ssp-m"), first_pair("ssr-d")
    assert (spans.split(";")[0], masked.startswith("<mask> [sep] We study")) == ("Mail habits", True)
    assert deleted.split() == masked.replace("<mask>", " ").split()
    assert text == f"Mail habits [sep] {DOCUMENTS[0].text}"
    assert (first_pair("ssp-d"), first_pair("ssr-m")) == ((deleted, spans), (masked, text))


def test_the_bank_lends_a_phrase_whose_words_are_all_in_the_text():
    assert first_pair("bank")[1].split(";")[-1] == "spam filter"


def test_the_markers_of_one2set_and_exhird_are_no_phrases(tmp_path):
    (tmp_path / "p.txt").write_text("a b;<null>;<peos>;c\n<p_start> a b ; <a_start> c <a_end> d ; </s>\n")
    found = read_predictions(str(tmp_path / "p.txt"), [Document(id=0), Document(id=1)])
    assert [list(filter(None, phrases)) for phrases in found] == [["a b", "c"], ["a b", "c", "d"]]


@pytest.fixture(scope="module")
def script():
    spec = importlib.util.spec_from_file_location("tpg_paper", ROOT / "benchmarks/tpg_paper.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_every_recipe_runs_and_a_finished_one_is_skipped(script, tiny_bart, tiny_embedder, tmp_path, capsys):
    (domain := tmp_path / "stackexchange").mkdir()
    rows = [row | {"title": f"{row['title']} for owls and for bats"} for row in CORPUS]
    corpus, test = write_jsonl(tmp_path / "kp20k.jsonl", rows), write_jsonl(domain / "test.jsonl", rows[:2])
    flags = ["--corpus", corpus, "--tests", write_jsonl(tmp_path / "nus.jsonl", rows[:2]), "--domains", test.parent]
    flags += ["--scale", 0.0008, "--seeds", 1, "--embedder", tiny_embedder, "--tagger", "hanta", "--output", tmp_path]
    flags += ["--set", f"base_model={tiny_bart}", "lora=null", "search.max_new_tokens=4"]
    for table in script.TABLES:
        script.main([str(table), *map(str, flags)])
    out, _ = capsys.readouterr()
    assert all(f"| {name} |" in out for name in script.EXPERIMENTS)
    assert {name for table in script.TABLES.values() for name in table["rows"]} == set(script.EXPERIMENTS)
    assert re.search(r"\| One2Set \(20k\) \| nus \| absent_f1@5 \| [\d.]+ \(.*\| 0.69 \|", out)
    reports = list(tmp_path.glob("*/models/*-checkpoints/*/report.json"))
    assert len(reports) == 24
    assert all(json.loads(report.read_text())["steps"] > 0 for report in reports)
    script.main(["5", *map(str, flags)])
    assert "Stage" not in capsys.readouterr().err
