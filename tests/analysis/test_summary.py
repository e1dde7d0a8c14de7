import random
from dataclasses import replace

import pytest

from judgebench.analysis.summary import summarise
from judgebench.messages import Phrases
from judgebench.records import Answer, Estimates, Preference
from judgebench.report.findings import headlines
from judgebench.report.result import RunResult
from tests.harness import grade, pick, vote


def grades(model, count=40, seed=0):
    rng = random.Random(seed)
    return [grade(model, question, rng.randint(1, 10)) for question in range(count)]


def both_orders(question, first, second, **more):
    return [vote("a", "b", question, first, one_order=True, **more), vote("b", "a", question, second, one_order=True)]


def finding(judgments):
    return headlines(RunResult(judgments=judgments, estimates=Estimates(summarise((), judgments))), Phrases("en"))[0]


def test_failures_are_left_out_of_the_mean_and_bound_it():
    score = pick(summarise((), [grade("m", n, s) for n, s in enumerate([8, 8, None, None])]), "score")
    assert (score["value"], score["n"], score["failed"], score["bounds"]) == (8, 2, 2, (4.5, 9.0))


def test_there_is_no_mean_of_nothing():
    estimates = summarise((), [grade("m", 1, None)])
    assert [(e.name, e.value) for e in estimates] == [("failure_rate", 1.0)]


def test_two_questions_give_no_interval_and_no_winner():
    judgments = [grade(model, n, score) for model, score in (("a", 10), ("b", 1)) for n in range(2)]
    assert {estimate.low for estimate in summarise((), judgments)} == {None}
    assert finding(judgments).startswith("Cannot tell a and b apart with 2 question")


@pytest.mark.parametrize("winner", ["model", "tie"])
def test_identical_outcomes_still_have_an_interval_of_some_width(winner):
    judgments = [vote("a", "b", n, winner) for n in range(10)] + [grade("a", n, 7, rater="other") for n in range(10)]
    for estimate in summarise((), judgments):
        if estimate.name == "score_spread":
            assert not estimate.has_interval
        elif estimate.name in ("rating", "rating_gap", "rank") and winner == "model":
            assert (
                estimate.low == estimate.high
                if estimate.name == "rank"
                else [estimate.low, estimate.high].count(None) == 1
            )
        else:
            assert estimate.low < estimate.high
            assert estimate.rough


def test_ten_wins_of_ten_have_wilsons_interval():
    rate = pick(summarise((), [vote("a", "b", n, "model") for n in range(10)]), "win_rate", model="a")
    assert (rate["low"], rate["high"]) == pytest.approx((0.7225, 1.0), abs=1e-4)


def test_a_difference_uses_the_shared_questions_and_says_so(caplog):
    judgments = [grade("a", n, 9 if n < 7 else 1) for n in range(10)] + [grade("b", n, 6) for n in range(7)]
    difference = pick(summarise((), judgments), "difference", model="a", opponent="b")
    assert (difference["value"], difference["questions"]) == (3, 7)
    assert "share 7 questions" in caplog.text


def test_a_copy_of_a_model_has_the_same_interval_and_no_difference():
    estimates = summarise((), grades("a") + grades("copy"))
    first, second = (pick(estimates, "score", model=model) for model in ("a", "copy"))
    assert (first["low"], first["high"]) == (second["low"], second["high"])
    assert pick(estimates, "difference", model="a", opponent="copy")["value"] == 0


def test_doubling_every_row_does_not_narrow_the_interval():
    once = pick(summarise((), grades("a")), "score")
    twice = pick(summarise((), grades("a") + [row.on(turn=2) for row in grades("a")]), "score")
    assert (twice["low"], twice["high"]) == pytest.approx((once["low"], once["high"]))


def test_a_win_needs_both_orders_and_tie_inconsistent_and_failed_stay_apart():
    orders = [("model", "opponent"), ("tie", "tie"), ("model", "model"), ("tie", "opponent"), ("model", None)]
    estimates = summarise((), [row for n, pair in enumerate(orders) for row in both_orders(n, *pair)])
    rate = pick(estimates, "win_rate", model="a")
    assert (rate["value"], rate["n"], rate["failed"]) == (2.5 / 4, 4, 1)
    expected = {"tie_rate": 1 / 4, "inconsistent_rate": 2 / 4, "position_consistency": 2 / 5, "position_first": 1 / 5}
    assert {name: pick(estimates, name)["value"] for name in expected} == expected
    assert pick(estimates, "position_second")["value"] == 1 / 5


def test_averaged_log_odds_see_through_a_liking_for_the_first_answer():
    first, second = both_orders(1, "model", "model")
    rows = [
        replace(first, verdict=Preference("model", (0.9, 0.02, 0.08))),
        replace(second, verdict=Preference("model", (0.7, 0.2, 0.1))),
    ]
    estimates = summarise((), rows)
    assert pick(estimates, "win_rate", model="a")["value"] == 1
    assert pick(estimates, "position_first")["value"] == 1


def test_length_counts_only_what_the_judge_saw():
    texts = {"a": "<think>a very long line of thought</think>3", "b": "It is 3."}
    answers = [Answer(model=model, question_id="1", question="?", text=text) for model, text in texts.items()]
    assert pick(summarise(answers, both_orders(1, "opponent", "model")), "longer_win_rate")["value"] == 1


def test_a_clear_lead_is_declared_and_an_unreliable_judge_is_named():
    assert finding([row for n in range(30) for row in both_orders(n, "model", "opponent")]).startswith("a beats b")
    assert "unreliable" in finding([row for n in range(30) for row in both_orders(n, "model", "model")])


def test_a_model_that_wins_everything_gets_a_controlled_interval_with_an_open_end():
    answers = [
        Answer(model=model, question_id=str(n), question="Q", text="word " * (5 + n * step % 17))
        for n in range(30)
        for model, step in (("a", 3), ("b", 7))
    ]
    estimates = summarise(answers, [vote("a", "b", n, "model") for n in range(30)])
    rate, rating = (pick(estimates, name, model="a", variant="length_controlled") for name in ("win_rate", "rating"))
    assert rate["value"] > 0.95 and rate["low"] < 0.89 and rating["low"] > 1000 and rating["high"] is None


def test_two_judges_with_two_grades_in_common_have_a_rank_correlation():
    rows = [grade("a", n, score + n, rater=rater) for n in range(2) for rater, score in (("kind", 8), ("harsh", 2))]
    assert pick(summarise((), rows), "kendall", of="grade")["value"] == 1
