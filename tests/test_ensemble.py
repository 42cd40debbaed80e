"""Diagnosers, weights, the vote and intervals, on figures that can be worked out by hand."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from keyphrasekit.ensemble.diagnosis import STRATEGIES, Diagnosis
from keyphrasekit.ensemble.voting import RankMatrix, Rule, weigh
from keyphrasekit.ensemble.weighing import Weigher
from keyphrasekit.scoring.intervals import estimate
from keyphrasekit.text.document import Document
from keyphrasekit.text.genre import Genre
from keyphrasekit.training.ensemble.diagnosers import DIAGNOSERS, fit_diagnoser
from keyphrasekit.training.ensemble.offsets import with_offsets
from keyphrasekit.training.ensemble.tuning import Trial, Trials, best_rule, with_cut


@pytest.fixture(scope="module")
def diagnosed():
    """Learners 0 to 2 are good at topic 0, and 3 to 5 at topic 1. None is better overall."""
    topic = np.arange(300) % 2
    chance = np.where(np.arange(6) // 3 == topic[:, None], 0.9, 0.1)
    responses = np.random.default_rng(0).random(chance.shape) < chance
    return {name: fit_diagnoser(name, responses, topic, 2, seed=1) for name in DIAGNOSERS}


@pytest.mark.parametrize("name", ["NeuralCD", "DINA"])
def test_a_diagnoser_with_topics_finds_who_is_good_at_what(diagnosed, name):
    model, quality = diagnosed[name]
    assert model.ability.argmax(1).tolist() == [0, 0, 0, 1, 1, 1]
    assert (quality.auc > 0.85, quality.accuracy > 0.85, quality.rmse < 0.35) == (True, True, True)
    assert quality.auc > diagnosed["IRT"][1].auc


def test_irt_orders_learners_by_their_one_ability():
    responses = np.random.default_rng(0).random((300, 3)) < [0.5, 0.1, 0.9]
    model, quality = fit_diagnoser("IRT", responses, np.zeros(300, dtype=int), 1, seed=1)
    assert model.ability[:, 0].argsort().tolist() == [1, 0, 2]
    assert quality.auc > 0.75


def test_more_ability_never_makes_neuralcd_less_sure(diagnosed):
    model, learners = diagnosed["NeuralCD"][0], torch.arange(6)
    chances = model(learners, torch.zeros_like(learners))
    assert (chances[model.ability[:, 0].argsort()].diff() >= 0).all()
    assert min(layer.weight.min() for layer in model.layers) >= 0


def test_the_four_strategies():
    diagnosis = Diagnosis(
        abilities=np.array([[0.9, 0.1], [0.2, 0.6]]),
        precisions=np.array([0.1, 0.3]),
        difficulties=np.array([0.4, 0.6, 0.99]),
        discriminations=np.array([0.7, 0.9, 0.01]),
        vectors=np.array([[1, 0], [2, 1], [0, 50]]),
    )
    rules = dict.fromkeys([*STRATEGIES, "a", "b"], Rule()) | {"adaptive": Rule(temperature=0.1)}
    weigher = Weigher(["a", "b"], diagnosis, rules, neighbours=2)
    profile = weigher.profile(np.array([0.75, 0.25]), np.array([1, 0.2], dtype=np.float32), Genre(0, 0, 0, 0))
    assert profile[1:3] == pytest.approx((0.5, 0.8))  # by cosine, not by dot product
    gap = (0.7 - 0.3) * 0.5 * 0.8
    expected = {"paper": 1 / (1 + np.exp(-gap)), "adaptive": 1 / (1 + np.exp(-10 * gap)), "weighted": 0.25}
    for strategy, first in (expected | {"average": 0.5, "a": 1, "b": 0}).items():
        assert weigher.weights(strategy, profile) == pytest.approx([first, 1 - first], abs=1e-4)


def test_the_vote_sums_weighted_rank_scores():
    ranks = RankMatrix([["x", "y"], ["y", "z"], ["w"]])
    order, scores = ranks.vote(np.array([0.6, 0.4, 0]), half_rank=1)
    assert [(ranks.phrases[n], scores[n]) for n in order] == [("y", 0.7), ("x", 0.6), ("z", 0.2)]


@given(st.lists(st.lists(st.sampled_from("abcdefg"), unique=True), min_size=1, max_size=5), st.integers(0, 4))
def test_a_learner_with_all_the_weight_gets_its_own_ranking(rankings, chosen):
    ranks, chosen = RankMatrix(rankings), chosen % len(rankings)
    order, scores = ranks.vote(np.eye(len(rankings))[chosen], half_rank=4)
    assert [ranks.phrases[n] for n in order] == rankings[chosen]
    assert ((scores >= 0) & (scores <= 1)).all()


def test_tuning_cools_the_softmax_when_one_learner_is_right_against_many():
    right, wrong = list("abcde"), list("vwxyz")
    trial = Trial.of(Document("", keyphrases=tuple((p,) for p in right)), RankMatrix([wrong, wrong, right]), weight=1)
    merits = np.array([0, 0, 0.1])
    trials = Trials([trial], merits[None], np.ones((1, 1)))
    rule = with_cut(trials, best_rule(trials, [Rule(temperature=1), Rule(temperature=0.01)]))
    order, scores = trial.ranks.vote(weigh(merits / rule.temperature), rule.half_rank)
    assert rule.temperature == 0.01
    assert [trial.ranks.phrases[n] for n in order if scores[n] >= rule.cut] == right


def test_offsets_follow_a_trait_that_tells_which_learner_is_right():
    lists = [list("abcde"), list("vwxyz")]
    documents = [Trial.of(Document("", keyphrases=tuple((p,) for p in own)), RankMatrix(lists), 1) for own in lists]
    trials = Trials(documents, np.zeros((2, 2)), np.array([[1.0, 0], [1, 1]]))
    rule = with_offsets(trials, Rule(), penalty=1e-3)
    assert (weigh(rule.logits(trials.merits, trials.traits)).diagonal() > 0.7).all()


def test_an_interval_weighs_groups_equally_and_has_the_textbook_width():
    assert estimate([[1] * 99, [0]]) == (0.5, 0.5, 0.5)
    mean, low, high = estimate([[0, 1] * 200])
    assert (mean, high - low) == (0.5, pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.1))
