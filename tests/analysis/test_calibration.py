import random
from pathlib import Path

import numpy as np
import pytest
from ppi_py import ppi_mean_pointestimate

from judgebench.analysis.summary import summarise
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.prediction_powered import Labelled, corrected_mean, labels_for_width
from tests.harness import grade, pick, vote, write_jsonl


def label(model, question, score):
    return grade(model, question, score, rater="ann", person=True, random_sample=True)


def lenient_judge(questions, labelled, seed=0, model="m", mean=5):
    """People's true grades, and rows in which the judge gives about two points more."""
    rng = random.Random(seed)
    truth = [mean + rng.randint(-3, 2) for _ in range(questions)]
    rows = [grade(model, n, min(10, score + rng.randint(1, 3))) for n, score in enumerate(truth)]
    return truth, rows, [label(model, n, truth[n]) for n in rng.sample(range(questions), labelled)]


@pytest.mark.parametrize("seed", range(3))
def test_the_point_estimate_is_ppi_pythons(seed):
    truth, judged, labels = lenient_judge(400, 60, seed)
    known = [int(row.question_id) for row in labels]
    scores = np.array([row.score for row in judged], dtype=float)
    theirs = ppi_mean_pointestimate(np.array(truth, dtype=float)[known], scores[known], np.delete(scores, known))
    people = np.where(np.isin(range(400), known), truth, np.nan)
    ours = corrected_mean(Labelled(np.arange(400), scores, people), (1, 10))
    assert ours.value == pytest.approx(float(np.ravel(theirs)[0]))
    assert pick(summarise((), judged + labels), "calibrated_score")["value"] == pytest.approx(ours.value, abs=0.03)


def test_with_every_item_labelled_it_is_peoples_figure():
    rows = [row for model in "ab" for part in lenient_judge(40, 40, ord(model), model)[1:] for row in part]
    estimates = summarise((), rows)
    for name, by in (("score", {}), ("difference", {"opponent": "b"})):
        corrected, people = (
            pick(estimates, f"calibrated_{name}", model="a", **by),
            pick(estimates, name, model="a", rater="human", **by),
        )
        assert [corrected[key] for key in ("value", "low", "high")] == [people[key] for key in ("value", "low", "high")]


def test_under_30_labelled_questions_there_is_no_interval_and_a_note(caplog):
    _, judged, labels = lenient_judge(100, 29)
    assert pick(summarise((), judged + labels), "calibrated_score")["low"] is None
    assert "m has 29" in caplog.text


def test_labels_not_known_to_be_random_correct_nothing(caplog):
    estimates = summarise((), [vote("a", "b", 1, "tie"), vote("a", "b", 1, "tie", rater="ann", person=True)])
    assert not [estimate for estimate in estimates if estimate.name.startswith("calibrated")]
    assert "votes_are_random=true" in caplog.text


def test_a_judge_that_favours_one_model_does_not_fool_the_corrected_difference():
    _, judged_a, labels_a = lenient_judge(300, 80, 1, "a")
    truth_b, _, labels_b = lenient_judge(300, 80, 2, "b")
    estimates = summarise((), judged_a + labels_a + [grade("b", n, s) for n, s in enumerate(truth_b)] + labels_b)
    corrected = pick(estimates, "calibrated_difference", model="a", opponent="b")
    assert (
        corrected["low"]
        < 0
        < corrected["high"]
        < pick(estimates, "difference", model="a", opponent="b", rater="judge")["low"]
    )


def test_a_judge_that_matched_every_label_is_not_taken_as_perfect():
    judge = np.arange(100_000) % 2.0
    interval = corrected_mean(
        Labelled(np.arange(100_000), judge, np.where(np.arange(100_000) < 30, judge, np.nan)), RATE_SCALE
    )
    assert interval.high - interval.low > 0.1


def test_intervals_cover_when_a_questions_turns_move_together():
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        people = np.repeat(rng.random(150) < 0.6, 4).astype(float)
        judge = np.where(np.repeat(rng.random(150), 4) < 0.25, 1, people)
        interval = corrected_mean(
            Labelled(np.repeat(range(150), 4), judge, np.where(rng.random(600) < 0.15, people, np.nan)), RATE_SCALE
        )
        held.append(interval.low <= 0.6 <= interval.high)
    assert 0.92 <= np.mean(held) <= 0.98


def test_halving_a_width_takes_four_times_the_labels_unless_the_questions_run_out():
    assert labels_for_width(0.1, 0.2, 0.0, 100, 10**9) == pytest.approx(400, abs=1)
    assert labels_for_width(0.1, 0.2, 0.12, 100, 300) is None
    assert labels_for_width(0.3, 0.2, 0.12, 100, 300) == 100


def test_the_report_shows_the_three_figures_side_by_side(judgebench):
    _, judged, labels = lenient_judge(2000, 50)
    for name, rows in (("judge", judged), ("people", labels)):
        write_jsonl(
            f"{name}.jsonl", [{"question_id": row.question_id, "model": "m", "score": row.score} for row in rows]
        )
    run = judgebench(
        "task=analyze", "judgments=judge.jsonl", "votes=people.jsonl", "votes_are_random=true", "wanted_width=0.3"
    )
    assert (
        run.estimate("calibrated_score")["low"]
        < 4.5
        < run.estimate("calibrated_score")["high"]
        < run.estimate("score", rater="judge")["low"]
    )
    assert run.summary["findings"][0].startswith("Corrected by 50")
    assert all(
        words in Path(run.folder / "report.html").read_text()
        for words in ("judge alone", "people alone", "interval 0.30 wide")
    )
    more = int(run.out.partition("more labels")[2].splitlines()[2].split()[-1])
    reached = pick(summarise((), judged + lenient_judge(2000, 50 + more)[2]), "calibrated_score")
    assert reached["high"] - reached["low"] == pytest.approx(0.3, rel=0.3)
