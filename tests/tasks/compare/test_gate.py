"""The comparison's rule, and the gates' verdicts, through the command line."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

from judgebench.records import Estimate
from judgebench.tasks.compare.changes import Change, jointly
from scripts.benchmarks.intervals import gate_state
from tests.harness import prompt_of, served, write_jsonl

RUBRIC = "criteria:\n  - {name: kind, check: contains, value: please}\n"


@pytest.fixture
def release(judgebench):
    """Marks a log in which each case passes (1), fails (0) or has no answer (None)."""
    Path("r.yaml").write_text(RUBRIC)

    def run(outcomes, *more, ids=None):
        cases = list(zip(ids or range(len(outcomes)), outcomes, strict=True))
        write_jsonl("q.jsonl", [{"id": n, "question": f"Q{n}?"} for n, _ in cases])
        rows = [{"id": n, "model": "bot", "answer": "please" if ok else "no"} for n, ok in cases if ok is not None]
        write_jsonl("a.jsonl", rows)
        given = "questions=q.jsonl", "answers=a.jsonl", "max_failure_rate=1"
        return judgebench(*given, "judge=rubric", "judge.rubric=r.yaml", *more)

    return run


@pytest.fixture
def compare(judgebench, release):
    def run(before, after, *more, ids=None):
        old, new = release(before, ids=ids).folder, release(after, ids=ids).folder
        return judgebench("task=compare", f"compare.before={old}", f"compare.after={new}", *more)

    return run


@pytest.mark.parametrize("seed", range(3))
def test_three_broken_cases_of_ten_are_undecided_whatever_their_ids(compare, seed):
    ids = random.Random(seed).sample(range(1000), 10)
    run = compare([1] * 10, [0] * 3 + [1] * 7, f"seed={seed}", ids=ids)
    assert (run.code, run.summary["run"]["gate"], run.summary["headline"]["p_value"]) == (3, "undecided", 0.25)
    after = run.estimate("case_pass_rate", variant="after")
    assert (after["low"], after["high"]) == pytest.approx((0.3968, 0.8922), abs=1e-4)
    assert run.summary["run"]["status"] == "finished" and run.out.count("The gate is") == 1
    assert all(remedy in run.out for remedy in ("cases in all", "generation.samples", "compare.margin=0.34"))


@pytest.mark.parametrize(
    ("before", "after", "margin", "code"),
    [
        ([1] * 5, [0] * 5, 0, 3),
        ([1] * 6, [0] * 6, 0, 1),
        ([1] * 10, [0] + [1] * 9, 0.1, 0),
        ([1] * 50, [0] * 7 + [1] * 43, 0.1, 1),
        ([1, 0] * 5, [0, 1] * 5, 0, 0),
        ([1] * 50, [None] * 9 + [1] * 41, 0, 1),
        ([None] * 9 + [1] * 41, [None] * 9 + [1] * 41, 0, 0),
        # An outage in the earlier run excuses no broken case.
        ([None] * 9 + [1] * 41, [1] * 41 + [0] * 9, 0, 3),
    ],
)
def test_no_fall_beyond_the_margin_passes(compare, before, after, margin, code):
    assert compare(before, after, f"compare.margin={margin}").code == code


def test_a_broken_must_pass_criterion_fails_a_floor_and_a_comparison_with_a_margin(release, compare):
    Path("r.yaml").write_text(RUBRIC.replace("please}", "please, must_pass: true}"))
    run = release([0] + [1] * 29, "gate.min_case_pass_rate=0.9")
    assert run.code == 1 and run.summary["findings"][0].startswith("The gate failed. bot breaks a must-pass")
    assert "The gate passed" not in run.out
    assert compare([1] * 30, [0] + [1] * 29, "compare.margin=0.2").code == 1


def test_a_run_counts_the_cases_with_no_answer_in_its_first_sentence(release):
    assert release([None] * 8 + [1] * 32).summary["findings"][0].startswith("bot passes 32 of 40")


@pytest.mark.parametrize(("cases", "most"), [(30, 0.25), (80, 0.08)])
def test_a_noisy_bot_seldom_passes_with_a_fall_of_ten_points_and_seldom_fails_with_none(cases, most):
    rng = np.random.default_rng(0)
    assert np.mean([gate_state(rng, cases, 0.1, 0) == "passed" for _ in range(500)]) < most
    assert np.mean([gate_state(rng, cases, 0, 0) == "failed" for _ in range(500)]) < 0.03


@pytest.mark.parametrize(("models", "state"), [(1, "failed"), (7, "undecided")])
def test_a_borderline_fall_among_several_models_is_undecided(models, state):
    def change(value, p_value):
        ends = {"low": value - 0.27, "high": value + 0.27}
        overall = Estimate(name="difference", by={}, value=value, n=80, questions=80, p_value=p_value, **ends)
        return Change(overall=overall, levels=(overall, overall), at_worst=value, lost=(0, 0), unanswered=(0, 0))

    first, *_ = jointly([change(-0.3, 0.028), *[change(0.05, 0.7)] * (models - 1)])
    assert first.state(margin=0, max_failure_rate=0.2) == state


@pytest.fixture
def judge(serve):
    """Gives an answer the grade that it says it is worth, and no verdict on "?"."""
    return served("judge_model", serve(lambda body: "[[{}]]".format(*re.findall("Worth (.)", prompt_of(body)))))


@pytest.fixture
def graded(judgebench, judge):
    """Grades a log, in which None is no answer."""

    def run(grades, *more, labels=()):
        write_jsonl("q.jsonl", [{"id": n, "question": f"Q{n}?"} for n in range(len(grades))])
        write_jsonl("a.jsonl", [{"id": n, "model": "bot", "answer": f"Worth {g}"} for n, g in enumerate(grades) if g])
        if labels:
            write_jsonl("v.jsonl", [{"question_id": n, "model": "bot", "score": s} for n, s in enumerate(labels)])
            more += "votes=v.jsonl", "votes_are_random=true"
        return judgebench("questions=q.jsonl", "answers=a.jsonl", *judge, *more)

    return run


@pytest.mark.parametrize(("later", "code"), [(None, 3), (1, 3), (9, 0)])
def test_a_judges_failures_in_the_earlier_run_hide_no_fall(judgebench, graded, later, code):
    old, new = graded(["?"] * 5 + [9] * 35).folder, graded([later] * 5 + [9] * 35).folder
    assert judgebench("task=compare", f"compare.before={old}", f"compare.after={new}").code == code


@pytest.mark.parametrize(
    ("before", "after", "code"), [([], [2] * 40, 3), ([], [2] * 29, 3), ([], [9] * 29, 0), ([7] * 20, [7] * 29, 0)]
)
def test_labels_on_the_later_run_count_in_a_comparison(judgebench, graded, before, after, code):
    old, new = graded([9] * 60, labels=before).folder, graded([9] * 60, labels=after).folder
    assert judgebench("task=compare", f"compare.before={old}", f"compare.after={new}").code == code


def test_a_floor_does_not_pass_above_all_that_a_few_labels_allow(graded):
    assert [graded([9] * 60, f"gate.min_score={floor}", labels=[7] * 29).code for floor in (7, 8)] == [0, 3]


def test_in_pairs_only_the_model_that_lost_answers_is_gated(judgebench, serve):
    judge = served("judge_model", serve(lambda body: "[[C]]"))
    write_jsonl("q.jsonl", [{"id": n, "question": f"Q{n}?"} for n in range(40)])

    def run(answered):
        counts = {"bot": answered, "other": 40}
        write_jsonl("a.jsonl", [{"id": n, "model": m, "answer": f"{m} {n}"} for m in counts for n in range(counts[m])])
        return judgebench("questions=q.jsonl", "answers=a.jsonl", "judge=pairwise", *judge).folder

    result = judgebench("task=compare", f"compare.before={run(40)}", f"compare.after={run(34)}")
    assert result.code == 1 and result.summary["headline"]["p_value"] == pytest.approx(2 / 2**6)


def tries(*grades):
    rows = [
        {"id": n, "question": f"Q{n}?", "model": "bot", "sample": sample, "answer": f"Worth {grade(n)}"}
        for n in range(40)
        for sample, grade in enumerate(grades)
    ]
    return f"answers={write_jsonl('tries.jsonl', rows)}"


def test_a_try_that_the_judge_failed_on_could_hide_a_fall_though_the_others_were_judged(judgebench, judge):
    old = judgebench(tries(*[lambda n: 9] * 3), *judge).folder
    new = judgebench(tries(lambda n: 9, lambda n: 9, lambda n: "?" if n < 12 else 9), *judge).folder
    run = judgebench("task=compare", f"compare.before={old}", f"compare.after={new}")
    assert run.code == 3 and run.summary["headline"]["bounds"] == pytest.approx([-0.8, 0.1])
    assert "0 before and 12 after" in run.out


def test_labels_on_first_tries_do_not_speak_for_the_later_ones(judgebench, judge):
    write_jsonl("v.jsonl", [{"question_id": n, "model": "bot", "score": 8} for n in range(40)])
    keys = "votes=v.jsonl", "votes_are_random=true", "gate.min_score=7.5"
    run = judgebench(tries(lambda n: 8, lambda n: 2, lambda n: 2), *judge, *keys)
    assert (run.code, run.summary["headline"]["name"], run.estimate("calibrated_score")["value"]) == (1, "score", 4)


def test_a_fall_in_the_weighted_rate_that_only_people_see_does_not_pass(judgebench, serve):
    passes = '{"1": {"reason": "Read.", "mark": "pass"}, "2": {"reason": "Read.", "mark": "pass"}}'
    judge = served("judge_model", serve(lambda body: passes))
    Path("r.yaml").write_text("criteria: [{name: light, description: A.}, {name: heavy, description: B., weight: 3}]")
    write_jsonl("a.jsonl", [{"id": n, "model": "bot", "question": f"Q{n}?", "answer": "So."} for n in range(60)])

    def run(broken):
        marks = [(n, name) for n in range(60) for name in ("light", "heavy")]
        rows = [{"question_id": n, "model": "bot", "criterion": c, "passed": c != broken or n < 30} for n, c in marks]
        votes = f"votes={write_jsonl('v.jsonl', rows)}", "votes_are_random=true"
        return judgebench("answers=a.jsonl", "judge=rubric", "judge.rubric=r.yaml", *judge, *votes).folder

    assert judgebench("task=compare", f"compare.before={run('light')}", f"compare.after={run('heavy')}").code == 3
