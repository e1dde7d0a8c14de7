"""People's labels correct the share of cases that pass, and a gate goes by that."""

import json
from pathlib import Path

import pytest

from tests.harness import prompt_of, served, write_jsonl


@pytest.fixture
def gated(judgebench, serve):
    """Gates a bot whose every third answer is wrong, with a judge that sees only one in four of those."""

    def mark(body):
        passed = "fail" if "plainly wrong" in prompt_of(body) else "pass"
        return json.dumps({"1": {"reason": "Read.", "mark": passed}, "2": {"reason": "Read.", "mark": "pass"}})

    def text(n):
        return "It is right." if n % 3 else "It is wrong." if n % 4 else "It is plainly wrong."

    Path("r.yaml").write_text(
        "criteria:\n  - {name: right, description: True.}\n  - {name: kind, description: Kind.}\n".replace(
            "True.", "It is so."
        )
    )
    write_jsonl("a.jsonl", [{"id": n, "model": "bot", "question": f"Q{n}?", "answer": text(n)} for n in range(120)])
    judge = served("judge_model", serve(mark))

    def run(labelled, *more, criteria=("right", "kind")):
        rows = [
            {"question_id": n, "model": "bot", "criterion": name, "passed": name == "kind" or n % 3 > 0}
            for n in range(labelled)
            for name in criteria
        ]
        votes = f"votes={write_jsonl('v.jsonl', rows)}", "votes_are_random=true"
        return judgebench("answers=a.jsonl", "judge=rubric", "judge.rubric=r.yaml", *judge, *votes, *more)

    return run


def test_the_headline_and_the_gate_go_by_the_corrected_share_of_cases(gated):
    run = gated(60, "gate.min_case_pass_rate=0.9")
    headline = run.summary["headline"]
    assert (run.code, headline["name"]) == (1, "calibrated_case_pass_rate")
    assert headline["value"] == pytest.approx(2 / 3) and run.estimate("case_pass_rate")["value"] == 110 / 120
    assert "the share of cases that pass is 66.7%" in run.out
    assert "the share of individual marks that pass is" in run.out


def test_with_too_few_labels_for_an_interval_the_judges_figure_stands(gated):
    run = gated(12, "gate.min_case_pass_rate=0.8")
    assert (run.code, run.summary["headline"]["name"]) == (0, "case_pass_rate")
    # Eight of twelve reach 86% at most.
    assert gated(12, "gate.min_case_pass_rate=0.9").code == 3


def test_a_persons_fail_counts_against_a_must_pass_criterion_and_a_critical_case(gated):
    assert [gated(4, f"gate.critical=id={case}").code for case in (1, 3)] == [0, 1]
    Path("r.yaml").write_text(Path("r.yaml").read_text().replace("It is so.", "It is so., must_pass: true"))
    assert "cases: 0, 12, 24, 36, 48, 60, 72, 84, 96, 108, 3." in gated(4, "gate.min_case_pass_rate=0").out


def test_labels_on_part_of_each_case_let_no_gate_pass_on_the_judge_alone(gated):
    run = gated(60, "gate.min_case_pass_rate=0.9", criteria=["right"])
    assert run.code == 3 and "labelled only in part" in run.err


def test_a_judge_that_misses_peoples_few_fails_is_warned_of_with_both_error_rates(gated):
    run = gated(12)
    missed = run.estimate("false_pass_rate")
    assert (missed["n"], missed["low"], missed["high"]) == pytest.approx((4, 0.3006, 0.9544), abs=1e-4)
    assert "caught only 1 of the 4" in run.summary["cautions"][0] and "marks that people passed" in run.out
