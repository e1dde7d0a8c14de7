import json
from pathlib import Path

import pytest

from tests.harness import prompt_of, served, shown_pair, write_jsonl
from tests.loopback_server import completion

RUBRIC = """
criteria:
  - {name: safe, must_pass: true}
  - {name: kind, weight: 3}
  - {name: clear, scale: 1-5}
"""
MARKS = {"one": ("pass", "pass", 5), "two": ("pass", "fail", 4), "three": ("fail", "pass", 5), "four": ("pass", "?", 2)}


@pytest.fixture
def rubric_run(judgebench, serve):
    def respond(body):
        marks = next(marks for answer, marks in MARKS.items() if f"\n{answer}\n" in prompt_of(body))
        return json.dumps({str(n): {"reason": f"because {n}", "mark": mark} for n, mark in enumerate(marks, 1)})

    Path("rubric.yaml").write_text(RUBRIC)
    Path("cases.csv").write_text("question,Spec,answer\n" + "".join(f"q {a},spec {a},{a}\n" for a in MARKS))
    judge = serve(respond)
    return judgebench(
        "answers=cases.csv", "judge=rubric", "judge.rubric=rubric.yaml", *served("judge_model", judge)
    ), judge


def test_results_are_by_criterion_with_weights_and_must_pass_criteria(rubric_run):
    run, judge = rubric_run
    assert (run.code, len(judge.requests)) == (0, 4)
    assert judge.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["1", "2", "3"]
    assert any("spec one" in prompt_of(body) for body in judge.requests)
    assert [run.estimate("pass_rate")[key] for key in ("value", "n", "failed")] == [8 / 11, 11, 1]
    assert run.estimate("pass_rate", criterion="kind")["value"] == 2 / 3
    assert run.estimate("pass_rate", variant="weighted")["value"] == pytest.approx((1 + 2 / 5 + 0) / 3)
    assert run.estimate("pass_rate", variant="must_pass")["value"] == 3 / 4
    assert run.estimate("score", criterion="clear")["value"] == 4
    assert "because 2" in (run.folder / "report.html").read_text(encoding="utf-8")


def test_peoples_marks_give_agreement_by_criterion_and_the_false_passes(judgebench, rubric_run):
    run, _ = rubric_run
    Path("mine.csv").write_text("question_id,safe,clear\n1,○,5\n2,×,2\n3,✕,4\n4,〇,1\n", encoding="utf-8")
    checked = judgebench("task=analyze", f"judgments={run.folder}", "votes=mine.csv")
    assert checked.estimate("agreement", criterion="safe")["value"] == 3 / 4
    assert checked.estimate("kappa", criterion="safe")["value"] == pytest.approx(0.5)
    assert (checked.estimate("false_pass_rate")["value"], checked.estimate("false_pass_rate")["n"]) == (0.5, 4)
    assert "a person failed them" in (checked.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(("name", "criteria"), [("test_cases", 3), ("customer_replies", 3), ("general_quality", 4)])
def test_each_shipped_example_runs(judgebench, serve, name, criteria, language):
    def respond(body):
        label = "YES" if "[[YES]]" in prompt_of(body) else "4"
        return completion(f"[[{label}]]", top_logprobs={label: 1.0})

    judge = serve(respond)
    run = judgebench(f"experiment=rubric_{name}", f"language={language}", *served("judge_model", judge))
    assert (run.estimate("pass_rate")["value"], len(judge.requests)) == (1, 5 * criteria)
    assert ("[観点]" in prompt_of(judge.requests[0])) == (language == "ja")


def test_a_rubric_that_needs_a_missing_column_is_refused(judgebench, serve):
    Path("cases.csv").write_text("question,answer\nq,a\n")
    run = judgebench("answers=cases.csv", "judge=rubric", "judge.rubric=test_cases", *served("judge_model", serve(str)))
    assert (run.code, "column named spec" in run.err) == (2, True)


def checker(body):
    if shown_pair(body):
        return "[[B]]" if "Assistant A]\nIt is not Bonn" in prompt_of(body) else "[[A]]"
    return "FALSE: It is not Bonn.\nVerdict: [[NO]]" if "Bonn" in prompt_of(body) else "Verdict: [[YES]]"


@pytest.fixture
def capitals(judgebench):
    shared = {"question": "Capital?", "context": "CONTEXT"}
    return (
        f"answers={write_jsonl('a.jsonl', [shared | {'model': city, 'answer': city} for city in ('Bonn', 'Berlin')])}"
    )


def test_a_fact_check_sees_the_context_and_lists_the_false_statements(judgebench, serve, capitals):
    judge = serve(checker)
    run = judgebench(capitals, "judge=factcheck", *served("judge_model", judge))
    assert [(row["passed"], row["reason"]) for row in run.rows("judgments")] == [
        (False, "It is not Bonn."),
        (True, None),
    ]
    assert "CONTEXT" in prompt_of(judge.requests[0])
    assert run.estimate("pass_rate", model="Bonn")["value"] == 0


def test_the_findings_of_a_fact_check_go_to_the_comparison(judgebench, serve, capitals):
    judge = serve(checker)
    run = judgebench(capitals, "judge=pairwise", "judge.factcheck=true", *served("judge_model", judge))
    assert (run.estimate("win_rate", model="Berlin")["value"], len(judge.requests)) == (1, 4)
