"""A report's title claims no more than its run showed."""

import re
from pathlib import Path

import pytest

from tests.harness import prompt_of, served, write_jsonl

CHECKED = ("judge=rubric", "judge.rubric=check.yaml")


@pytest.fixture(autouse=True)
def check(judgebench):
    Path("check.yaml").write_text("criteria: [{name: good, check: contains, value: good}]")


def title(run):
    return re.search("<h1.*?>(.*?)</h1>", (run.folder / "report.html").read_text())[1]


def answers(model, texts):
    return [{"id": n, "question": f"Q{n}", "model": model, "answer": text} for n, text in enumerate(texts)]


CRASHY = answers("crashy", ["$ERROR$"] * 18 + ["good"] * 82)
STEADY = answers("steady", ["good"] * 88 + ["bad"] * 12)


def test_a_lead_that_errors_could_reverse_says_so(judgebench):
    run = judgebench(f"answers={write_jsonl('a.jsonl', CRASHY + STEADY)}", *CHECKED)
    assert title(run) == "crashy beats steady, but errors could change that."
    sweep = judgebench("-m", f"answers={write_jsonl('c.jsonl', CRASHY)},{write_jsonl('s.jsonl', STEADY)}", *CHECKED)
    assert title(sweep) == "c.jsonl wins the sweep, but errors could change that."
    assert "18 missing judgments could change this" in sweep.out


def test_a_run_that_failed_says_so(judgebench, serve):
    judge = served("judge_model", serve(lambda body: "[[9]]"))
    run = judgebench(f"answers={write_jsonl('a.jsonl', CRASHY)}", "max_failure_rate=0.1", *judge)
    assert run.code == 3 and title(run).endswith("but the run is incomplete.")


def test_too_few_questions_make_no_tie(judgebench):
    scores = {"great": 10, "mid": 5, "awful": 1}
    rows = [{"judge": "j", "question_id": n, "model": m, "score": scores[m]} for n in range(4) for m in scores]
    run = judgebench("task=analyze", f"judgments={write_jsonl('j.jsonl', rows)}")
    assert title(run) == "There are too few questions to rank 3 models." and "Tied" not in run.out


def test_tries_are_not_called_cases(judgebench):
    rows = [row | {"sample": n} for n, text in enumerate(("good", "good", "bad")) for row in answers("m", [text] * 10)]
    keys = f"answers={write_jsonl('a.jsonl', rows)}", *CHECKED
    assert title(judgebench(*keys)) == "m passes 20 of its 30 tries."
    assert "20 of 30 tries passed" in judgebench(*keys, "gate.min_case_pass_rate=1").out


def test_peoples_own_labels_on_a_check_are_counted(judgebench):
    seen = judgebench(f"answers={write_jsonl('a.jsonl', answers('m', ['good'] * 40))}", *CHECKED).folder
    rows = [{"question_id": n, "model": "m", "criterion": "good", "mark": n % 2, "rater": "r"} for n in range(35)]
    run = judgebench(
        "task=analyze", f"judgments={seen}", f"votes={write_jsonl('v.jsonl', rows)}", "votes_are_random=true"
    )
    assert run.estimate("calibrated_pass_rate")["n"] == 35


def test_a_sweep_with_a_failed_job_claims_only_the_jobs_that_finished(judgebench, serve):
    judge = served("judge_model", serve(lambda body: "[[2]]" if "awful" in prompt_of(body) else "[[9]]"))
    jobs = {"s": STEADY, "p": answers("poor", ["awful"] * 100), "c": CRASHY}
    files = ",".join(str(write_jsonl(f"{name}.jsonl", rows)) for name, rows in jobs.items())
    sweep = judgebench("-m", f"answers={files}", "max_failure_rate=0.1", *judge)
    assert title(sweep) == "s.jsonl is the best of the jobs that finished, but 1 job failed."
    assert "over the jobs that finished" in sweep.out and "whole sweep" not in sweep.out
