"""`summarize`."""

import csv
import json

import pytest

from helpers import CORPUS, SAMPLES, write_jsonl
from keyphrasekit.jobs.overview.acronyms import definitions
from keyphrasekit.jobs.overview.counting import count_terms
from keyphrasekit.jobs.overview.papers import Paper

ROWS = [
    {
        "title": "<img src=x onerror=alert(1)>",
        "text": "Support vector machines (SVMs) win.",
        "year": 2019,
        "keywords": ["SVM", "=cmd()"],
    },
    {"title": "Second", "text": "", "year": 2020, "keywords": ["support vector machine", "Neural Networks"]},
    {"title": "Third", "text": "", "year": 2020, "keywords": ["SVMs", "neural network", "neural-networks"]},
    {"title": "Fourth", "text": "", "year": None, "keywords": []},
]


@pytest.fixture
def written(run, tmp_path):
    outputs = [tmp_path / name for name in ("report.html", "counts.csv", "network.json")]
    flags = [part for pair in zip(("-o", "--counts", "--network"), outputs, strict=True) for part in pair]
    assert run("summarize", write_jsonl(tmp_path / "in.jsonl", ROWS), *flags)[0] == 0
    return outputs


def counts(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_counts_merge_variants_and_acronyms(written):
    assert [row[:2] + row[3:] for row in counts(written[1])] == [
        ["keyphrase", "documents", "2019", "2020"],
        ["support vector machine", "3", "1", "2"],
        ["neural network", "2", "0", "2"],
        ["'=cmd()", "1", "1", "0"],
    ]


def test_the_network_is_in_vosviewers_format(written):
    network = json.loads(written[2].read_text())["network"]
    first = network["items"][0]
    assert (first["id"], first["weights"], first["scores"]) == (1, {"Occurrences": 3}, {"Avg. pub. year": 2019.67})
    assert [list(link.values()) for link in network["links"]] == [[1, 2, 2], [1, 3, 1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We use a hidden Markov model (HMM) here.", {"hmm": "hidden Markov model"}),
        (
            "The quality of service (QoS) and the electroencephalogram (EEG).",
            {"qos": "quality of service", "eeg": "electroencephalogram"},
        ),
        ("It was made in Paris (USA) by hand (see).", {}),
    ],
)
def test_definitions(text, expected):
    assert definitions(text) == expected


def test_an_acronym_with_two_meanings_follows_its_own_document():
    lists = [
        ["PCA", "principal component analysis"],
        ["patient controlled analgesia (PCA)", "PCA"],
        ["PCA"],
        ["DNA"],
        ["deep network analysis"],
    ]
    terms = count_terms([Paper("", "", None, phrases, {}) for phrases in lists])
    assert sorted(term.documents for term in terms) == [[0], [1], [2], [3], [4]]


@pytest.mark.parametrize("flags", [["a.xlsx"], ["a.ris"], ["a.bib"], ["a.parquet"], ["a.csv", "--long"], ["a.jsonl"]])
def test_every_output_of_tag_gives_the_same_counts(run, tiny, tmp_path, monkeypatch, flags):
    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", lambda args: tiny.tagger)
    monkeypatch.chdir(tmp_path)
    rows = [row | {"year": 2000 + n % 2, "keyphrases": ["mine"] * (n == 0)} for n, row in enumerate(CORPUS[:4])]
    run("tag", write_jsonl(tmp_path / "in.jsonl", rows), "--fill-missing", "-o", *flags)
    assert run("summarize", flags[0], "-o", "r.html", "--counts", "c.csv", "--documents", "in.jsonl")[0] == 0
    found = {row[0]: row[1:] for row in counts(tmp_path / "c.csv")}
    assert (found["neural networks"], found["mine"]) == (["3", "", "1", "2"], ["1", "", "1", "0"])


def test_mistakes_are_one_line(run, refused, written, tmp_path):
    assert "--overwrite" in refused("summarize", tmp_path / "in.jsonl", "-o", written[0])
    assert "no keyphrases by keyphrasekit" in refused(
        "summarize", tmp_path / "in.jsonl", "-o", tmp_path / "r.html", "--source", "keyphrasekit"
    )
    assert run("summarize", SAMPLES / "tagged-v1.jsonl", "-o", tmp_path / "r.html")[0] == 0


def test_a_version_1_copy_still_says_whose_phrases_are_whose(run, tmp_path):
    flags = ["-o", tmp_path / "r.html", "--counts", tmp_path / "c.csv", "--source", "authors"]
    assert run("summarize", SAMPLES / "tagged-copy-v1.csv", *flags)[0] == 0
    assert counts(tmp_path / "c.csv")[1:] == [["e-mail", "1", "", "1", "0"]]


@pytest.mark.browser
def test_the_page_works_in_chromium_with_no_network(written, browser):
    page, asked = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(written[0].as_uri())
    assert (page.locator("img").count(), page.locator("figure").count()) == (0, 3)
    assert not page.get_by_text("<img src=x").first.is_visible()
    page.locator(".map a", has_text="support vector machine").locator("path").click()
    page.get_by_text("<img src=x").first.wait_for()
    assert asked == [written[0].as_uri()]
