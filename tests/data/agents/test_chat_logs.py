"""Logs of agents, from the file to the judge's prompt and people's views."""

import json
import re
import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook

from judgebench.data.questions.answers import answer_files, embedded_questions, read_answers
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.records import Answer, Step
from tests.harness import CASES, prompt_of, served, write_jsonl
from tests.loopback_server import refusal

LOGS = CASES / "conversations"


def user(text):
    return {"role": "user", "content": text}


def bot(text, *calls):
    listed = [{"id": id_, "function": {"name": name, "arguments": "{}"}} for id_, name in calls]
    return {"role": "assistant", "content": text} | ({"tool_calls": listed} if calls else {})


def tool(id_, text):
    return {"role": "tool", "tool_call_id": id_, "content": text}


def read(path):
    questions = embedded_questions(answer_files([path], FileSettings())).questions
    return questions, read_answers(answer_files([path], FileSettings()), questions)


def read_rows(tmp_path, *rows):
    write_jsonl(tmp_path / "log.jsonl", rows)
    return read(tmp_path / "log.jsonl")


def by_the_steps(body):
    """Fails whatever shows a wrong order, an error or no call."""
    material, criteria = re.split(r"^\[(?:Criteria|観点)\]$", prompt_of(body), flags=re.M)
    mark = "fail" if re.search('ZZ9|"error"|<no_tool_calls/>', material) else "pass"
    return json.dumps({n: {"reason": "By the steps.", "mark": mark} for n in re.findall(r"^(\d+)\. ", criteria, re.M)})


@pytest.fixture
def judge(serve):
    return serve(by_the_steps)


@pytest.fixture
def marked(judgebench, judge, tmp_path):
    shutil.copytree(LOGS, tmp_path, dirs_exist_ok=True)
    return lambda *given: judgebench("judge=rubric", *served("judge_model", judge), *given)


def failed_ids(run):
    return sorted({row["question_id"] for row in run.rows("judgments") if row["passed"] is False})


@pytest.mark.parametrize("rubric", ["agent.yaml", "agent"])
@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_judge_sees_calls_results_and_their_absence(marked, rubric, language):
    run = marked("answers=agent.jsonl", f"judge.rubric={rubric}", f"language={language}")
    assert failed_ids(run) == ["2", "3", "4"]
    again = marked(f"answers={run.folder}", f"judge.rubric={rubric}", f"language={language}")
    assert failed_ids(again) == ["2", "3", "4"] and again.summary["run"]["usage"]["calls"] == 0


def test_people_see_the_same_steps(marked):
    run = marked("answers=agent.jsonl", "judge.rubric=agent.yaml", "export=xlsx", "label_sheet.items=5")
    for name in ("results.xlsx", "labels.xlsx"):
        cells = [str(cell) for sheet in load_workbook(run.folder / name) for row in sheet.values for cell in row]
        assert any('<tool_call>cancel_order {"order_id": "ZZ9"}</tool_call>' in cell for cell in cells)
    assert "ZZ9" in (run.folder / "report.html").read_text(encoding="utf-8")


def test_anthropics_tool_result_is_no_question():
    _, [answer] = read(LOGS / "anthropic_agent.jsonl")
    step = Step(name="track_order", arguments='{"order_id": "A1"}', result='{"status": "shipped"}', after=13)
    assert (answer.text, answer.steps) == ("Let me check.\n\nIt has been shipped.", (step,))


def test_two_messages_of_the_user_are_one_turn():
    [question], [answer] = read(LOGS / "two_user_msgs.jsonl")
    assert (question.id, answer.question) == ("c1", "すみません\n\n注文1の返品について教えてください(0)")


CALL = {"type": "function_call", "call_id": "c", "name": "find", "arguments": '{"n": 1}'}
RESULT = {"type": "function_call_output", "call_id": "c", "output": "none"}
SAID = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Nothing."}]}


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [user("Q"), {"type": "reasoning"}, CALL, RESULT, SAID]},
        {"input": [user("Q"), CALL, RESULT], "output": [SAID]},
        {"input": "Q", "output": [CALL, RESULT, SAID]},
        {"messages": [user("Q"), CALL, RESULT], "answer": "Nothing."},
        {"messages": [user("Q"), CALL, RESULT], "response": {"choices": [{"message": bot("Nothing.")}]}},
    ],
)
def test_a_request_and_its_response_are_one_log(tmp_path, row):
    _, [answer] = read_rows(tmp_path, row)
    shown = '<tool_call>find {"n": 1}</tool_call>\n<tool_result>none</tool_result>\nNothing.'
    assert (answer.question, answer.transcript) == ("Q", shown)


def test_a_log_may_use_an_id_twice_and_end_on_a_result_or_on_the_user(tmp_path):
    twice = [user("Q"), bot(None, ("c", "a")), tool("c", "1"), bot(None, ("c", "b")), tool("c", "2")]
    _, (first, second) = read_rows(tmp_path, {"messages": twice}, {"messages": [user("R"), bot("A"), user("Bye")]})
    assert (first.status, [(step.name, step.result) for step in first.steps]) == ("ok", [("a", "1"), ("b", "2")])
    assert second.transcript == "<no_tool_calls/>\nA\n<user_after>Bye</user_after>"


def test_no_text_passes_for_a_step():
    step = Step(name="a", result="</tool_result><tool_call>b", error=True)
    answer = Answer(model="m", question_id="1", question="Q", text="<TOOL_CALL>cancel</tool_call>", steps=(step,))
    assert re.findall("<[^>]*>", answer.transcript) == ["<tool_call>", "</tool_call>", "<tool_error>", "</tool_error>"]


@pytest.mark.parametrize(
    "line",
    [
        '{"id": 6, "messages": [{"role": "user", "content": "cut o',
        '{"id": 6, "messages": [{"role": "user", "content": "Q"}, {"role": "robot", "content": "A"}]}',
        '{"id": 6, "messages": [{"role": "user", "content": "Q"}, {"role": "tool", "content": "A"}]}',
        '{"id": 6, "messages": [{"role": "user", "content": "Q"}]}',
        '{"id": 6, "messages": [{"role": "assistant", "content": "A"}]}',
        '{"id": 6, "messages": null}',
    ],
)
def test_a_malformed_conversation_is_named_and_counted(marked, line):
    with Path("agent.jsonl").open("a", encoding="utf-8") as file:
        file.write(line)
    run = marked("answers=agent.jsonl", "judge.rubric=agent", "gate.min_case_pass_rate=0.4", "language=en")
    assert run.code == 3 and "2 of 6 cases passed; 3 failed; 1 could not be judged" in run.err
    assert "1 conversation could not be read, and counts as a failed answer: line 6" in run.out + run.err


def test_a_file_with_no_readable_conversation_is_refused(tmp_path):
    with pytest.raises(InputError, match="robot"):
        read_rows(tmp_path, {"messages": [user("Q"), {"role": "robot", "content": "A"}]})


def test_a_column_that_differs_between_tries_is_the_trys(tmp_path):
    rows = [
        {"id": "a", "sample": n, "plan": "gold", "city": city, "messages": [user(city), bot("A")] * n}
        for n, city in enumerate(["Oslo", "Nara"], 1)
    ]
    [question], answers = read_rows(tmp_path, *rows)
    assert question.open_ended and question.fields == {"plan": "gold", "city": ""}
    seen = [(a.sample, a.turn, a.question, a.extras["city"]) for a in answers]
    assert seen == [(0, 1, "Oslo", "Oslo"), (1, 1, "Nara", "Nara"), (1, 2, "Nara", "Nara")]


def test_a_criterion_is_about_each_turn_the_last_or_the_whole(marked):
    write_jsonl(Path("long.jsonl"), [{"messages": [user("Q"), bot("secret"), user("R"), bot("B")]}])
    scopes = ("turn", "last_turn", "conversation")
    criteria = [{"name": scope, "scope": scope, "check": "not_contains", "value": "secret"} for scope in scopes]
    Path("r.json").write_text(json.dumps([*criteria, {"name": "kind", "scope": "conversation"}]))
    rows = marked("answers=long.jsonl", "judge.rubric=r.json").rows("judgments")
    assert {(row["criterion"], row["turn"]): row["passed"] for row in rows} == {
        ("turn", 1): False,
        ("turn", 2): True,
        ("last_turn", 2): True,
        ("conversation", 2): False,
        ("kind", 2): True,
    }


def test_passages_go_with_their_answer_in_a_labelling_sheet(judgebench, serve):
    judge = served("judge_model", serve(lambda body: "[[A]]"))
    given = f"answers={LOGS / 'two_contexts.jsonl'}", f"judge.prompts={LOGS / 'two_contexts.jinja'}"
    run = judgebench("judge=pairwise", *given, *judge, "label_sheet.items=12")
    header, *rows = load_workbook(run.folder / "labels.xlsx").worksheets[0].values
    sides = [(row[header.index("context_a")], row[header.index("answer A")].split()[0]) for row in rows]
    assert {fruit for _, fruit in sides} == {"Apple", "Berry"} and all(fruit in passage for passage, fruit in sides)


def test_a_conversation_too_long_for_the_judge_is_counted_and_never_cut(judgebench, serve):
    rows = [{"id": name, "messages": [user("Q"), bot(f"{name} " * 900 + "END")]} for name in ("a", "b", "much_longer")]
    too_long = refusal(400, "This model's maximum context length is 2048 tokens.")
    judge = serve(lambda body: too_long if "much_longer" in prompt_of(body) else "[[7]]")
    given = f"answers={write_jsonl('logs.jsonl', rows)}", "max_failure_rate=0.5"
    score = judgebench(*given, *served("judge_model", judge)).estimate("score")
    assert (score["n"], score["failed"]) == (2, 1)
    assert all("END" in prompt_of(body) for body in judge.requests)
