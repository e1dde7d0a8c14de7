"""Our statistics equal those of independent libraries."""

import random

import evalica
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from judgebench.analysis.style import answer_styles, style_features
from judgebench.analysis.summary import summarise
from judgebench.analysis.votes import to_votes
from judgebench.records import Answer
from tests.harness import grade, pick, vote

WINNERS = ["model", "opponent", "tie"]
MIRROR = [1, 0, 2]


def noisy(rng, truth, choices):
    return truth if rng.random() < 0.6 else rng.choice(choices)


def test_ratings_equal_evalicas():
    rng = random.Random(0)
    votes = [vote(*sorted(rng.sample("abcde", 2)), n, rng.choices(WINNERS, [5, 2, 2])[0]) for n in range(400)]
    outcomes = dict(zip(WINNERS, (evalica.Winner.X, evalica.Winner.Y, evalica.Winner.Draw), strict=True))
    columns = [v.model for v in votes], [v.opponent for v in votes], [outcomes[v.winner] for v in votes]
    theirs = 400 * np.log10(evalica.bradley_terry(*columns, tolerance=1e-12, limit=10_000).scores)
    estimates = summarise((), votes)
    for model, rating in (theirs - theirs.mean() + 1000).items():
        assert pick(estimates, "rating", model=model)["value"] == pytest.approx(rating, abs=1e-3)


def test_kappa_and_alpha_on_votes_equal_the_libraries_with_each_vote_counted_both_ways():
    rng = random.Random(1)
    truth = [rng.choices(range(3), [6, 2, 2])[0] for _ in range(60)]
    labels = {name: [noisy(rng, label, range(3)) for label in truth] for name in ("judge", "ann", "bob", "cy")}
    labels["cy"][:20] = [None] * 20
    rows = {
        name: [
            vote("a", "b", n, WINNERS[x], rater=name, person=name != "judge")
            for n, x in enumerate(own)
            if x is not None
        ]
        for name, own in labels.items()
    }
    both = {name: own + [None if x is None else MIRROR[x] for x in own] for name, own in labels.items()}

    estimates = summarise((), rows["judge"] + rows["ann"])
    assert pick(estimates, "kappa", ties="included")["value"] == pytest.approx(
        cohen_kappa_score(both["judge"], both["ann"])
    )
    alpha = evalica.alpha(pd.DataFrame([both["judge"], both["ann"]])).alpha
    assert pick(estimates, "alpha", ties="included")["value"] == pytest.approx(alpha)

    among = pick(summarise((), rows["ann"] + rows["bob"] + rows["cy"]), "alpha", ties="included")
    assert among["value"] == pytest.approx(evalica.alpha(pd.DataFrame([both["ann"], both["bob"], both["cy"]])).alpha)


def test_statistics_on_grades_equal_the_libraries():
    rng = random.Random(2)
    people = [rng.randint(1, 10) for _ in range(60)]
    judge = [noisy(rng, score, range(1, 11)) for score in people]
    rows = [grade("m", n, s) for n, s in enumerate(judge)]
    estimates = summarise((), rows + [grade("m", n, s, rater="ann", person=True) for n, s in enumerate(people)])
    expected = {
        "kappa": cohen_kappa_score(judge, people, labels=range(1, 11), weights="quadratic"),
        "alpha": evalica.alpha(pd.DataFrame([judge, people]), "interval").alpha,
        "spearman": stats.spearmanr(judge, people).statistic,
        "kendall": stats.kendalltau(judge, people).statistic,
    }
    assert {name: pick(estimates, name, of="grade")["value"] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("word", ["word ", "言葉"])
def test_controlling_for_length_removes_a_lead_that_only_length_explains(word):
    rng = random.Random(3)
    answers, votes = [], []
    for n in range(1000):
        lengths = {"a": rng.randint(20, 100), "b": rng.randint(10, 60)}
        answers += [Answer(model=m, question_id=str(n), question="?", text=word * k) for m, k in lengths.items()]
        edge = 4 * (lengths["a"] - lengths["b"]) / (lengths["a"] + lengths["b"])
        votes.append(vote("a", "b", n, "model" if rng.random() < 1 / (1 + np.exp(-edge)) else "opponent"))
    estimates = summarise(answers, votes)
    controlled = pick(estimates, "win_rate", model="a", variant="length_controlled")
    assert pick(estimates, "win_rate", model="a")["low"] > 0.6
    assert controlled["low"] < 0.5 < controlled["high"]

    features = style_features(to_votes(votes), answer_styles(answers))
    theirs = LogisticRegression(tol=1e-10).fit(features, [v.winner == "model" for v in votes])
    assert controlled["value"] == pytest.approx(1 / (1 + np.exp(-theirs.intercept_[0])), abs=1e-5)
