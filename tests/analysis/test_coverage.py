"""Seeded simulations: 95% intervals hold the truth about 95% of the time, when a question's turns move together."""

import numpy as np
import pytest
from scipy.special import expit

from judgebench.analysis.agreement import beyond_chance
from judgebench.analysis.estimator import Estimator, Observation
from judgebench.analysis.figures import SCORE, WIN_RATE
from judgebench.analysis.labels import WITHOUT_TIES, Item, LabelPair
from judgebench.analysis.ratings import rating_estimates
from judgebench.analysis.votes import to_votes
from tests.harness import pick, vote


def coverage(simulate, truth, runs=500):
    rng = np.random.default_rng(0)
    return np.mean([low <= truth <= high for low, high in (simulate(rng) for _ in range(runs))])


def observations(table):
    return [Observation(str(question), float(value)) for question, row in enumerate(table) for value in row]


def ends(estimates):
    estimate = next(estimates)
    return estimate.low, estimate.high


def outcomes(rng, rate, questions, turns):
    """Each question has its own chance of success, with mean `rate`."""
    return rng.random((questions, turns)) < rng.beta(2 * rate, 2 * (1 - rate), (questions, 1))


@pytest.mark.parametrize("mean", [5.5, 8.5])
def test_scores(mean):
    def simulate(rng):
        grades = 1 + outcomes(rng, (mean - 1) / 9, 80, 18).reshape(80, 2, 9).sum(axis=2)
        return ends(Estimator().means(SCORE, {}, observations(grades), scale=(1, 10)))

    assert 0.92 <= coverage(simulate, mean) <= 0.98


@pytest.mark.parametrize(
    ("rate", "questions", "turns", "most"),
    [(0.5, 80, 2, 0.98), (0.8, 80, 2, 0.98), (0.95, 80, 1, 1), (0.95, 80, 2, 1), (0.95, 10, 1, 1)],
)
def test_rates(rate, questions, turns, most):
    held = coverage(
        lambda rng: ends(Estimator().means(WIN_RATE, {}, observations(outcomes(rng, rate, questions, turns)))), rate
    )
    assert (0.92 if rate < 0.95 else 0.9) <= held <= most


def test_differences():
    def simulate(rng):
        differences = rng.normal(0.5, 1.5, (80, 1)) + rng.normal(0, 1, (80, 2))
        return ends(Estimator().differences({}, observations(differences), widest=9))

    assert 0.92 <= coverage(simulate, 0.5) <= 0.98


def test_kappa():
    def simulate(rng):
        pairs = [
            LabelPair(Item(o.question, 1, "a", "b"), 1, o.value, None) for o in observations(outcomes(rng, 0.8, 80, 2))
        ]
        return ends(beyond_chance(pairs, WITHOUT_TIES, {"rater": "j", "other": "human"}, 0))

    assert 0.92 <= coverage(simulate, 0.6, runs=300) <= 0.98


def test_ratings_and_average_win_rates():
    strengths, held = {"a": 0.6, "b": 0.0, "c": -0.6}, []
    truths = {"rating": 1000 + 0.6 * 400 / np.log(10), "average_win_rate": (expit(0.6) + expit(1.2)) / 2}
    rng = np.random.default_rng(0)
    for _ in range(200):
        # One draw decides all of a question's votes.
        rows = [
            vote(first, second, question, "model" if luck < expit(strengths[first] - strengths[second]) else "opponent")
            for question, luck in enumerate(rng.random(80))
            for first, second in ("ab", "ac", "bc")
        ]
        estimates = list(rating_estimates(to_votes(rows), {"rater": "j"}))
        found = {name: pick(estimates, name, model="a") for name in truths}
        held.append([found[name]["low"] <= truth <= found[name]["high"] for name, truth in truths.items()])
    assert all(0.92 <= share <= 0.98 for share in np.mean(held, axis=0))
