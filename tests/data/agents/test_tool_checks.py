"""Checks on calls of tools, and pass^k."""

import json
from pathlib import Path

import pytest

from judgebench.judging.rubric.checks import Check
from judgebench.messages import Phrases
from judgebench.records import Answer, Question, Step
from tests.data.agents.test_chat_logs import bot, tool, user
from tests.harness import write_jsonl

WRITING = ["book_reservation", "cancel_reservation", "send_certificate"]
WRITING += [f"update_reservation_{part}" for part in ("flights", "baggages", "passengers")]
FIND, CANCEL = {"name": "find", "arguments": {"n": 1, "all": True}}, {"name": "cancel", "arguments": {"ids": ["A1"]}}


def reason(expected, **check):
    """Why the check fails a bot that finds in one turn and cancels in the next."""
    steps = [Step(name="find", arguments='{"all":true, "n": 1.0}'), Step(name="cancel", arguments='{"ids": ["A1"]}')]
    answers = [Answer(model="m", question_id="1", question="Q", text="", steps=(step,)) for step in steps]
    question = Question(id="1", turns=("Q", "Q"), fields={"calls": json.dumps(expected)})
    own = Check.model_validate({"check": "tool_calls", "column": "calls"} | check).for_case(question, 2)
    mark = own.mark(answers, question, Phrases("en", "checks"))
    assert mark.passed is (mark.reason is None)
    return mark.reason


@pytest.mark.parametrize(
    ("expected", "check", "why"),
    [
        ([CANCEL, FIND], {}, None),
        (["find", {"name": "cancel"}], {}, None),
        ([FIND], {}, 'It also called: cancel {"ids": ["A1"]}'),
        ([], {}, 'It also called: find {"all": true, "n": 1.0}'),
        ([], {"only": "refund"}, None),
        ([CANCEL, "refund"], {"only": ["cancel"]}, None),
        ([FIND], {"match": "includes"}, None),
        (["find", FIND], {"match": "includes"}, "It did not call: find"),
        ([FIND, CANCEL], {"match": "in_order"}, None),
        (["cancel", "find"], {"match": "in_order"}, "This call is not in its place in the order: find"),
        ([FIND, CANCEL | {"arguments": {"ids": ["B2"]}}], {}, 'In cancel, ids[0] is "A1" where "B2" was expected.'),
        ([FIND | {"arguments": {"n": 1, "all": 1}}, CANCEL], {}, "In find, all is true where 1 was expected."),
        (["refund"], {"check": "forbidden_tools"}, None),
        (["cancel"], {"check": "forbidden_tools"}, 'It called a forbidden tool: cancel {"ids": ["A1"]}'),
        (2, {"check": "max_tool_calls"}, None),
        (1, {"check": "max_tool_calls"}, "It made 2 tool calls, over the limit of 1."),
    ],
)
def test_the_reason_names_the_first_difference(expected, check, why):
    assert reason(expected, **check) == why


@pytest.fixture
def checked(judgebench):
    def run(answers, check, *more):
        Path("rubric.json").write_text(json.dumps([check]))
        return judgebench(f"answers={answers}", "judge=rubric", "judge.rubric=rubric.json", *more)

    return run


def tries(name, *outcomes):
    """A case for each string, and a try for each letter: it calls the tool (y), does not (n), or is cut short (-)."""
    logs = {"y": [bot(None, ("c", "cancel")), tool("c", "ok"), bot("Done.")], "n": [bot("Done.")], "-": []}
    rows = [
        {"id": case, "sample": n, "model": "bot", "goal": f"Cancel {case}", "calls": ["cancel"]}
        | {
            "messages": [
                user(f"{name} {n}"),
                *[bot("Which?"), user("That.")] * (len(name) + n) * (each != "-"),
                *logs[each],
            ]
        }
        for case, own in enumerate(outcomes)
        for n, each in enumerate(own)
    ]
    write_jsonl(Path(f"{name}.jsonl"), rows)
    return f"{name}.jsonl"


CALLS = {"check": "tool_calls", "column": "calls"}


def test_pass_k_and_the_cases_that_pass_only_sometimes(checked):
    run = checked(tries("a", "yyy", "yyn", "nnn"), CALLS)
    assert [run.estimate("pass_k", k=k)["value"] for k in (1, 2, 3)] == pytest.approx([5 / 9, 4 / 9, 1 / 3])
    assert run.estimate("pass_rate")["value"] == pytest.approx(5 / 9)
    assert "Cases that pass only sometimes: 1" in (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("outcomes", "gate", "code"),
    [
        (("yyy", "yyn"), ["gate.min_pass_k=0.5"], 0),
        (("yyy", "yyn"), ["gate.min_pass_k=0.6"], 1),
        (("yyy", "yyn"), ["gate.min_pass_k=0.6", "gate.k=2"], 0),
        (("yyy", "yy-"), ["gate.min_pass_k=0.9"], 3),
        (("yyy", "yy"), ["gate.min_pass_k=0.9"], 3),
        (("yyy", "yyy"), ["gate.min_pass_k=0.9", "gate.k=4"], 2),
        (("y", "y"), ["gate.min_pass_k=0.9"], 2),
        (("yy", "yy"), ["gate.k=2"], 2),
    ],
)
def test_a_gate_on_pass_k(checked, outcomes, gate, code):
    assert checked(tries("a", *outcomes), CALLS, *gate).code == code


def test_calls_that_nothing_records_or_that_are_mistyped_are_refused(checked):
    write_jsonl(Path("a.jsonl"), [{"question": "Q", "answer": "A", "calls": '[{"name": "a", "argument": {}}]'}])
    run = checked("a.jsonl", {"check": "forbidden_tools", "value": "refund"}, "gate.min_case_pass_rate=1")
    assert run.code == 2 and "no record of any" in run.err
    run = checked("a.jsonl", CALLS)
    assert run.code == 2 and "is no call" in run.err


def test_releases_are_compared_though_their_conversations_differ_in_length(checked, judgebench):
    before, after = (checked(tries(name, *[each] * 12), CALLS) for name, each in (("a", "yy"), ("bb", "ny")))
    run = judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}")
    differences = [e for e in run.summary["estimates"] if e["name"] == "difference"]
    assert run.code == 1 and {(e["value"], e["failed"]) for e in differences} == {(-0.5, 0)}
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "the whole conversation" in page and "It did not call: cancel" in page


@pytest.mark.parametrize(
    ("check", "passed", "pass_k"),
    [
        ({"check": "is_true", "column": "solved"}, 84, [0.420, 0.273, 0.220, 0.200]),
        ({"check": "tool_calls", "column": "expected_calls", "only": WRITING}, 77, [0.385, 0.267, 0.220, 0.200]),
        ({"check": "tool_calls", "column": "expected_calls", "match": "includes"}, 76, None),
    ],
)
def test_tau_benchs_published_figures(checked, data_dir, check, passed, pass_k):
    run = checked(data_dir / "tau_airline" / "gpt-4o.jsonl", check)
    assert run.estimate("case_pass_rate")["value"] == run.estimate("pass_rate")["value"] == passed / 200
    assert pass_k in (None, [round(run.estimate("pass_k", k=k)["value"], 3) for k in (1, 2, 3, 4)])
