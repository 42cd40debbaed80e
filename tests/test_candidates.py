"""From beams to results, on beams written by hand, so that nothing depends on what a model happens to say."""

import pytest

from helpers import mentions, phrases
from keyphrasekit.ranking import selection
from keyphrasekit.ranking.options import Options
from keyphrasekit.sources.beams.as_written import paper_ranking
from keyphrasekit.sources.beams.configuration import Evidence
from keyphrasekit.sources.beams.grounding import Grounder
from keyphrasekit.sources.beams.votes import RawBeam, evidence_ranking, read_beam
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.lexicon import Lexicon

LEXICON = Lexicon("Bayesian methods peer to net x police https fish deep text mining food top apples".split())


def readings(text, *beams):
    ground = Grounder(Analysis(Document(text)), LEXICON)
    return [read_beam(beam if isinstance(beam, RawBeam) else RawBeam(beam, -1, True), ground) for beam in beams]


@pytest.mark.parametrize(
    ("text", "generated", "expected"),
    [
        ("COVID-19 and SARS-CoV-2", "covid-19; sars-cov; covid; cov-2", ["COVID-19", "SARS-CoV-2"]),
        ("C++, C# and .NET", "c++; c#; net; c", ["C++", "C#", ".NET"]),
        ("IEEE 802.11 and 5G", "ieee 802; ieee [digit] . [digit]; 5g; 802.11", ["IEEE 802.11", "5G"]),
        ("IEEE 802.11 in 1999", "802.11; 1999", ["IEEE 802.11"]),
        ("state-of-the-art AI", "art; ai", ["state-of-the-art", "AI"]),
        ("We use naïve Bayes and ﬁlters", "naive bayes; filter", ["naïve Bayes", "filters"]),
        ("The board was urged to raise rates.", "urged raise; the board; urged to; a board", ["board"]),
        ("We count apples, oranges. Pears fall.", "apples oranges; oranges pears; apples, oranges", []),
        ("A deep\nnetwork", "deep network", ["deep network"]),
        ("Tested <i>in vivo</i> by the WHO", "in vivo; i; who; <i>", ["in vivo", "WHO"]),
        ("a [sep] b <mask> c [digit]", "[sep]; <mask>; [digit]; top [digit]; </s>; \ufffd", []),
        ("Support vector machines (SVM)", "support vector machine (svm)", ["Support vector machines"]),
        ("Rickettsia", "ricketsia; rickettsia methods", ["rickettsia methods"]),
        ("We use a GPU", "bayesian gpu method; Peer to Peer; net net; x; 42", ["Bayesian GPU method", "peer to peer"]),
        ("policy HTTP Windows 10", "policy; police; http; https; windows 10; windows 11",
         ["policy", "police", "HTTP", "https", "Windows 10", "Windows 11"]),
    ],
)  # fmt: skip
def test_what_becomes_of_generated_phrases(text, generated, expected):
    [beam] = readings(text, generated)
    assert [phrase.text for phrase in beam.phrases] == expected


def test_variants_are_one_phrase_with_every_mention():
    text = "Neural Networks beat a neural network."
    [result] = evidence_ranking([readings(text, "neural network; neural networks", "neural-network")], Evidence())
    assert mentions(text, result["spans"]) == ["Neural Networks", "neural network"]


def test_the_papers_ranking_is_beam_order():
    beams = [RawBeam("dogs; fish", -0.1, True), RawBeam("cats; dog; bir", -0.2, False)]
    result = paper_ranking(Analysis(Document("Cats and dogs")), [beams])
    assert [(p["keyphrase"].lower(), p["present"]) for p in result] == [
        ("dogs", True), ("fish", False), ("cats", True), ("bir", False),
    ]  # fmt: skip
    assert result[0]["score"] == result[1]["score"] > result[2]["score"]


@pytest.mark.parametrize(
    ("generated", "expected"),
    [
        ("ricketsia; apples, oranges; net net; 42; x", ["ricketsia", "apples, oranges", "net net", "42", "x"]),
        ("the board; urged to; ; covid; top [digit]", ["covid", "top [digit]"]),
        ("covid-19; covid [digit]; windows 10; windows 11", ["COVID-19", "windows 10", "windows 11"]),
    ],
)
def test_the_papers_ranking_drops_only_what_the_authors_drop(generated, expected):
    analysis = Analysis(Document("Rickettsia and COVID-19"))
    assert phrases(paper_ranking(analysis, [[RawBeam(generated, -1, True)]])) == expected


def test_scores_are_discounted_votes():
    beams = readings("cats dogs", "dogs; cats; fish", "cats")
    result = evidence_ranking([beams], Evidence(decay=0.5, absent_weight=0.4))
    assert [(p["keyphrase"], p["score"]) for p in result] == [("cats", 0.75), ("dogs", 0.5), ("fish", 0.282843)]


def test_a_phrase_from_one_window_ranks_just_below_one_from_all():
    windows = [readings("cats dogs", beam) for beam in ("cats", "cats", "cats; dogs")]
    result = evidence_ranking(windows, Evidence(decay=1))
    assert [(p["keyphrase"], p["score"]) for p in result] == [("cats", 1), ("dogs", 0.75)]


TEXT = "Restaurant reviews rate a restaurant. Neural networks read them, and emit CO₂."
BEAMS = ["restaurant reviews; restaurant; neural networks; deep text mining"] * 3 + ["restaurant reviews; food"]


def select(**options):
    candidates = evidence_ranking([readings(TEXT, *BEAMS)], Evidence(decay=0.8, absent_weight=0.5))
    ranking = selection.Ranking(Analysis(Document(TEXT)), candidates, 0.46, 0.46, untouched=True)
    return selection.select(ranking, Options.of(**options))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["Restaurant reviews", "Restaurant", "Neural networks"]),
        ({"top_k": 4}, ["Restaurant reviews", "Restaurant", "Neural networks", "deep text mining"]),
        ({"top_k": 4, "min_score": 0.6}, ["Restaurant reviews", "Restaurant"]),
        ({"min_score": 0, "kind": "absent"}, ["deep text mining", "food"]),
        ({"top_k": 1, "kind": "absent"}, ["deep text mining"]),
        ({"exclude": ["restaurants"]}, ["Restaurant reviews", "Neural networks"]),
        ({"vocabulary": ["Neural Network", "CO2", "Police", "neural networks"]}, ["Neural Network", "CO2"]),
        ({"vocabulary": ["Text Mining", "Foods", "Deep"], "min_score": 0}, ["Foods", "Text Mining"]),
        ({"vocabulary": ["Neural Network", "CO2"], "exclude": ["co2"]}, ["Neural Network"]),
    ],
)
def test_selection(options, expected):
    assert phrases(select(**options)) == expected


@pytest.mark.parametrize(("entry", "text"), [("sars vaccines", "SARS vaccine"), ("npus", "NPUs"), ("TVs", "TV")])
def test_a_list_is_matched_as_the_text_spells_its_words(entry, text):
    analysis = Analysis(Document(f"The {text} sold."))
    ranking = selection.Ranking(analysis, [analysis.phrase(analysis.product.key(text)).scored(0.9)], 0.5, 0.5)
    assert selection.select(ranking, Options.of(exclude=[entry])) == []
    assert phrases(selection.select(ranking, Options.of(vocabulary=[entry]))) == [entry]


def test_vocabulary_entries_carry_their_mentions():
    assert mentions(TEXT, select(vocabulary=["CO2"])[0]["spans"]) == ["CO₂"]


@pytest.mark.shipped
def test_diversity_pushes_near_synonyms_apart():
    scores = {"cars": 0.9, "automobiles": 0.8, "tax law": 0.6}
    candidates = [{"keyphrase": p, "score": s, "present": False, "spans": []} for p, s in scores.items()]
    result = selection.select(
        selection.Ranking(Analysis(Document()), candidates, 0.5, 0.5), Options(diversity=0.7, top_k=3)
    )
    assert phrases(result) == ["cars", "tax law", "automobiles"]
    assert [p["score"] for p in result] == sorted((p["score"] for p in result), reverse=True)
