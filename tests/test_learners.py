"""Candidates, graphs and the nine unsupervised learners."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ABSTRACT, mentions, two_domains
from keyphrasekit import score
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.ensemble.topics import TopicModel
from keyphrasekit.sources.learners import UNSUPERVISED
from keyphrasekit.sources.learners.graphs import Graph, pagerank
from keyphrasekit.sources.learners.inputs import LearnerInput, best_first
from keyphrasekit.text.analysis import Analysis
from keyphrasekit.text.document import Document
from keyphrasekit.training.ensemble.topics import fit_topics


@pytest.fixture(scope="module")
def context(tiny_extractor):
    model = tiny_extractor.tagger.model
    return lambda text, title="": LearnerInput(Analysis(Document(text, title)), model.encoders, model.topic_model)


def ranking(doc, learner):
    return [phrase.text for phrase in best_first(doc.analysis, learner(doc))]


def spelled(analysis, candidates):
    return [" ".join(word.text for word in analysis.words[slice(*found[0])]) for found in candidates.values()]


def test_noun_phrases_are_longest_matches_and_keep_version_numbers():
    analysis = Analysis(Document("The old-fashioned network uses Windows 10. Engines are large.", "Fast networks"))
    assert spelled(analysis, analysis.nouns) == ["Fast networks", "old-fashioned network", "Windows 10", "Engines"]
    analysis = Analysis(Document("Nearly 200 firms left. Windows 11 is new."))
    assert spelled(analysis, analysis.nouns) == ["firms", "Windows 11"]


def test_ngrams_cross_no_punctuation_or_title_and_have_no_function_word_at_an_edge():
    analysis = Analysis(Document("rates of growth, in the board", "Bank"))
    assert spelled(analysis, analysis.ngrams) == ["Bank", "rates", "rates of growth", "growth", "board"]


@given(st.integers(0, 10_000), st.integers(1, 7))
def test_pagerank_solves_its_equation(seed, size):
    random = np.random.default_rng(seed)
    matrix, restart = random.integers(0, 3, (size, size)).astype(float), random.dirichlet(np.ones(size))
    totals = matrix.sum(1, keepdims=True)
    steps = np.where(totals > 0, matrix / np.maximum(totals, 1), restart)
    exact = np.linalg.solve(np.eye(size) - 0.85 * steps.T, 0.15 * restart)
    assert pagerank(Graph.of(matrix), restart) == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("name", UNSUPERVISED)
@pytest.mark.parametrize("text", ["", "!!!", "the of and", "Databases", "Neural networks, neural network models."])
def test_a_learner_copes_with_next_to_nothing(context, name, text):
    doc = context(text)
    assert bool(ranking(doc, UNSUPERVISED[name])) == text[:1].isupper()


_PIECES = ["Neural", "networks", "network", "of", "the", "C++", "10", "naïve", ".", ",", "\n", "<i>", "😀", "'s", "-"]


@given(st.lists(st.sampled_from(_PIECES), max_size=25).map(" ".join))
def test_every_ranked_phrase_stands_in_the_text_once_in_the_list(context, text):
    doc = context(text)
    for method in UNSUPERVISED.values():
        ranked = list(best_first(doc.analysis, method(doc)))
        assert len({phrase.text for phrase in ranked}) == len(ranked)
        for phrase in ranked:
            assert phrase.text in [" ".join(mention.split()) for mention in mentions(text, phrase.spans)]


def test_what_sets_the_learners_apart(context):
    doc = context(ABSTRACT["text"], ABSTRACT["title"])
    ranked = {name: ranking(doc, method) for name, method in UNSUPERVISED.items()}
    assert ranked["firstphrases"][1:3] == ["Neural Networks", "Traffic Forecasting"]
    assert ranked["positionrank"].index("Neural Networks") < ranked["singlerank"].index("Neural Networks")
    assert ranked.pop("topicalpagerank") == ranked["singlerank"]  # the topics know none of these words
    assert len({tuple(own) for own in ranked.values()}) == len(ranked)
    doc = context("The moon and the garlic with the onion or the butter.")
    assert ranking(doc, UNSUPERVISED["topicalpagerank"])[-1] == "moon"
    doc = context("The solar panel is on the roof. The panel is in the sun.")
    assert set(ranking(doc, UNSUPERVISED["multipartiterank"])) == {"solar panel", "panel", "roof", "sun"}
    assert set(ranking(doc, UNSUPERVISED["topicrank"])) == {"solar panel", "roof", "sun"}


def test_topics_separate_two_domains_and_do_not_vary(tmp_path):
    documents = [Analysis(Document(row["text"])) for row in two_domains(60, seed=3)]
    model = fit_topics(documents, topics=2, seed=1)
    kitchen, sky = ({model.infer(document).argmax() for document in documents[n::2]} for n in range(2))
    assert (len(kitchen), len(sky), len(kitchen | sky)) == (1, 1, 2)
    model.save(tmp_path)
    assert TopicModel.load(tmp_path).infer(documents[0]).tolist() == model.infer(documents[0]).tolist()
    assert model.infer(Analysis(Document("unheard"))).tolist() == [0.5, 0.5]


def test_the_graph_learners_are_level_with_pke_on_inspec(shared):
    published = {
        "firstphrases": (24.2, 28.7),
        "textrank": (26.9, 34.0),
        "singlerank": (27.4, 34.2),
        "positionrank": (27.9, 32.9),
        "topicalpagerank": (27.9, 33.9),
        "topicrank": (24.6, 28.4),
        "multipartiterank": (25.0, 29.3),
    }
    train = itertools.islice(read_documents([shared / "data/inspec/train.jsonl"]), 500)
    topic_model = fit_topics(map(Analysis, train), topics=10, seed=1)
    documents = list(read_documents([shared / "data/inspec/test.jsonl"], labelled=True))
    docs = [LearnerInput(Analysis(document), {}, topic_model) for document in documents]
    for name, figures in published.items():
        ranked = [ranking(doc, UNSUPERVISED[name]) for doc in docs]
        scores = score(ranked, [document.keyphrases for document in documents], k=[5, 10], protocol="pke")
        for k, figure in zip((5, 10), figures, strict=True):
            assert 100 * scores[f"all_f1@{k}"] >= figure - 1.5, (name, k)
