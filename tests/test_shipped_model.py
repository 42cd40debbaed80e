"""The shipped models on the kinds of text that users bring."""

import json
import unicodedata
import zlib

import pytest

from helpers import ABSTRACT, ROOT, mentions, phrases
from keyphrasekit import pipeline
from keyphrasekit.text.analysis import one_line
from keyphrasekit.text.keys import product_key

pytestmark = pytest.mark.shipped


@pytest.fixture(params=["shipped", "extractor"])
def either(request):
    return request.getfixturevalue(request.param)


def keys(result):
    return [product_key(phrase) for phrase in phrases(result)]


def check(document, result):
    """What holds for every result."""
    scores = [keyphrase["score"] for keyphrase in result]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert len(set(keys(result))) == len(result)
    for keyphrase in result:
        assert not set(keyphrase["keyphrase"]) & set("<>[];$\\\n©")
        spelled = [one_line(mention) for mention in mentions(document, keyphrase["spans"])]
        assert keyphrase["keyphrase"] in spelled if keyphrase["present"] else not spelled


def test_an_abstract_gets_good_present_and_absent_phrases(shipped):
    result = shipped(ABSTRACT)
    check(ABSTRACT, result)
    assert {"Graph Neural Networks", "Traffic Forecasting"} <= set(phrases(result))
    assert {keyphrase["present"] for keyphrase in result} == {True, False}
    assert 3 <= len(result) < len(shipped(ABSTRACT, min_score=0))


def test_the_ensemble_finds_an_abstracts_and_a_questions_subjects(extractor):
    from keyphrasekit.serving.demo.examples import QUESTION

    result = extractor(ABSTRACT)
    check(ABSTRACT, result)
    assert {"Graph Neural Networks", "Traffic Forecasting"} <= set(phrases(result))
    assert len(result) < len(extractor(ABSTRACT, min_score=0))
    assert "sourdough bread" in phrases(extractor({"title": QUESTION[0], "text": QUESTION[1]}, top_k=3))


@pytest.mark.parametrize("strategy", ["adaptive", "average"])
def test_extracted_phrases_join_nothing_across_a_word_and_merge_only_variants(extractor, strategy):
    text = (
        "The board was urged to raise rates. The policy and the police use HTTP and HTTPS on Windows 10 and "
        "Windows 11. A neural network beats the Neural Networks."
    )
    result = extractor(text, min_score=0, strategy=strategy)
    check(text, result)
    assert {"policy", "police", "HTTP", "HTTPS", "Windows 10", "Windows 11"} <= set(phrases(result))
    assert not [p for p in phrases(result) if "urged raise" in p or p.lower().startswith(("the ", "a ", "to "))]
    assert [len(p["spans"]) for p in result if p["keyphrase"].lower().startswith("neural network")][:1] == [2]


def test_documents_that_share_a_search_get_what_they_get_alone(shipped):
    documents = [{"title": title, "text": ABSTRACT["text"] * 2} for title in ("Spam", "Roads", "Bees", "Tax", "Ice")]
    assert shipped(documents, min_score=0) == [shipped(document, min_score=0) for document in documents]


def test_the_reference_back_end_finds_the_same_best_phrases(shipped):
    options = {"num_beams": 4, "top_k": 2, "kind": "present"}
    reference = pipeline("keyphrase-generation", backend="transformers")
    assert set(phrases(reference(ABSTRACT, **options))) == set(phrases(shipped(ABSTRACT, **options)))


def test_transformers_finds_the_default_model(shipped):
    import transformers

    assert transformers.pipeline("keyphrase-generation", device="cpu")(ABSTRACT) == shipped(ABSTRACT)


def test_texts_with_little_or_nothing_in_them(either):
    *empty, word = either(["", "   ", "the of and", "!!!", "<p></p>", "[No abstract available]", "Databases"])
    assert empty == [[]] * 6
    assert "Databases" in phrases(word)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("COVID-19 is caused by SARS-CoV-2. We trace COVID-19 and SARS-CoV-2 in waste water.", "COVID-19|SARS-CoV-2"),
        ("We compare C++ and C# on .NET. C++ compiles slowly, while C# needs the .NET runtime.", "C++|C#"),
        ("IEEE 802.11 and 5G share spectrum. We use AI to schedule IEEE 802.11 and 5G links.", "IEEE 802.11|5G"),
        ("😀 “naïve Bayes” helps spam ﬁltering. We tune naïve Bayes for spam ﬁltering.", "naïve Bayes|spam filtering"),
        ("Text with [sep], <mask>, </s> and ; is about query expansion. Query expansion works.", "query expansion"),
        ("<script>alert(1)</script> =SUM(A1) We study cross-site scripting in web forms.", "cross-site scripting"),
    ],
)
@pytest.mark.parametrize("normal_form", ["NFC", "NFD"])
def test_terms_come_back_as_they_are_spelled(either, text, expected, normal_form):
    text = unicodedata.normalize(normal_form, text)
    result = either(text, min_score=0)
    check(text, result)
    assert set(unicodedata.normalize(normal_form, expected).split("|")) <= set(phrases(result))


def test_markup_and_boilerplate_are_never_keyphrases(either):
    text = (
        "BACKGROUND: We measure gene\nexpression <i>in vivo</i> &amp; fit $\\alpha x^2$ (https://example.org/code). "
        "RESULTS: Gene\nexpression falls with age. © 2021 Elsevier Ltd. All rights reserved."
    )
    result = either(text, min_score=0)
    check(text, result)
    assert "gene expression" in phrases(result)
    banned = {"background", "amp", "alpha", "example", "elsevier", "right", "result"}
    assert not banned & {word for key in keys(result) for word in key}


@pytest.mark.parametrize(("name", "length"), [("shipped", 6), ("extractor", 36)], ids=["a paragraph", "a page"])
def test_the_end_of_a_long_document_counts(request, name, length):
    either = request.getfixturevalue(name)
    ending = "Quantum error correction protects qubits. We give a decoder for quantum error correction. " * length
    text = (ABSTRACT["text"] + " ") * 30 + ending
    result = either(text)
    check(text, result)
    assert product_key("quantum error correction") in keys(result)


def test_a_long_report_gives_a_short_list_of_its_themes(either, shared):
    rows = map(json.loads, (shared / "data/fields/validation.jsonl").read_text("utf-8").splitlines())
    sections = [row["text"] for row in rows if row["field"] == "digital_twins"][:40]
    ending = "Last, we turn to peat bogs. Drained peat bogs give off carbon, so peat bogs should be wetted again. " * 2
    text = "\n\n".join([*sections, ending])
    result = either(text)
    check(text, result)
    assert keys(result)[0] == product_key("digital twin")
    assert (product_key("peat bogs") in keys(result), 4 <= len(result) <= 15) == (True, True)
    assert len(result[0]["spans"]) > 40
    assert len(either(text, top_k=500)) == 500


NEWS = (
    "The European Central Bank raised interest rates on Thursday, as inflation spread across the euro zone. Christine "
    "Lagarde, its president, said in Frankfurt that energy prices were still too high. Christine Lagarde said "
    "that the European Central Bank would keep raising interest rates until energy prices fell. Trade unions said that "
    "workers in the euro zone would pay for it."
)


@pytest.mark.parametrize("style", ["keywords", "descriptive"])
def test_news_gets_its_people_places_and_subjects_whole(either, style):
    result = either(NEWS, style=style)
    check(NEWS, result)
    assert {"European Central Bank", "interest rates", "Christine Lagarde", "euro zone"} <= set(phrases(result))


@pytest.mark.parametrize("preset", ["fast", "balanced"])
def test_the_descriptive_style_gives_whole_noun_phrases(either, preset):
    text = "Clustering is hard. We give a robust spectral clustering algorithm for sparse social graphs, and prove it."
    best = phrases(either(text, style="descriptive", preset=preset, kind="present", top_k=2))
    assert set(best) == {"robust spectral clustering algorithm", "sparse social graphs"}


def test_adaptive_weights_go_to_the_graph_learners_on_news_and_to_the_heads_on_papers(extractor):
    weights = [own["weights"] for own in extractor.diagnose([NEWS, ABSTRACT])]
    news, paper = (sum(weight for name, weight in own.items() if name.startswith("minilm")) for own in weights)
    assert news < 0.5 < paper


def test_the_shipped_files_are_small_half_precision_and_as_the_recipe_says(shipped):
    from safetensors.torch import load_file

    from keyphrasekit.training.generator.recipe import load_recipe

    paths = [path for path in (ROOT / "models").rglob("*") if path.is_file()]
    assert max(path.stat().st_size for path in paths) < 50e6
    assert sum(len(zlib.compress(path.read_bytes(), 1)) for path in paths) < 98e6  # a wheel must stay under 100 MB
    files = ("generator/adapter_model.safetensors", "aeke/encoders/minilm/model.safetensors")
    tensors = [tensor for file in files for tensor in load_file(ROOT / "models" / file).values()]
    assert {str(tensor.dtype) for tensor in tensors} == {"torch.float16"}
    recipe, settings = load_recipe(ROOT / "training/recipes/cpu.yaml"), shipped.tagger.model.settings
    assert settings.base_models["generator"] == {"name": recipe.base_model, "revision": recipe.base_revision}
    assert vars(settings.search) == recipe.search.model_dump()
