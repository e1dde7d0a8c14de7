"""A gate does not pass against people's labels, even where they correct no figure."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.harness import served, write_jsonl

ANSWERS = [{"id": n, "question": f"Q{n}", "model": "bot", "answer": "Fine."} for n in range(20)]


def passing_judge(serve):
    Path("r.txt").write_text("good: It is good.\n")
    judge = serve(lambda body: json.dumps({"1": {"reason": "So.", "mark": "pass"}}))
    return "judge=rubric", "judge.rubric=r.txt", *served("judge_model", judge)


def marked_with_labels(judgebench, serve, rows, labels, *keys):
    labels = [{"model": "bot", "criterion": "good"} | label for label in labels]
    files = f"answers={write_jsonl('a.jsonl', rows)}", f"votes={write_jsonl('v.jsonl', labels)}"
    return judgebench(*files, *keys, *passing_judge(serve))


@pytest.mark.parametrize(("labelled", "code"), [(6, 0), (7, 3)])
def test_peoples_grades_stand_in_for_the_judges(judgebench, serve, labelled, code):
    labels = [{"question_id": n, "model": "bot", "score": 3} for n in range(labelled)]
    files = f"answers={write_jsonl('a.jsonl', ANSWERS)}", f"votes={write_jsonl('v.jsonl', labels)}"
    run = judgebench(*files, "gate.min_score=7", *served("judge_model", serve(lambda body: "[[9]]")))
    assert run.code == code and ("it is 6.9" in run.out) == bool(code)


@pytest.mark.parametrize(("labelled", "code"), [(2, 0), (3, 3)])
def test_a_case_that_a_person_failed_does_not_count_towards_the_floor(judgebench, serve, labelled, code):
    labels = [{"question_id": n, "mark": "fail"} for n in range(labelled)]
    run = marked_with_labels(judgebench, serve, ANSWERS, labels, "gate.min_case_pass_rate=0.9")
    assert run.code == code and ("it is 85" in run.out) == bool(code)


@pytest.mark.parametrize(("labelled", "code"), [(4, 0), (5, 3)])
def test_a_try_that_a_person_failed_counts_against_pass_k(judgebench, serve, labelled, code):
    rows = [row | {"sample": n, "answer": f"Fine {n}."} for n in range(3) for row in ANSWERS]
    labels = [{"question_id": n, "mark": "fail"} for n in range(labelled)]
    run = marked_with_labels(judgebench, serve, rows, labels, "gate.min_pass_k=0.8")
    assert run.code == code and ("it is 75" in run.out) == bool(code)


def test_pass_k_cannot_pass_above_the_corrected_share_of_single_tries(judgebench, serve):
    rows = [
        ANSWERS[0] | {"id": n, "question": f"Q{n}", "sample": s, "answer": f"{s}."} for n in range(200) for s in (0, 1)
    ]
    keys = f"answers={write_jsonl('a.jsonl', rows)}", *passing_judge(serve)
    (sheet,) = judgebench(*keys, "label_sheet.items=40", "label_sheet.format=csv").folder.glob("label*.csv")
    items = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines(keepends=True)))
    with Path("filled.csv").open("w", newline="") as filled:
        writer = csv.DictWriter(filled, items[0])
        writer.writeheader()
        writer.writerows(item | {"mark: good": "fail" if n % 2 else "pass"} for n, item in enumerate(items))
    run = judgebench(*keys, "votes=filled.csv", "gate.min_pass_k=0.8")
    assert run.code == 3 and "of single tries pass" in run.out


def test_a_critical_case_that_only_a_person_failed_says_so(judgebench, serve):
    run = marked_with_labels(judgebench, serve, ANSWERS, [{"question_id": 7, "mark": "fail"}], "gate.critical=id=7")
    assert run.code == 1 and "A person's label, not the judge, fails these: 7." in run.out


@pytest.mark.parametrize(("language", "whose"), [("en", "a person's label"), ("ja", "人のラベル")])
def test_junit_fails_the_try_that_a_person_failed(judgebench, serve, language, whose):
    rows = [row | {"sample": n, "answer": f"Fine {n}."} for n in range(2) for row in ANSWERS]
    labels = [{"question_id": 7, "mark": "fail"}, {"question_id": 8, "mark": "pass"}]
    keys = "gate.critical=id=7", f"ui_language={language}"
    gated = marked_with_labels(judgebench, serve, rows, labels, *keys)
    compared = judgebench("task=compare", f"compare.before={gated.folder}", f"compare.after={gated.folder}", *keys)
    for run in (gated, compared):
        _, cases = ElementTree.parse(run.folder / "junit.xml").getroot()
        (failed,) = cases.findall("testcase[failure]")
        assert run.code == 1 and failed.get("name") == "7"
        assert whose in failed.find("failure").text and "good" in failed.find("failure").text


def test_a_checks_fail_is_not_put_down_to_the_person_who_labelled_the_rest(judgebench, serve):
    criteria = [{"name": "good", "description": "It is good."}, {"name": "thanks", "check": "contains", "value": "Ta"}]
    Path("r.yaml").write_text(json.dumps({"criteria": criteria}))
    labels = [{"model": "bot", "criterion": "good", "question_id": 7, "mark": "pass"}]
    files = f"answers={write_jsonl('a.jsonl', ANSWERS)}", f"votes={write_jsonl('v.jsonl', labels)}"
    run = judgebench(*files, "gate.critical=id=7", *passing_judge(serve), "judge.rubric=r.yaml")
    assert run.code == 1, run.err
    failure = ElementTree.parse(run.folder / "junit.xml").find(".//testcase[@name='7']/failure").text
    assert failure.count("×") == 1 and "thanks" in failure and "person" not in failure
