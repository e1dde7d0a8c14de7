import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgebench.analysis.summary import summarise
from tests.harness import grade, pick, vote

RENAMED = {"a": "z", "b": "m", "c": "d"}


def league(seed):
    rng = random.Random(seed)
    rows = [
        vote(*pair, question, rng.choice(["model", "model", "opponent", "tie", None]), rater=rater, person=rater != "j")
        for question in range(rng.randint(2, 8))
        for pair in ("ab", "bc", "ca")
        for rater in ("j", "ann", "bob")
        if rng.random() < 0.8
    ]
    return rows + [grade(model, question, rng.randint(1, 4), rater="g") for model in "abc" for question in range(6)]


def figures(rows, names=None, field=lambda estimate: estimate.value):
    found = {}
    for estimate in summarise((), rows):
        by = {key: (names or {}).get(value, value) for key, value in estimate.by.items()}
        if estimate.name in ("agreement", "win_rate_gap") and "model" in by:
            by["model"], by["opponent"] = sorted((by["model"], by["opponent"]))
        # Which of two equal models counts as ahead is arbitrary.
        if estimate.name != "rating_gap":
            key = (estimate.name, frozenset(by.items()))
            assert key not in found
            assert math.isfinite(estimate.value)
            found[key] = field(estimate)
    return found


@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 1000))
@pytest.mark.slow
def test_swapping_shuffling_and_renaming_change_no_value(seed):
    rows, rng = league(seed), random.Random(seed)
    swapped = [
        replace(row, verdict=row.verdict.swapped() if row.winner else row.verdict).on(
            model=row.opponent, opponent=row.model
        )
        if row.opponent and rng.random() < 0.5
        else row
        for row in rng.sample(rows, len(rows))
    ]
    renamed = [row.on(model=RENAMED[row.model], opponent=RENAMED.get(row.opponent)) for row in rows]
    assert figures(swapped) == pytest.approx(figures(rows), abs=1e-4)
    assert figures(renamed) == pytest.approx(figures(rows, RENAMED), abs=1e-4)
    assert figures(swapped, field=lambda e: e.low) == pytest.approx(figures(rows, field=lambda e: e.low), abs=1e-2)


def test_a_model_that_never_loses_has_a_finite_rating_and_a_note(caplog):
    rows = [
        vote(*pair, n, "model" if pair != "bc" or n % 2 else "opponent")
        for n in range(10)
        for pair in ("ab", "ac", "bc")
    ]
    estimates = summarise((), rows)
    assert 1000 < pick(estimates, "rating", model="a")["value"] < 2000
    assert pick(estimates, "rank", model="a")["value"] == 1
    assert "never loses" in caplog.text


def test_models_that_never_met_get_a_message_and_no_ratings(caplog):
    estimates = summarise((), [vote(*pair, n, "tie") for n in range(6) for pair in ("ab", "cd")])
    assert "rating" not in {estimate.name for estimate in estimates}
    assert pick(estimates, "average_win_rate", model="c")["value"] == 0.5
    assert "never met: a, b; c, d" in caplog.text


def test_the_average_win_rate_weighs_opponents_equally():
    estimates = summarise((), [vote("a", "b", n, "model") for n in range(9)] + [vote("a", "c", 0, "opponent")])
    assert [pick(estimates, name, model="a")["value"] for name in ("win_rate", "average_win_rate")] == [0.9, 0.5]


def test_votes_on_another_version_of_a_model_are_named_and_not_joined(caplog):
    estimates = summarise((), [vote("a", "v1.3", 1, "model"), vote("a", "v1.2", 1, "model", rater="ann", person=True)])
    assert "agreement" not in {estimate.name for estimate in estimates}
    assert "1 of people's 1 label is" in caplog.text
    assert "v1.2" in caplog.text
    assert "v1.3" in caplog.text


def test_the_majority_counts_once_and_anonymous_people_do_not_agree_among_themselves():
    people = [vote("a", "b", 1, winner, rater="human", person=True) for winner in ("model", "model", "opponent")]
    estimates = summarise((), [vote("a", "b", 1, "model"), *people])
    assert pick(estimates, "agreement", ties="included")["value"] == 2 / 3
    assert pick(estimates, "agreement", ties="included", variant="majority")["value"] == 1
