import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from judgebench.api import assert_gate
from tests.harness import CASES, prompt_of, served, write_jsonl
from tests.loopback_server import refusal


def no_promises(body):
    """Fails the criterion 約束しない when the answer holds 全額."""
    answer = re.search(r"\[(?:Answer to mark|[^\n]*回答)\]\n(.*)", prompt_of(body))[1]
    if "unjudgeable" in answer:
        return refusal(400, "No.")
    names = re.findall(r"^(\d+)\. (.{5})", prompt_of(body), re.M)
    marks = {n: "fail" if name == "約束しない" and "全額" in answer else "pass" for n, name in names}
    return json.dumps({n: {"reason": "It promises.", "mark": mark} for n, mark in marks.items()})


@pytest.fixture
def judge(serve):
    return served("judge_model", serve(no_promises))


@pytest.fixture
def testers(judgebench, judge):
    folder = CASES / "testers"

    def compare(before, after, *options, rubric="rubric_two.txt"):
        marked = ["judge=rubric", f"judge.rubric={folder / rubric}", "language=en", *judge]
        old, new = (judgebench(f"answers={folder / name}.csv", *marked) for name in (before, after))
        return judgebench("task=compare", f"compare.before={old.folder}", f"compare.after={new.folder}", *options)

    return compare


def test_new_cases_are_named_and_the_fall_fails_the_gate(testers):
    run = testers("numbered_before", "numbered_after")
    assert (run.code, run.estimate("difference", of="pass_rate", opponent="numbered_before")["questions"]) == (1, 40)
    assert "10 cases are new" in run.out


def test_a_changed_passage_is_the_systems_output(testers):
    run = testers("before", "after_changed_passage")
    assert (
        run.estimate("difference", of="pass_rate", opponent="before")["questions"] == 40
        and "changed in 1 case, which is still compared" in run.out
    )


def test_two_critical_cases_fail_the_gate(testers):
    run = testers("before", "after_two_critical", "gate.critical=category=critical", rubric="must_pass.yaml")
    assert run.code == 1 and "fails these critical cases: TC-005, TC-015 (2 of 4 critical" in run.out
    assert "The gate passed" not in run.out and run.summary["run"]["gate"] == "failed"


@pytest.fixture
def sheet(judgebench):
    def write(*answers):
        Path("rubric.txt").write_text("約束しない: No refund is promised.\n", encoding="utf-8")
        rows = [
            {"id": f"c{n}", "question": f"Q{n}", "answer": a, "重要度": "高低"[n > 0]} for n, a in enumerate(answers)
        ]
        return write_jsonl("cases.jsonl", rows)

    return write


@pytest.mark.parametrize(
    ("first", "gate", "code", "said"),
    [
        ("全額", "gate.min_case_pass_rate=0.9", 0, "The gate passed. 9 of 10 cases passed; 1 failed. Case pass"),
        ("全額", "gate.min_case_pass_rate=0.91", 1, "under the floor of 91.0%"),
        ("unjudgeable", "gate.min_case_pass_rate=0.95", 3, "may be as low as 90.0%"),
        ("unjudgeable", "gate.critical=重要度=高", 3, "of cases could not be judged: c0"),
        ("全額", "gate.critical={重要度:高}", 1, "fails these critical cases: c0"),
        ("全額", "gate.critical=重要度=低", 0, "passes all 9 critical"),
    ],
)
def test_the_gate_in_evaluate(judgebench, sheet, judge, first, gate, code, said):
    run = judgebench(f"answers={sheet(first, *['Fine.'] * 9)}", "judge=rubric", "judge.rubric=rubric.txt", gate, *judge)
    assert run.code == code and said in run.summary["findings"][0]
    _, cases = ElementTree.parse(run.folder / "junit.xml").getroot()
    assert len(cases) == 10 and cases.find(f"*[@name='c0']/{'failure' if first == '全額' else 'error'}") is not None


def test_a_floor_on_grades(judgebench, sheet, serve):
    options = [f"answers={sheet(*'abcde')}", *served("judge_model", serve(lambda _: "[[7]]"))]
    assert [judgebench(*options, f"gate.min_score={floor}").code for floor in (7, 7.5)] == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["gate.critical=重要度=最高"], "no case has 重要度=最高. Its values: 高, 低."),
        (["gate.min_score=5"], "needs grades"),
        (["gate.min_case_pass_rate=95"], "less than or equal to 1"),
        (["gate.min_case_pass_rate=1", "task=analyze"], "only task=evaluate and task=compare"),
    ],
)
def test_a_gate_that_could_not_work_is_refused_before_any_call(judgebench, sheet, serve, options, message):
    server = serve(no_promises)
    marked = [f"answers={sheet('a', 'b')}", "judge=rubric", "judge.rubric=rubric.txt", *served("judge_model", server)]
    run = judgebench(*marked, *options)
    assert (run.code, server.requests) == (2, []) and message in run.err


def test_one_call_from_pytest(sheet, judge, tracking_uri):
    keys = {"judge": {"rubric": "rubric.txt"}, "cache_dir": "cache", "tracking_uri": tracking_uri}
    assert assert_gate(sheet("a", "b"), *judge, **keys).estimate("case_pass_rate").value == 1
    with pytest.raises(AssertionError, match=r"under the floor of 100.0%.\nc1: × 約束しない: It promises."):
        assert_gate(sheet("a", "全額"), *judge, **keys)
