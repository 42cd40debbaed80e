"""Lists that a person would accept as they are: whole names and compounds, with no verbs, repeats or stray parts."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import SAMPLES, phrases
from keyphrasekit.ranking.options import Options
from keyphrasekit.ranking.selection import Ranking, lowered, select
from keyphrasekit.ranking.themes import in_sections
from keyphrasekit.ranking.whole_phrases import whole_phrase
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.broken_words import join_broken_words
from keyphrasekit.text.document import Document

CASES = [json.loads(line) for line in (SAMPLES / "texts.jsonl").read_text(encoding="utf-8").splitlines()]


def selected(text, ranked, **options):
    """`ranked` is as in "a phrase 0.5|another 0.2"."""
    analysis = Analysis(Document(text))
    find = analysis.product.find
    pairs = (entry.rsplit(" ", 1) for entry in ranked.split("|"))
    found = [{"keyphrase": p, "score": float(s), "present": bool(find(p)), "spans": find(p)} for p, s in pairs]
    return "|".join(phrases(select(Ranking(analysis, found, lowered(0.1, found), 0.1), Options.of(**options))))


@pytest.mark.parametrize(
    ("text", "ranked", "kept"),
    [
        ("A graph neural network.", "graph neural network 0.6|neural network 0.5|graph 0.2", "graph neural network"),
        ("Gene therapy, or a gene.", "gene therapy 0.6|gene 0.5", "gene therapy"),
        ("Gene therapy." + " A gene." * 5, "gene therapy 0.6|gene 0.5", "gene therapy|gene"),
        ("Gene therapy." + " A gene." * 5, "gene 0.6|gene therapy 0.2", "gene|gene therapy"),
        ("A deep neural network.", "neural network 0.6|deep neural network 0.55", "deep neural network"),
        ("A deep neural network.", "neural network 0.6|deep neural network 0.2|deep neural 0.1", "neural network"),
        ("On bone.", "bone 0.6|bone density 0.2", "bone|bone density"),
        ("Clustering finds clusters.", "clustering 0.5|clusters 0.5", "clustering"),
        ("A data base is a database.", "database 0.5|data base 0.5", "database"),
        ("Tumour or tumor.", "tumour 0.5|tumor 0.5", "tumour"),
        ("Optimisation or optimizing.", "optimisation 0.5|optimizing 0.5", "optimisation"),
        ("Anaemia, anemia, centre, center.", "anaemia 0.5|anemia 0.5|centre 0.5|center 0.5", "anaemia|centre"),
        ("Retrieval of images.", "image retrieval 0.5|retrieval of images 0.5", "image retrieval"),
        ("Nothing.", "text retrieval 0.5|retrieval 0.5|text mining 0.5", "text retrieval|text mining"),
        ("HTTP, HTTPS, policy, police.", "HTTP 0.5|HTTPS 0.5|policy 0.5|police 0.5", "HTTP|HTTPS|policy|police"),
        ("Windows 10, Windows 11.", "Windows 10 0.5|Windows 11 0.5", "Windows 10|Windows 11"),
        ("Unsure of cats, dogs and fish.", "cats 0.05|dogs 0.045|fish 0.01", "cats|dogs"),
    ],
)
def test_near_repeats_and_parts_are_dropped(text, ranked, kept):
    assert selected(text, ranked) == kept


def test_a_phrase_that_the_user_rules_out_displaces_no_other():
    text = "A restaurant review."
    assert selected(text, "restaurant 0.6|restaurant review 0.2", exclude=["restaurant"]) == "restaurant review"
    assert selected(text, "restaurant 0.6|restaurant review 0.2", min_words=2) == "restaurant review"
    assert selected(text, "restaurant review 0.6|restaurant 0.2", max_words=1) == "restaurant"
    assert selected(text, "restaurant review 0.6|review 0.2", exclude=["restaurant review"]) == ""
    assert (
        selected(text, "restaurant review 0.6", vocabulary=["review", "restaurant review"])
        == "restaurant review|review"
    )


@pytest.mark.parametrize(
    ("title", "text", "phrase", "whole"),
    [
        ("", "They met the European Central Bank in May.", "Central Bank", "European Central Bank"),
        ("", "They met the Bank of England in May.", "England", "Bank of England"),
        ("", "They met the Bank of England, and left England.", "England", "England"),
        ("Fast Graph Colouring Methods", "", "Graph Colouring", "Graph Colouring"),
        ("", "We gave vitamin D to all.", "vitamin", "vitamin D"),
        ("", "We colour a planar graph G in turn.", "planar graph", "planar graph"),
        ("", "The password reset link is dead.", "password", "password reset link"),
        ("", "A myocardial infarction, or a myocardial infarction.", "myocardial", "myocardial infarction"),
        ("", "Why does my bread come out flat?", "bread", None),
        ("", "We study cross-site scripting.", "scripting", "cross-site scripting"),
        ("", "We compare two ways of spam filtering.", "spam", "spam filtering"),
        ("", "We saw drivers holding phones.", "drivers", None),
        ("", "It is a novel algorithm.", "algorithm", None),
        ("", "Gene therapy for a gene, a gene or a gene.", "gene", "Gene"),
        ("", "They voted to build a wall.", "build", ""),
        ("", "It works after you register.", "register", ""),
        ("", "An approach to clustering, and to stress.", "clustering", None),
        ("", "We met President Ann Yapp, and Yapp agreed.", "Yapp", "Ann Yapp"),
        ("", "It is in Southern France, and France is large.", "France", "France"),
        ("Town votes for a wall", "The town voted today.", "Town votes", ""),
    ],
)
def test_a_piece_becomes_its_whole_and_a_verb_is_dropped(title, text, phrase, whole):
    analysis = Analysis(Document(text, title))
    found = whole_phrase(analysis.phrase(analysis.product.key(phrase)), analysis)
    assert (found.text if found else "") == (phrase if whole is None else whole)


@pytest.mark.parametrize(
    ("text", "phrase", "mention"),
    [
        ("On CO<sub>2</sub> capture.", "CO2 capture", "CO<sub>2</sub> capture"),
        ("On H<inf>2</inf>O<inf>2</inf> decay.", "H2O2 decay", "H<inf>2</inf>O<inf>2</inf> decay"),
        ("On PM$_{2.5}$ exposure.", "PM2.5 exposure", "PM$_{2.5}$ exposure"),
        ("On lung cancer<sup>12</sup> today.", "lung cancer", "lung cancer"),
        ("On iron deﬁciency.", "iron deficiency", "iron deﬁciency"),
        ("On myocardial in-\r\n  farction.", "myocardial infarction", "myocardial in-\r\n  farction"),
        ("On a net-\nwork.", "network", "net-\nwork"),
        ("On agent-\nbased models.", "agent-based models", "agent-\nbased models"),
    ],
)
def test_a_broken_word_is_read_whole_and_keeps_its_offsets(text, phrase, mention):
    analysis = Analysis(Document(text))
    found = analysis.phrase(analysis.product.key(phrase))
    assert found.key in analysis.ngrams
    assert (found.text, [text[span["start"] : span["end"]] for span in found.spans]) == (phrase, [mention])


@given(
    st.lists(st.sampled_from(["CO", "in", "2", "<sub>", "</sub>", "<sup>", "</sup>", "$_", "$", "-\n", " ", "work"]))
)
def test_joining_moves_no_character(pieces):
    text = "".join(pieces)
    assert all(new in (old, "\u00ad") for old, new in zip(text, join_broken_words(text), strict=True))


@pytest.mark.shipped
@pytest.mark.parametrize("name", ["shipped", "extractor"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_everyday_texts_get_the_phrases_that_a_person_would_give(request, name, case):
    find = request.getfixturevalue(name)
    document = {"title": case["title"], "text": case["text"]}
    best = [phrase.lower() for phrase in phrases(find(document, top_k=5))]
    assert [wanted for wanted in case["wanted"] if not any(wanted.lower() in phrase for phrase in best)] == [], best
    assert not {unwanted.lower() for unwanted in case["unwanted"]}.intersection(best)
    assert find(document, kind="present")


@pytest.mark.parametrize("heading", ["Background", "Conclusion", "Conclusions", "Objective", "Objectives"])
def test_a_heading_that_runs_into_the_text_is_hidden_when_it_is_the_only_one(heading):
    assert Analysis(Document(f"{heading}Chronic pain is common.")).plain_words == ["Chronic", "pain", "is", "common"]


@settings(max_examples=12)
@given(st.floats(0.5, 1))
def test_the_ending_of_a_long_document_adds_a_theme_whatever_the_scores(best):
    def rank(sections):
        for section in sections:
            phrase, score = ("owls", best) if section.product.find("owls") else ("peat bogs", 0.01)
            yield Ranking(section, [section.phrase(section.product.key(phrase)).scored(score)], 0.1, 0.1)

    text = "The owls hunt at night, and they sleep by day. " * 160 + "Last, we turn to the peat bogs of Ireland. " * 5
    [ranking] = in_sections(rank, [Analysis(Document(text))])
    assert phrases(select(ranking, Options())) == ["owls", "peat bogs"]
