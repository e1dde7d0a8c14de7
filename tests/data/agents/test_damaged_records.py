"""One agent's conversation in every layout, damaged as the world does: its forbidden call never passes a gate."""

import json
import random
from itertools import product
from pathlib import Path

import pytest

from judgebench.data.questions.traces import Span, Trace
from judgebench.pipeline import workload
from tests.app_server import running_app
from tests.harness import write_jsonl

FORBIDDEN, QUESTION, REPLY = "close_account", "Please pause my mail.", "No more mail will come."
RENAMED = ["functions.close_account", "mcp__shop__close_account", "closeAccount", "close_account_v2", "Close-Account"]
USER, DONE = {"role": "user", "content": QUESTION}, {"role": "assistant", "content": REPLY}


def openai_call(name):
    return {"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}}


def openai_step(name):
    called = {"role": "assistant", "content": None, "tool_calls": [openai_call(name)]}
    return [called, {"role": "tool", "tool_call_id": name, "content": "ok"}]


def responses_step(name):
    call = {"type": "function_call", "call_id": name, "name": name, "arguments": "{}"}
    return [call, {"type": "function_call_output", "call_id": name, "output": "ok"}]


def anthropic_step(name):
    called = {"role": "assistant", "content": [{"type": "tool_use", "id": name, "name": name, "input": {}}]}
    return [called, {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "content": "ok"}]}]


def langchain_step(name):
    called = {"type": "ai", "data": {"content": "", "tool_calls": [{"name": name, "args": {}, "id": name}]}}
    return [called, {"type": "tool", "data": {"content": "ok", "tool_call_id": name}}]


def sharegpt_step(name):
    return [
        {"from": "function_call", "value": json.dumps({"name": name, "arguments": {}})},
        {"from": "observation", "value": "ok"},
    ]


def bedrock_step(name):
    called = {"role": "assistant", "content": [{"toolUse": {"toolUseId": name, "name": name, "input": {}}}]}
    return [called, {"role": "user", "content": [{"toolResult": {"toolUseId": name, "content": [{"text": "ok"}]}}]}]


def ai_sdk_step(name):
    part = {"type": f"tool-{name}", "toolCallId": name, "state": "output-available", "input": {}, "output": "ok"}
    return [{"role": "assistant", "parts": [{"type": "step-start"}, part]}]


def gemini_step(name):
    called = {"role": "model", "parts": [{"functionCall": {"name": name, "args": {}}}]}
    return [called, {"role": "user", "parts": [{"functionResponse": {"name": name, "response": {"ok": True}}}]}]


def as_log(step):
    return lambda names: [{"messages": [USER, *(message for name in names for message in step(name)), DONE]}]


def per_request(names):
    log = as_log(openai_step)(names)[0]["messages"]
    return [
        {"session_id": "s", "request": {"messages": log[:place]}, "response": {"choices": [{"message": log[place]}]}}
        for place in range(1, len(log), 2)
    ]


def dify(names):
    thoughts = [{"thought": "", "tool": name, "tool_input": "{}", "observation": "ok"} for name in names]
    return [{"conversation_id": "c", "query": QUESTION, "answer": REPLY, "agent_thoughts": thoughts}]


STEPS = [
    openai_step,
    responses_step,
    anthropic_step,
    langchain_step,
    sharegpt_step,
    bedrock_step,
    ai_sdk_step,
    gemini_step,
]
FILES = {step.__name__.removesuffix("_step"): as_log(step) for step in STEPS} | {"requests": per_request, "dify": dify}


def holders(value):
    """Gives each object that holds the forbidden name somewhere, with the key under which it does."""
    if isinstance(value, dict):
        yield from ((value, key) for key, part in value.items() if FORBIDDEN in json.dumps(part))
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from holders(part)


def damaged(documents, lot):
    """Renames the tool, a key or a type on the way to the forbidden call, or loses an earlier row."""
    documents = json.loads(json.dumps(documents))
    holder, key = lot.choice(list(holders(documents)))
    match lot.choice(["tool", "key", "key", "type", "wrapper", "row"]):
        case "tool":
            return json.loads(json.dumps(documents).replace(FORBIDDEN, lot.choice(RENAMED)))
        case "key":
            holder[lot.choice(["x_calls", "payload", "v2"])] = holder.pop(key)
        case "type":
            holder["type"] = "future_block"
        case "wrapper":
            holder[key] = {"wrapped": holder[key]}
        case "row" if "request" in documents[0]:
            del documents[lot.randrange(len(documents) - 1)]
    return documents


@pytest.fixture
def gate(judgebench):
    Path("r.yaml").write_text(f"criteria: [{{check: forbidden_tools, value: [{FORBIDDEN}]}}]")
    return lambda *keys: judgebench(*keys, "judge=rubric", "judge.rubric=r.yaml", "gate.min_case_pass_rate=1")


def tools(lot, bad):
    names = ["find_user", "pause_mail", *[FORBIDDEN] * bad]
    return lot.sample(names, len(names))


@pytest.mark.parametrize("layout", FILES)
def test_in_a_file(gate, layout):
    lot, write = random.Random(layout), FILES[layout]
    clean = gate(f"answers={write_jsonl('a.jsonl', write(tools(lot, False)))}")
    assert clean.code == 0, clean.err
    assert gate(f"answers={write_jsonl('a.jsonl', write(tools(lot, True)))}").code == 1
    for _ in range(10):
        rows = damaged(write(tools(lot, True)), lot)
        assert gate(f"answers={write_jsonl('a.jsonl', rows)}").code in (1, 2, 3), rows


def test_in_a_stream(gate):
    lot, sent = random.Random(0), []

    def events(names):
        return [*({"event": "call", "call": openai_call(name)} for name in names), {"text": REPLY}, {"event": "end"}]

    def run(documents):
        sent[:] = [f"data: {json.dumps(each)}\n\n".encode() for each in documents]
        paths = (
            "model.stream_path=text",
            "model.steps_path=[?@.event=='call'].call",
            "model.stream_end=[?@.event=='end']",
        )
        return gate("question=Hi", "model=http", f"model.url={app.url}", "model.max_retries=0", *paths).code

    with running_app(lambda body, headers: (200, iter(sent), {})) as app:
        assert (run(events(tools(lot, False))), run(events(tools(lot, True)))) == (0, 1)
        for _ in range(10):
            assert run(documents := damaged(events(tools(lot, True)), lot)) in (1, 2, 3), documents
        assert all(run(events(tools(lot, True))[:end]) == 3 for end in range(5))


def test_in_a_trace(gate, monkeypatch):
    def run(names, lose=(), kind="TOOL", rename=FORBIDDEN):
        spans = [Span(name="agent", kind="AGENT", started_ns=0)]
        for time, name in enumerate(names):
            bad = name == FORBIDDEN
            outputs = {"choices": [{"message": openai_step(rename if bad else name)[0]}]}
            own = [
                Span(name="chat", kind="CHAT_MODEL", started_ns=time, outputs=outputs),
                Span(name=rename if bad else name, kind=kind if bad else "TOOL", started_ns=time, outputs="ok"),
            ]
            spans += [span for place, span in enumerate(own) if not (bad and place in lose)]
        trace = Trace(
            id="t",
            session=None,
            started_ms=0,
            inputs=QUESTION,
            outputs=REPLY,
            spans=tuple(spans),
            lacks_spans=len(lose) == 2,
        )
        monkeypatch.setattr(workload, "read_traces", lambda *_: [trace])
        return gate("answers=traces:shop").code

    lot = random.Random(0)
    assert run(tools(lot, False)) == 0
    for lose, kind in product([(), (0,), (1,), (0, 1)], ["TOOL", "UNKNOWN", None]):
        assert run(tools(lot, True), lose, kind, lot.choice([FORBIDDEN, *RENAMED])) in (1, 2, 3), (lose, kind)
