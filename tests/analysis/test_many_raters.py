import random
from dataclasses import asdict

import pytest

from judgebench.analysis import comparisons
from judgebench.analysis.labels import pairs_among, vote_labels
from judgebench.analysis.summary import summarise
from judgebench.analysis.votes import to_votes
from tests.harness import grade, pick, vote


def test_the_short_way_between_judges_gives_the_long_ways_figures(monkeypatch, caplog):
    rng = random.Random(1)
    rows = [
        grade(model, question, rng.choice([None, 3, 4, 4.5, 8, 8]), rater=judge)
        for judge in "xyz"
        for model in "ab"
        for question in range(20)
        if rng.random() < 0.9
    ]
    long = {(e.name, frozenset(e.by.items())): asdict(e) for e in summarise((), rows)}
    monkeypatch.setattr(comparisons, "_MOST_JUDGES_IN_DETAIL", 2)
    short = [e for e in summarise((), rows) if "other_mode" in e.by]
    overall = {(name, by) for name, by in long if name in ("agreement", "kappa", "alpha")}
    overall = {key for key in overall if "turn" not in dict(key[1])}
    assert {(e.name, frozenset(e.by.items())) for e in short} == overall
    assert len(short) > 20 and "only their overall agreement" in caplog.text
    for estimate in short:
        for key, value in long[estimate.name, frozenset(estimate.by.items())].items():
            assert getattr(estimate, key) == pytest.approx(value)


def test_people_are_counted_and_not_paired_one_by_one():
    votes = [vote("a", "b", 1, "model" if n < 300 else "tie", rater=f"p{n}", person=True) for n in range(400)]
    assert len(pairs_among(vote_labels(to_votes(votes)))) == 3
    agreement = pick(summarise((), votes), "agreement", ties="included")
    assert (agreement["n"], agreement["value"]) == (400 * 399 / 2, pytest.approx((300 * 299 + 100 * 99) / (400 * 399)))
