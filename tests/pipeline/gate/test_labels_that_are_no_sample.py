"""Labels that are no random sample correct nothing, but a gate does not pass against them."""

import json
from pathlib import Path

import pytest

from tests.harness import served, write_jsonl

ANSWERS = [{"id": n, "question": f"Q{n}", "model": "bot", "answer": "Fine."} for n in range(20)]


@pytest.mark.parametrize(("labelled", "code"), [(6, 0), (7, 3)])
def test_peoples_grades_stand_in_for_the_judges(judgebench, serve, labelled, code):
    labels = [{"question_id": n, "model": "bot", "score": 3} for n in range(labelled)]
    files = f"answers={write_jsonl('a.jsonl', ANSWERS)}", f"votes={write_jsonl('v.jsonl', labels)}"
    run = judgebench(*files, "gate.min_score=7", *served("judge_model", serve(lambda body: "[[9]]")))
    assert run.code == code and ("it is 6.9" in run.out) == bool(code)


@pytest.mark.parametrize(("labelled", "code"), [(2, 0), (3, 3)])
def test_a_case_that_a_person_failed_does_not_count_towards_the_floor(judgebench, serve, labelled, code):
    Path("r.txt").write_text("good: It is good.\n")
    judge = serve(lambda body: json.dumps({"1": {"reason": "So.", "mark": "pass"}}))
    labels = [{"question_id": n, "model": "bot", "criterion": "good", "mark": "fail"} for n in range(labelled)]
    files = f"answers={write_jsonl('a.jsonl', ANSWERS)}", f"votes={write_jsonl('v.jsonl', labels)}"
    keys = "judge=rubric", "judge.rubric=r.txt", "gate.min_case_pass_rate=0.9"
    run = judgebench(*files, *keys, *served("judge_model", judge))
    assert run.code == code and ("it is 85" in run.out) == bool(code)
