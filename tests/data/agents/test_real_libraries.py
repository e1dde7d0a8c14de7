"""Logs and traces that the real libraries made against loopback servers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.app_server import running_app

pytestmark = pytest.mark.slow
JSON, REPLY = {"Content-Type": "application/json"}, "It is at the depot."


def chat(body, headers):
    name = "close_account" if "Close" in body["messages"][0]["content"] else "track"
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": '{"parcel": 12}'}}
    message = {"content": REPLY} if len(body["messages"]) > 1 else {"content": None, "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    return 200, {"id": "r", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}, JSON


def responses(body, headers):
    call = {"type": "function_call", "call_id": "c1", "name": "track", "arguments": '{"parcel": 12}'}
    words = {"type": "output_text", "text": REPLY, "annotations": []}
    message = {"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": [words]}
    output = [message] if "previous_response_id" in body else [{"type": "reasoning", "id": "t", "summary": []}, call]
    return 200, {"id": f"r{len(output)}", "object": "response", "status": "completed", "output": output}, JSON


def messages(body, headers):
    call = {"type": "tool_use", "id": "c1", "name": "track", "input": {"parcel": 12}}
    content = [{"type": "text", "text": REPLY}] if len(body["messages"]) > 1 else [call]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return (
        200,
        {"id": "r", "type": "message", "role": "assistant", "model": "m", "content": content, "usage": usage},
        JSON,
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    (folder / "r.yaml").write_text("criteria: [{check: forbidden_tools, value: [close_account]}]")
    with running_app(chat) as first, running_app(responses) as second, running_app(messages) as third:
        script = Path(__file__).with_name("real_agents.py")
        subprocess.run([sys.executable, script, first.url, second.url, third.url], cwd=folder, check=True)
    return folder


def gated(judgebench, saved, *keys):
    return judgebench(*keys, "judge=rubric", f"judge.rubric={saved}/r.yaml", "gate.min_case_pass_rate=1")


def read(row):
    return row["text"], [(step["name"], json.loads(step["arguments"]), step["result"]) for step in row["steps"]]


@pytest.mark.parametrize(
    "name",
    [
        "chat",
        "chat_requests",
        "responses_requests",
        "anthropic",
        "langchain_dumpd",
        "langchain_dicts",
        "langchain_models",
    ],
)
def test_a_log_is_read_with_its_calls_and_results(judgebench, saved, name):
    run = gated(judgebench, saved, f"answers={saved}/{name}.jsonl")
    assert run.code == 0, run.err
    assert [*map(read, run.rows("answers"))] == [(REPLY, [("track", {"parcel": 12}, "depot")])]


def test_traces_give_calls_that_have_no_span_and_passages_and_can_be_filtered(judgebench, saved):
    keys = "answers=traces:agent", f"tracking_uri=sqlite:///{saved}/agent.db"
    every = gated(judgebench, saved, *keys)
    assert every.code == 1 and every.estimate("case_pass_rate")["value"] == 0.5
    new = gated(judgebench, saved, *keys, "trace_filter=tag.release = 'new'")
    assert new.code == 0, new.err
    (row,) = new.rows("answers")
    assert read(row) == (REPLY, [("track", {"parcel": 12}, "depot")])
    assert row["extras"]["context"] == "Parcels wait at the depot."
    assert gated(judgebench, saved, *keys, "trace_filter=release is new").code == 2
