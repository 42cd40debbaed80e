import itertools
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import mentions
from keyphrasekit.errors import InputError
from keyphrasekit.text import parts_of_speech as tagging
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.text.keys import product_key
from keyphrasekit.text.lexicon import document_names, learn_words, restore_case
from keyphrasekit.text.noun_phrases import noun_phrases
from keyphrasekit.text.porter import stem
from keyphrasekit.text.protocol import meng_tokens, protocol_key
from keyphrasekit.text.tokens import split_sentences, tokenize
from keyphrasekit.text.windows import windows

PIECES = [
    "net",
    "Nets",
    "C++",
    "-",
    " ",
    " ",
    "\n",
    "\n\n",
    ".",
    "'s",
    "é",
    "e\u0301",
    "ﬁ",
    "😀",
    "<i>",
    "&amp;",
    "$",
    "7",
]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=40).map("".join))


def words(text):
    return Analysis(Document(text)).plain_words


def found(text, phrase):
    return mentions(text, Analysis(Document(text)).product.find(phrase))


@given(TEXTS)
def test_tokens_are_ordered_slices_that_cover_every_letter(text):
    tokens = tokenize(text)
    assert all(token.text and text[token.start : token.end] == token.text for token in tokens)
    assert all(a.end <= b.start for a, b in itertools.pairwise(tokens))
    assert sum(c.isalnum() for token in tokens for c in token.text) == sum(c.isalnum() for c in text)
    assert [token for sentence in split_sentences(text) for token in sentence] == tokens


@given(TEXTS)
def test_every_word_is_found_at_its_own_offsets(text):
    analysis = Analysis(Document("The " + text))
    for token in tokenize(analysis.document.text):
        if token.kind == "word" and token.text.isalpha() and token.text.lower().startswith("net"):
            assert {"field": "text", "start": token.start, "end": token.end} in analysis.product.find(token.text)


@pytest.mark.parametrize(
    "term",
    "COVID-19 SARS-CoV-2 C++ C# .NET ASP.NET 802.11 5G AI state-of-the-art TCP/IP Node.js U.S. R&D O'Brien "
    "Schrödinger CD4+ CO₂".split(),
)
def test_terms_stay_whole(term):
    assert words(f"We like ({term}), really.") == ["We", "like", term, "really"]


@pytest.mark.parametrize(
    "noise",
    [
        "© 2021 Elsevier Ltd. All rights reserved.",
        "(C) 2004 Elsevier B.V. All rights reserved.",
        "Copyright © 2010 John Wiley & Sons, Ltd.",
        "Published by Elsevier Inc.",
        "© 2021 Elsevier Ltd",
        "© 2019 Elsevier B.V.",
        "© 2022, The Author(s), under exclusive licence to Springer\nNature.",
        "[ABSTRACT FROM AUTHOR] Copyright of Cell Notes is the property of Example Press and its content may not be "
        "copied. (Copyright applies to all Abstracts.)",
        "\nSent from my Galaxy S9\r\n",
        "\x1b[32m",
        "BACKGROUND:",
        "Materials and Methods:",
        '<a href="x.html">',
        "<jats:p>",
        "&amp;",
        "https://example.org/a-b?c=d",
        "someone@example.org",
        r"$O(n \log n)$",
        r"\(x^2\)",
        r"\cite{knuth}",
        "[No abstract available]",
        "x" * 101,
    ],
)
def test_markup_and_boilerplate_hold_no_words(noise):
    assert words(f"Cells grow. {noise} Cells die.") == ["Cells", "grow", "Cells", "die"]


def test_a_heading_that_runs_into_the_text_is_split_off():
    text = "BackgroundAlzheimer's disease is common.MethodsA survey ran. ResultsMRI helps."
    assert words(text) == ["Alzheimer", "disease", "is", "common", "A", "survey", "ran", "MRI", "helps"]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10 today",
        "if a<b and c>d",
        "copyright law in 2020",
        "three methods: cut and paste",
        "It was sent from my office",
        "Use a BackgroundWorker",
        "Objective-C is old",
    ],
)
def test_prose_is_not_taken_for_markup(text):
    assert all(token.kind != "noise" for token in tokenize(text))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("neural network", "Neural Networks"), ("real-time", "real time"), ("user’s model", "user models"),
        ("policy", "policies"), ("CNN", "CNNs"), ("cache", "caches"), ("movie", "movies"), ("class", "classes"),
        ("analysis", "analyses"), ("index", "indices"), ("virus", "viruses"), ("database", "Databases"),
        ("ﬁlter", "filter"), ("CO2", "CO₂"), ("naïve", unicodedata.normalize("NFD", "naïve")), ("GPU", "GPUs"),
    ],
)  # fmt: skip
def test_the_product_key_merges(a, b):
    assert product_key(a) == product_key(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("policy", "police"), ("HTTP", "HTTPS"), ("http", "https"), ("Windows 10", "Windows 11"), ("C", "C++"),
        ("C++", "C#"), ("SAR", "SARS"), ("new", "news"), ("university", "universe"),
    ],
)  # fmt: skip
def test_the_product_key_keeps_apart(a, b):
    assert product_key(a) != product_key(b)


ENDINGS = "y e s ed ing ied ies eed alli bli logi ation ion ll at bl iz ful ness ment ent al ly ous iti ic ate".split()


@settings(max_examples=2_000)
@given(st.text("aeyblstwxé1", max_size=5), st.lists(st.sampled_from(ENDINGS), max_size=3))
def test_the_stems_are_nltks(start, endings):
    from nltk.stem.porter import PorterStemmer

    word = start + "".join(endings)
    assert stem(word) == PorterStemmer().stem(word)


def test_the_stems_of_real_words_are_nltks(shared):
    from nltk.stem.porter import PorterStemmer

    reference = PorterStemmer()
    text = (shared / "data/fields/validation.jsonl").read_text(encoding="utf-8")
    words = {*re.findall(r"\w+", text), *reference.pool}
    assert len(words) > 20_000
    assert [word for word in words if stem(word) != reference.stem(word)] == []


def test_the_protocol_key_is_the_papers():
    assert meng_tokens("Real-time C++ (v2), 802.11 & 5 naïve_x's") == (
        "real time c++ ( v2 ) , [digit] . [digit] & 5 naïve _ x ' s".split()
    )
    assert protocol_key("Generalized Policies of 2020") == ("gener", "polici", "of", "[digit]")


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("A part of it", "art", []),
        ("Neural Networks and a neural\nnetwork.", "neural network", ["Neural Networks", "neural\nnetwork"]),
        ("It is neural. Networks grow.", "neural network", []),
        ("neural\n\nnetwork", "neural network", []),
        ("neural <b>network</b>", "neural network", []),
        ("😀 naïve Bayes", "NAÏVE BAYES", ["naïve Bayes"]),
        ("agent-based models", "agent", ["agent"]),
        ("COVID-19 is state-of-the-art", "covid", []),
        ("COVID-19 is state-of-the-art", "art", []),
        ("SARS spread", "sars", ["SARS"]),
        ("IT is what it is", "IT", ["IT"]),
        ("Alzheimer’s disease", "alzheimer disease", ["Alzheimer’s disease"]),
    ],
)
def test_presence(text, phrase, expected):
    assert found(text, phrase) == expected


def test_no_match_runs_from_the_title_into_the_body():
    analysis = Analysis(Document(title="Going neural", text="Networks grow"))
    assert analysis.product.find("neural networks") == analysis.protocol.find("neural networks") == []


def test_noun_phrases_follow_the_grammar():
    document = Document(
        title="Fast Query Processing in Large Databases",
        text="The board was urged to raise rates. We teach C++ to IT staff with a new <i>online course</i>.",
    )
    assert [phrase.text for phrase in noun_phrases(Analysis(document))] == [
        "Fast Query Processing", "Large Databases", "board", "rates", "C++", "IT staff", "online course",
    ]  # fmt: skip


def test_the_tagger_survives_long_words_and_sentences():
    assert "engine" in noun_phrases(Analysis(Document("a" * 100 + " , the" * 900 + " engine")))[-1].text


def test_nltks_tagger_on_request(shared, monkeypatch):
    monkeypatch.setattr("nltk.data.path", [str(shared / "nltk_data")])
    monkeypatch.setenv("NLTK_DATA", str(shared / "nltk_data"))
    analysis = Analysis(Document("We describe a new search engine for digital libraries."))
    assert [phrase.text for phrase in noun_phrases(analysis, "nltk")] == ["new search engine", "digital libraries"]


def test_nltks_tagger_says_what_to_download(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    tagging._nltk.cache_clear()
    with pytest.raises(InputError, match="averaged_perceptron_tagger_eng"):
        noun_phrases(Analysis(Document("Some text")), "nltk")


@given(st.lists(st.integers(1, 40), max_size=30), st.integers(2, 50))
def test_windows_keep_every_token_in_order_within_the_limit(lengths, limit):
    sentences = Analysis(Document("".join("word " * n + ". " for n in lengths))).sentences
    result = windows(sentences, lambda sentence: len(sentence.tokens), limit)
    assert all(0 < sum(len(s.tokens) for s in window) <= limit for window in result)
    assert [t for window in result for s in window for t in s.tokens] == [t for s in sentences for t in s.tokens]


def test_windows_leave_no_scrap():
    sentences = Analysis(Document("One two. " * 11)).sentences
    assert [len(window) for window in windows(sentences, lambda sentence: 1, 10)] == [6, 5]


def test_absent_phrases_are_lower_case_but_for_names():
    corpus = [Analysis(Document(f"We use Bayesian methods and XML on the {web}.")) for web in ("Web", "web", "web")]
    corpus.append(Analysis(Document("A secret")))
    assert learn_words(corpus) == ["Bayesian", "XML", "and", "methods", "on", "the", "use", "we", "web"]
    names = document_names(Analysis(Document("We solve the Schrödinger equation on Sensor Networks with a GPU.")))
    assert restore_case("Schrödinger's gpu-based Sensor", names) == "Schrödinger's GPU-based sensor"
