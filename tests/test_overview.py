"""`summarize`."""

import csv
import json
from xml.etree import ElementTree

import pytest

from helpers import CORPUS, SAMPLES, write_jsonl
from keyphrasekit.jobs.overview.acronyms import definitions
from keyphrasekit.jobs.overview.counting import count_terms
from keyphrasekit.jobs.overview.papers import Paper
from keyphrasekit.jobs.overview.thesaurus import read_merges
from keyphrasekit.jobs.overview.trends import Timeline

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
        ["keyphrase", "documents", "2019", "2020", "authors", "keyphrasekit"],
        ["support vector machine", "3", "1", "2", "3", "0"],
        ["neural network", "2", "0", "2", "2", "0"],
        ["'=cmd()", "1", "1", "0", "1", "0"],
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
    terms = count_terms([Paper("", "", None, phrases, [], {}) for phrases in lists])
    assert sorted(term.documents for term in terms) == [[0], [1], [2], [3], [4]]


@pytest.mark.parametrize("flags", [["a.xlsx"], ["a.ris"], ["a.bib"], ["a.parquet"], ["a.csv", "--long"], ["a.jsonl"]])
def test_every_output_of_tag_gives_the_same_counts(run, tiny, tmp_path, monkeypatch, flags):
    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", lambda args: tiny.tagger)
    monkeypatch.chdir(tmp_path)
    changes = ({"title": f"{CORPUS[n]['title']} {n}", "year": 2000 + n % 2} for n in range(4))
    rows = [CORPUS[n] | own | {"keyphrases": ["mine"] * (n == 0)} for n, own in enumerate(changes)]
    run("tag", write_jsonl(tmp_path / "in.jsonl", rows), "--fill-missing", "-o", *flags)
    assert (
        run("summarize", flags[0], "-o", "r.html", "--counts", "c.csv", "--documents", "in.jsonl", "--suggestions")[0]
        == 0
    )
    found = {row[0]: row[1:] for row in counts(tmp_path / "c.csv")}
    assert (found["neural networks"], found["mine"]) == (["3", "", "1", "2", "0", "3"], ["1", "", "1", "0", "1", "0"])


def test_mistakes_are_one_line(run, refused, written, tmp_path):
    assert "--overwrite" in refused("summarize", tmp_path / "in.jsonl", "-o", written[0])
    assert "no keyphrases by keyphrasekit" in refused(
        "summarize", tmp_path / "in.jsonl", "-o", tmp_path / "r.html", "--source", "keyphrasekit"
    )
    assert run("summarize", SAMPLES / "tagged-v1.jsonl", "-o", tmp_path / "r.html")[0] == 0


def test_a_version_1_copy_still_says_whose_phrases_are_whose(run, tmp_path):
    flags = ["-o", tmp_path / "r.html", "--counts", tmp_path / "c.csv", "--source", "authors"]
    assert run("summarize", SAMPLES / "tagged-copy-v1.csv", *flags)[0] == 0
    assert counts(tmp_path / "c.csv")[1:] == [["e-mail", "1", "", "1", "0", "1", "0"]]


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


@pytest.fixture
def counted(run, tmp_path):
    """Summarize rows, and give each phrase's documents in all, by authors and by us."""

    def counted(rows, *flags):
        outputs = ("-o", tmp_path / "r.html", "--counts", tmp_path / "c.csv", "--overwrite")
        status, counted.out, err = run("summarize", write_jsonl(tmp_path / "in.jsonl", rows), *outputs, *flags)
        assert status == 0, err
        return {row[0]: tuple(map(int, [row[1], *row[-2:]])) for row in counts(tmp_path / "c.csv")[1:]}

    return counted


def test_a_paper_from_two_databases_counts_once(counted, tmp_path):
    rows = [
        {"title": "Sea walls", "year": 2020, "doi": "10.5555/A", "keywords": ["floods"]},
        {
            "title": "Sea walls: a review",
            "year": 2021,
            "doi": "https://doi.org/10.5555/a",
            "keywords": ["floods", "cost"],
        },
        {"title": "SEA WALLS.", "year": 2020, "keywords": ["floods"]},
        {"title": "Sea walls", "year": 2020, "doi": "10.5555/other", "keywords": ["floods"]},
        {"title": "Sea walls", "year": 1990, "keywords": ["floods"]},
        *[{"title": "Editorial", "year": 2020, "keywords": ["news"]}] * 2,
    ]
    assert counted(rows) == {"floods": (3, 3, 0), "news": (2, 2, 0), "cost": (1, 1, 0)}
    assert "after merging 2 duplicates" in counted.out
    assert "2 duplicates were merged" in (tmp_path / "r.html").read_text()


def test_suggestions_count_only_when_asked_for(counted):
    row = {"text": "Sea walls stop floods.", "keywords": "Floods", "predicted_keyphrases": "floods; Sea wall; coasts"}
    assert counted([row]) == {"floods": (1, 1, 0), "Sea wall": (1, 0, 1)}
    assert counted([row], "--suggestions")["coasts"] == (1, 0, 1)
    phrases = [{"keyphrase": "floods", "present": True}, {"keyphrase": "coasts", "present": False}]
    assert counted([{"id": 1, "keyphrases": phrases}]) == {"floods": (1, 0, 1)}


@pytest.mark.parametrize(
    ("merges", "exclusions"),
    [
        ("cancer; tumours; neoplasm\n", "Human\n"), ("cancer,tumor\r\n\r\ntumor,neoplasm", "humans; rats"),
        ("label\treplace by\ntumour\tcancer\nneoplasms\tcancer\nhumans\t\n", ""),
        ('"label","replace by"\ntumour,neoplasm\nneoplasm,cancer\nhumans\n', ""),
    ],
)  # fmt: skip
def test_a_user_merges_and_leaves_out_phrases(counted, tmp_path, merges, exclusions):
    (tmp_path / "merge.txt").write_text(merges)
    (tmp_path / "stop.txt").write_text(exclusions)
    lists = (["tumor", "humans", "behaviour"], ["Neoplasms", "cancer", "behavior", "noise"], ["tumour"])
    flags = ["--merge", tmp_path / "merge.txt", "--exclude-file", tmp_path / "stop.txt", "--exclude", "noise"]
    found = counted([{"text": "x", "keywords": own} for own in lists], *flags)
    assert found == {"cancer": (3, 3, 0), "behaviour": (2, 2, 0)}


def test_trends_name_what_rises_and_fades_and_pool_a_thin_year():
    papers = [Paper("", "", 1990, ["fluke"], [], {})] * 2
    for year in range(2010, 2020):
        for n in range(20):
            papers.append(Paper("", "", year, ["new" if n < year - 2010 else "old", *["steady"] * (n % 2)], [], {}))
    terms = count_terms(papers)
    timeline = Timeline(papers)
    assert (timeline.periods[0], min(timeline.sizes)) == (range(1990, 2011), 20)
    assert [[terms[change.place].label for change in own] for own in timeline.changes(terms)] == [["new"], ["old"]]


def test_figures_are_files_that_keep_text_as_text(counted, refused, tmp_path):
    rows = [*ROWS, {"title": "Fifth", "year": 2020, "keywords": ["<b>$x$ & y", "SVM"]}]
    counted(rows, "--figures", tmp_path / "figures")
    for name in ("map.svg", "top-phrases.svg", "trends.svg"):
        assert "<b>$x$ & y" in ElementTree.parse(tmp_path / "figures" / name).getroot().itertext()
    again = ("summarize", tmp_path / "in.jsonl", "-o", tmp_path / "new.html")
    assert "--overwrite" in refused(*again, "--figures", tmp_path / "figures")
    assert "VOSviewer needs 3" in refused(*again, "--top", 2, "--network", tmp_path / "n.json")
    assert not (tmp_path / "new.html").exists()


@pytest.mark.parametrize(
    "text", ['label\treplace by\n"big data\tdata\ntumour\tcancer\n', "sea; tide\t\ncancer; tumour\n"]
)
def test_a_stray_quote_or_tab_leaves_the_other_merges_as_they_are(tmp_path, text):
    (tmp_path / "merge.txt").write_text(text)
    assert list(read_merges(str(tmp_path / "merge.txt")))[-1] == ("tumour", "cancer")


def test_positions_as_ids_pair_with_documents_in_order(counted):
    rows = [{"id": n, "keyphrases": [phrase]} for n, phrase in enumerate(["hedges", "tides"])]
    assert set(counted(rows, "--documents", SAMPLES / "files/covidence.csv")) == {"hedges", "tides"}
