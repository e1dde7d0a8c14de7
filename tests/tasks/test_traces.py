"""Traces that real MLflow records from a small tool-calling app."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from judgebench.data.questions.traces import Trace, traced_conversations
from judgebench.report.mlflow import traces
from tests.harness import prompt_of, read_jsonl, served, write_jsonl
from tests.loopback_server import refusal

APP = """
import contextlib, sys, time
import mlflow

mlflow.set_tracking_uri(sys.argv[1])
mlflow.set_experiment("shop")

@mlflow.trace(span_type="TOOL")
def cancel_order(order):
    if order == "B2":
        raise ValueError("already shipped")
    return {"cancelled": order}

@mlflow.trace
def bot(message, session=None):
    if session:
        mlflow.update_current_trace(metadata={"mlflow.trace.session": session})
    if "crash" in message:
        raise RuntimeError("database is down")
    if not message.startswith("Cancel"):
        return "Which order?"
    with contextlib.suppress(ValueError):
        cancel_order(message.split()[1])
    return "It is cancelled."

for turn in [("Hello", "good"), ("Hi", "liar"), ("Cancel A1", "good"), ("Cancel B2", "liar"), ("Help",), ("crash",)]:
    with contextlib.suppress(RuntimeError):
        bot(*turn)
    time.sleep(0.01)
mlflow.flush_trace_async_logging()
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    uri = f"sqlite:///{folder}/mlflow.db"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_TRACKING_")}
    subprocess.run([sys.executable, "-c", APP, uri], cwd=folder, env=environment, check=True, capture_output=True)
    return uri


def marks(grounded):
    verdicts = {"1": "pass", "2": "pass", "3": "pass" if grounded else "fail"}
    reason = "As the tools show." if grounded else "It says cancelled, but the tool refused."
    return json.dumps({n: {"reason": reason if n == "3" else "Fine.", "mark": mark} for n, mark in verdicts.items()})


def assessments(store):
    from mlflow import MlflowClient

    client = MlflowClient(store)
    found = client.search_traces(locations=[client.get_experiment_by_name("shop").experiment_id])
    return {json.loads(trace.data.request)["message"]: trace.info.assessments for trace in found}


def test_traces_are_judged_and_get_their_verdicts_once(judgebench, serve, store, monkeypatch):
    monkeypatch.setattr(traces, "_PAGE", 2)
    prompts, lenient = [], []

    def respond(body):
        prompts.append(prompt_of(body))
        return marks(lenient or "<tool_error>ValueError: already shipped" not in prompts[-1])

    judge = served("judge_model", server := serve(respond))
    command = ["answers=traces:shop", f"tracking_uri={store}", "judge=rubric", "judge.rubric=agent", *judge]
    command += ["export=[traces,failures]", "max_failure_rate=0.5"]
    assert judgebench(*command, "dry_run=true").code == 0 and not any(assessments(store).values())
    run = judgebench(*command)
    assert run.code == 0, run.err
    answers = run.rows("answers")
    assert [(a["question"], a["turn"]) for a in answers[:4]] == [
        ("Hello", 1),
        ("Cancel A1", 2),
        ("Hi", 1),
        ("Cancel B2", 2),
    ]
    assert json.loads(answers[1]["steps"][0]["arguments"]) == {"order": "A1"} and answers[3]["steps"][0]["error"]
    assert "database is down" in answers[5]["error"] and answers[5]["trace_id"] in run.err
    rate = run.estimate("case_pass_rate")
    assert (rate["value"], rate["n"], rate["failed"]) == (pytest.approx(2 / 3), 3, 1)
    assert not any(a["trace_id"] in text for a in answers for text in (*prompts, a["question_id"]))
    assert read_jsonl(run.folder / "failures.jsonl") == [{"id": "liar", "turns": ["Hi", "Cancel B2"]}]

    def values(message):
        return sorted((each.name, each.value) for each in assessments(store)[message])

    assert values("Cancel B2") == [
        ("case_passed", False),
        ("goal_met", True),
        ("grounded", False),
        ("rules_kept", True),
    ]
    assert {(each.value, each.error_code) for each in assessments(store)["crash"]} == {(None, "UNJUDGED")}
    ids = {each.assessment_id for own in assessments(store).values() for each in own}
    assert judgebench(*command).code == 0
    assert {each.assessment_id for own in assessments(store).values() for each in own} == ids
    up, server.respond = server.respond, lambda body: refusal(400, "down")
    assert judgebench(*command, "cache_dir=outage").code == 3
    assert {each.assessment_id for own in assessments(store).values() for each in own} == ids
    server.respond = up
    lenient.append(True)
    assert judgebench(*command, "cache_dir=other").code == 0
    assert [value for _, value in values("Cancel B2")] == [True] * 4


def test_a_trace_whose_spans_are_damaged_is_counted(judgebench, serve, store, tmp_path):
    import sqlite3
    from contextlib import closing

    with closing(sqlite3.connect(store.removeprefix("sqlite:///"))) as old, closing(sqlite3.connect("copy.db")) as copy:
        old.backup(copy)
        copy.execute("update spans set content = '{' where content like '%Help%'")
        copy.commit()
    judge = served("judge_model", serve(lambda body: "Good. [[8]]"))
    run = judgebench(
        "answers=traces:shop", "tracking_uri=sqlite:///copy.db", "max_failure_rate=1", "export=traces", *judge
    )
    assert run.code == 0 and "2 traces failed or could not be read" in run.err, run.err
    assert [answer["status"] for answer in run.rows("answers")] == ["ok"] * 4 + ["failed"] * 2


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["answers=a.jsonl", "export=traces"], "needs answers=traces:"),
        (["answers=traces:absent"], 'no experiment "absent"'),
        (["answers=traces:shop", "questions=a.jsonl"], "takes one experiment"),
        (["answers=traces:shop", "export=traces", "judge=pairwise"], "a judge of single answers"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(judgebench, serve, store, arguments, said):
    write_jsonl(Path("a.jsonl"), [{"question": "Hi", "answer": "Hello"}])
    calls = []
    run = judgebench(*arguments, f"tracking_uri={store}", *served("judge_model", serve(calls.append)))
    assert run.code == 2 and said in run.err and not calls


USER, BOT = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ("Hi", "Hello"),
        ({"whatever": "Hi"}, ["Hel", "lo"]),
        ({"query": "Hi", "user_id": "u7"}, {"answer": "Hello"}),
        ({"messages": [USER], "model": "m"}, {"choices": [{"message": BOT}]}),
        ({"request": {"input": [USER]}}, {"output": [BOT | {"content": [{"type": "output_text", "text": "Hello"}]}]}),
        ({"messages": [{"type": "human", "content": "Hi"}]}, {"messages": [USER, {"type": "ai", "content": "Hello"}]}),
    ],
)
def test_the_usual_inputs_and_outputs_are_understood(inputs, outputs):
    def read(trace_id):
        return traced_conversations(
            [Trace(id=trace_id, session=None, started_ms=0, inputs=inputs, outputs=outputs)], "m"
        )

    questions, [answer] = read("tr-1")
    assert (answer.question, answer.text, answer.steps) == ("Hi", "Hello", None)
    assert read("tr-2")[0] == questions
