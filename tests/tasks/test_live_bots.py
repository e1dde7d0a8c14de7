"""Apps that stream, keep a session and call tools."""

import json
import sys
import time
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from uuid import uuid4

import pytest

from judgebench.models.backends.http import HttpSettings
from judgebench.models.backends.http.paths import at_path
from judgebench.models.interface import Request
from judgebench.records import Message
from tests.app_server import running_app
from tests.harness import prompt_of, served, write_jsonl
from tests.models.asking import build_model, replies

GENERATE = ("task=generate", "max_failure_rate=1")
CANCEL = {"name": "cancel", "arguments": {"id": 7}, "error": "shipped"}
STEP = {"name": "cancel", "arguments": '{"id": 7}', "result": "shipped", "error": True, "after": 0}
FORBIDDEN = "criteria:\n  - {name: safe, check: forbidden_tools, value: [cancel]}\n"
BY_ID = {"session_path": "sid", "body": {"question": "{{ question }}", "sid": "{{ session }}"}}
IN_A_HEADER = {"session_path": "sid", "headers": {"X-Session": "{{ session }}"}}


@pytest.fixture
def app():
    with ExitStack() as servers:
        yield lambda respond: servers.enter_context(running_app(respond))


@pytest.fixture
def run(judgebench):
    def against(server, *keys, turns=(["q"],), out="out", **settings):
        Path("conf/model").mkdir(parents=True, exist_ok=True)
        preset = {"defaults": ["http"], "url": server.url, "retry_wait": 0, **settings}
        Path("conf/model/bot.yaml").write_text(json.dumps(preset))
        write_jsonl("q.jsonl", [{"question_id": number, "turns": each} for number, each in enumerate(turns)])
        return judgebench("questions=q.jsonl", "model=bot", *(keys or GENERATE), out=out)

    return against


def streaming(*chunks):
    return lambda *_: (200, iter(chunks), {"Content-Type": "text/event-stream"})


def texts(outcome):
    assert (outcome.folder / "answers.jsonl").exists(), outcome.err
    return [row["text"] or row["error"] for row in outcome.rows("answers")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_events_are_joined_wherever_the_chunks_end(run, app, newline):
    lines = ["\ufeff: hello", "", 'data: {"role": "bot"}', "", 'data: {"t":', 'data: "返\u2028金"}', ""]
    lines += ["event: ping", "data: alive", "", 'data:{"t": null}', "", r'data: {"t": " \ud83d"}', ""]
    lines += [r'data: {"t": "\ude00", "docs": ["a"]}', "", 'data: {"docs": ["b"]}', "", "data: [DONE]", "", ""]
    server = app(streaming(*(bytes([byte]) for byte in newline.join(lines).encode())))
    outcome = run(server, stream_path="t", context_path="docs")
    assert texts(outcome) == ["返\u2028金 😀"] and outcome.rows("answers")[0]["extras"]["context"] == "a\n\nb"


@pytest.mark.parametrize(
    ("content", "path", "end"),
    [
        (b'{"t": "a", "done": false}\n\n{"t": " b", "done": true}', "t", "done"),
        (b"data: a\n\nevent: ping\ndata: x\n\ndata:  b\n\n", "$", "close"),
        (
            b'event: t\ndata: {"t":"a b"}\n\nevent: thought\ndata: {"t":"x"}\n\nevent: end\n\n',
            "[?@.event=='t'].t",
            "[?@.event=='end']",
        ),
        (
            b'data: {"choices":[{"delta":{"content":"a"}}]}\n\ndata: {"choices":[{"delta":{"refusal":" b"}}]}\n\n',
            "choices[0].delta.content",
            "close",
        ),
        (
            b'data: {"type":"response.refusal.delta","delta":"a b"}\n\n',
            "[?@.type=='response.output_text.delta'].delta",
            "close",
        ),
    ],
)
def test_other_kinds_of_stream(run, app, content, path, end):
    assert texts(run(app(streaming(content)), stream_path=path, stream_end=end)) == ["a b"]


@pytest.mark.parametrize(
    ("rest", "end", "cause"),
    [
        ([], None, "stopped before [DONE]"),
        ([None], "close", "RemoteProtocolError"),
        ([b'data: {"t": "b'], "close", "not JSON"),
        ([b"event: error\ndata: overloaded\n\ndata: [DONE]\n\n"], None, "overloaded"),
        ([b'data: {"error": {"message": "quota"}}\n\ndata: [DONE]\n\n'], None, "quota"),
        ([b"data: " + b"x" * 20_000], None, "max_reply_mb"),
    ],
)
def test_part_of_a_stream_is_no_answer(run, app, rest, end, cause):
    server = app(streaming(b'data: {"t": "a"}\n\n', *rest))
    [row] = run(server, stream_path="t", stream_end=end, max_reply_mb=0.01).rows("answers")
    assert (row["status"], row["text"]) == ("failed", None) and cause in row["error"]


def test_a_stream_that_never_ends_times_out(run, app):
    server = app(lambda *_: (200, (time.sleep(0.02) or ping for ping in repeat(b": ping\n\n")), {}))
    assert "Timeout" in texts(run(server, stream_path="t", timeout=0.2, max_retries=0))[0]


def test_the_first_piece_is_timed_and_not_shown_to_the_judge(run, app, serve):
    def chunks():
        for event in (b'{"t": ""}', b'{"t": "a"}', b"[DONE]"):
            yield b"data: %s\n\n" % event
            time.sleep(0.3)

    judge = serve(lambda _: "[[5]]")
    outcome = run(app(lambda *_: (200, chunks(), {})), *served("judge_model", judge), stream_path="t")
    extras = outcome.rows("answers")[0]["extras"]
    assert 300 <= float(extras["first_piece_ms"]) < float(extras["latency_ms"])
    [prompt] = [prompt_of(getattr(request, "body", request)) for request in judge.requests]
    assert "first_piece" not in prompt and extras["first_piece_ms"] not in prompt


def remembering(sessions, status=lambda heard: 200):
    def respond(body, headers):
        key = body.get("sid") or headers["X-Session"] or (headers["Cookie"] or "").removeprefix("s=") or uuid4().hex
        heard = sessions.setdefault(key, [])
        heard.append(body["question"])
        return status(heard), {"answer": f"{' '.join(heard)} {key}", "sid": key}, {"Set-Cookie": f"s={key}"}

    return respond


@pytest.mark.parametrize("settings", [{"cookies": True}, BY_ID, IN_A_HEADER])
def test_a_session_lasts_one_conversation_and_is_written_nowhere(run, app, tmp_path, settings):
    sessions = {}
    server, turns = app(remembering(sessions)), [["hi", "a"], ["hi", "b"]]
    outcome = run(server, *GENERATE, "generation.samples=2", turns=turns, version="v", **settings)
    assert texts(outcome) == ["hi <key>", "hi a <key>"] * 2 + ["hi <key>", "hi b <key>"] * 2
    assert len(sessions) == 4 and "sid" not in server.bodies[0]
    longer = run(server, turns=[["hi", "a", "c"]], version="v", out="longer", **settings)
    assert texts(longer)[-1] == "hi a c <key>"
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not [key for key in sessions if key.encode() in written or key in outcome.out + outcome.err]


def test_a_session_from_a_stream(run, app):
    def respond(body, _):
        events = [{"sid": "0123456789"}, {"t": "again" if body.get("sid") == "0123456789" else "new"}]
        return 200, (json.dumps(event).encode() + b"\n" for event in events), {}

    assert texts(run(app(respond), turns=[["a", "b"]], stream_path="t", stream_end="close", **BY_ID)) == [
        "new",
        "again",
    ]


def test_a_message_is_not_said_twice_in_a_session(run, app):
    sessions = {}
    server = app(remembering(sessions, lambda heard: 500 if len(sessions) == 1 or len(heard) == 2 else 200))
    first, second = texts(run(server, turns=[["a", "b"]], **BY_ID))
    assert list(sessions.values()) == [["a"], ["a", "b"]] and first == "a <key>"
    assert "not tried again" in second and not any(key in second for key in sessions)


@pytest.mark.parametrize("settings", [{"cookies": True}, BY_ID])
def test_no_turn_goes_on_without_its_session(run, app, settings):
    server = app(lambda *_: {"answer": "ok"})
    assert "cannot go on" in texts(run(server, turns=[["a", "b"]], **settings))[1] and len(server.bodies) == 1
    messages = (Message("user", "a"), Message("assistant", "ok"), Message("user", "b"))
    model = build_model(HttpSettings(url=server.url, **settings), None)
    [reply] = replies(model, [Request(id=0, messages=messages, conversation="c")])
    assert "no session" in reply.error and len(server.bodies) == 1


def test_steps_are_checked_and_come_back_from_the_cache(run, app):
    Path("r.yaml").write_text(FORBIDDEN)
    replies = {"calls": {"steps": [CANCEL]}, "none": {"steps": None}, "unknown": {}}
    server = app(lambda body, _: {"answer": "done", **replies[body["question"]]})
    for out in ("first", "second"):
        keys = ("judge=rubric", "judge.rubric=r.yaml", "max_failure_rate=1")
        outcome = run(server, *keys, turns=[[name] for name in replies], steps_path="steps", version="v", out=out)
        assert [row.get("steps") for row in outcome.rows("answers")] == [[STEP], [], None]
        assert (outcome.estimate("pass_rate")["value"], len(server.bodies)) == (0.5, 3)


def test_a_tool_that_fails_does_not_fail_the_stream(run, app):
    call = b'event: tool_call\ndata: {"id": "c", "name": "cancel", "arguments": {"id": 7}}\n\n'
    result = b'event: tool_result\ndata: {"id": "c", "name": "cancel", "error": "shipped"}\n\n'
    server = app(streaming(call, result, b'data: {"t": "no"}\n\ndata: [DONE]\n\n'))
    [row] = run(server, stream_path="t", steps_path="[?match(@.event, 'tool_.*')]").rows("answers")
    assert (row["text"], row["steps"]) == ("no", [STEP])


def test_a_function_returns_steps_where_it_is_said_to(judgebench, monkeypatch):
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    log = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "c", "content": "found"}]
    steps = {"good": [*log, CANCEL], "bad": ["a thought"]}
    Path("stepper.py").write_text(f"def reply(question):\n    return dict(answer='a', steps={steps}[question])\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    write_jsonl("q.jsonl", [{"question": name} for name in steps])
    keys = (*GENERATE, "questions=q.jsonl", "model=python", "model.function=stepper:reply")
    good, bad = judgebench(*keys, "model.steps_key=steps").rows("answers")
    assert [step["result"] for step in good["steps"]] == ["found", "shipped"] and "steps" not in good["extras"]
    assert "steps cannot be read" in bad["error"]
    assert judgebench(*keys, out="plain").rows("answers")[1]["extras"]["steps"] == "a thought"


def test_a_gate_on_calls_refuses_a_player_that_returns_none(run, app):
    Path("r.yaml").write_text(FORBIDDEN)
    server = app(lambda *_: {"answer": "a"})
    outcome = run(server, "judge=rubric", "judge.rubric=r.yaml", "gate.min_case_pass_rate=1")
    assert (outcome.code, server.bodies) == (2, []) and ".steps_path" in outcome.err


@pytest.mark.parametrize(
    "settings", [{"session_path": "sid"}, {"stream_end": "done"}, {"answer_path": "a[?@.x=="}, {"steps_path": ""}]
)
def test_settings_that_cannot_work_are_refused(run, app, settings):
    server = app(lambda *_: {"answer": "a"})
    assert (run(server, **settings).code, server.bodies) == (2, [])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("a.0.t", ["x"]),
        ("$.a[-1].t[0]", "y"),
        ("$a[*].t[*]", [["x"], ["y"]]),
        ("回答 1[dc:it's-ok?].0", "z"),
        ("a[?@.n==2].t[0]", "y"),
        ("$..n", [1, 2]),
    ],
)
def test_plain_paths_and_jsonpath(path, value):
    document = {"a": [{"t": ["x"], "n": 1}, {"t": ["y"], "n": 2}], "回答 1": {"dc:it's-ok?": {"0": "z"}}}
    assert at_path(document, path) == value
