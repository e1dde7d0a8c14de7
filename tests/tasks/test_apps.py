"""A user's own app as the model, and what it returns beside its answers."""

import json
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.app_server import running_app
from tests.harness import CASES, prompt_of, served, write_jsonl

SECRET = "s3cr3t-0123456789-abcdefghij"
GENERATE = ("task=generate", "questions=q.jsonl", "model.retry_wait=0", "max_failure_rate=1")
FAITHFUL = ("judge=rubric", "judge.rubric=faithfulness")


@pytest.fixture
def app():
    with ExitStack() as servers:
        yield lambda respond: servers.enter_context(running_app(respond))


@pytest.fixture
def bot(judgebench):
    def write(source):
        Path("bot.py").write_text(source)
        return "model=python", "model.function=bot:reply"

    path = list(sys.path)
    yield write
    sys.modules.pop("bot", None)
    sys.path[:] = path


@pytest.fixture
def judge(serve):
    return serve(lambda body: json.dumps({"1": {"mark": "pass"}}) + "\n[[YES]]")


def ask(*questions):
    write_jsonl("q.jsonl", [each if isinstance(each, dict) else {"question": each} for each in questions])


def prompts(server):
    return [prompt_of(getattr(request, "body", request)) for request in server.requests]


def test_text_goes_in_as_values_and_a_secret_is_written_nowhere(judgebench, app, monkeypatch, tmp_path):
    def respond(body, headers):
        echo = headers["Authorization"]
        assert echo == f"Bearer {SECRET}"
        return (400, echo, {}) if body["q"] == "bad" else {"data": [{"text": echo}], "docs": [{"t": "a"}, {"t": "b"}]}

    monkeypatch.setenv("APP_TOKEN", SECRET)
    server, tricky = app(respond), '", "admin": true, "x": "{{ env.APP_TOKEN }} \\1 ${x}\n日本語'
    ask({"question": tricky, "Plan": "pro", "reference": "r"}, "bad")
    keys = ["model=http", f"model.url={server.url}", "model.version=1.10", "model.answer_path=data[0].text"]
    keys += ["model.context_path=docs[*].t", "model.body.q={{question}}", "model.body.p=is {{ fields.Plan }}"]
    run = judgebench(*GENERATE, *keys, "model.headers.Authorization=Bearer {{ env.APP_TOKEN }}")
    assert run.code == 0, run.err
    assert {"q": tricky, "p": "is pro"} in server.bodies and len(server.bodies) == 2
    good, bad = run.rows("answers")
    assert (good["text"], good["extras"]["context"], good["traits"]["version"]) == ("Bearer <key>", "a\n\nb", "1.10")
    assert bad["error"] == 'HTTP 400: "Bearer <key>"'
    typed = judgebench(*GENERATE, *keys, f"model.headers.Authorization=Bearer {SECRET}")
    assert typed.code == 2 and "env.NAME" in typed.err
    assert SECRET not in run.out + run.err + typed.out + typed.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_replies_are_reused_only_under_a_version(judgebench, app):
    server = app(lambda body, _: {"answer": f"call {len(server.bodies)}", "docs": ["d"]})
    ask("q")

    def answer(*keys, out=None):
        run = judgebench(*GENERATE, "model=http", f"model.url={server.url}", "model.context_path=docs", *keys, out=out)
        return run.code or run.rows("answers")[0]

    assert [answer(out="same")["text"] for _ in range(2)] == ["call 1", "call 2"]
    first = answer("model.version=a", out="a")
    assert first == answer("model.version=a") and first["extras"].keys() == {"context", "latency_ms"}
    assert answer("model.version=b", out="a") == 2
    assert answer("model.version=b")["text"] == "call 4"


def test_an_app_that_now_fails_replaces_its_earlier_results(judgebench, app):
    server = app(lambda *_: {"answer": "a"} if len(server.bodies) == 1 else (400, "broken", {}))
    ask("q")
    runs = [judgebench(*GENERATE, "model=http", f"model.url={server.url}", out="same") for _ in range(2)]
    assert runs[1].rows("answers")[0]["status"] == "failed"


def test_calls_overlap_are_retried_and_follow_no_redirect(judgebench, app):
    together, elsewhere = threading.Barrier(2, timeout=5), app(lambda *_: {"answer": "no"})

    def respond(body, _):
        if body["question"] == "moved":
            return 307, "", {"Location": elsewhere.url}
        if body["question"] == "flaky":
            return (503, "", {}) if server.bodies.count(body) == 1 else {"answer": "late"}
        return {"answer": f"met {together.wait() >= 0}"}

    server = app(respond)
    ask("a", "b", "flaky", "moved")
    run = judgebench(*GENERATE, "model=http", f"model.url={server.url}", "local_only=true")
    assert [row["text"] for row in run.rows("answers")] == ["met True", "met True", "late", None]
    assert not elsewhere.bodies and "only after a failed attempt" in run.out + run.err


def test_what_cannot_be_promised_is_refused_before_any_call(judgebench, app, bot, monkeypatch):
    server, python = app(lambda *_: {"answer": "a"}), bot("def reply(question): return 'a'")
    http = "model=http", f"model.url={server.url}"
    ask("q")
    assert ".sends_to" in judgebench(*GENERATE, *python, "local_only=true").err
    assert judgebench(*GENERATE, *python, "local_only=true", "model.sends_to=[]").code == 0
    assert "budget_usd cannot be kept" in judgebench(*GENERATE, *http, "budget_usd=1").err
    assert "column named plan" in judgebench(*GENERATE, *http, "model.body.q={{question}}{{fields.plan}}").err
    monkeypatch.setattr("judgebench.models.hosts.proxy_for", lambda url: "proxy.invalid")
    assert "the proxy" in judgebench(*GENERATE, *http, "local_only=true", "dry_run=true").err
    assert not server.bodies


@pytest.mark.parametrize(("kind", "sleep"), [("def", "time.sleep(3)"), ("async def", "await asyncio.sleep(3)")])
def test_a_function_that_raises_exits_or_hangs_fails_that_answer_alone(judgebench, bot, kind, sleep):
    keys = bot(f"""import asyncio, sys, time
{kind} reply(question):
    if question == "slow": {sleep}
    if question == "exit": sys.exit(3)
    return {{"fine": "ok", "none": None}}[question]
""")
    ask("slow", "exit", "raise", "none", "fine")
    run = judgebench(*GENERATE, *keys, "model.timeout=0.5", "model.max_retries=0")
    errors = [(row["error"] or "").partition(":")[0] for row in run.rows("answers")]
    assert errors == ["Timeout", "SystemExit", "KeyError", "the app's answer is NoneType, not text", ""]


def test_each_turn_is_judged_with_what_the_app_returned_for_it(judgebench, bot, judge):
    keys = bot("""import asyncio
loops = set()
async def reply(question, history, fields):
    loops.add(asyncio.get_running_loop())
    return {"answer": f"{len(history)} {sorted(fields)} {len(loops)}", "passages": ["about " + question],
            "tool_calls": [{"name": "search"}], "checklist": "anything goes"}
""")
    ask({"turns": ["one", "two"], "plan": "p", "context": "stale", "備考": "NG", "checklist": "kind"})
    Path("r.txt").write_text("polite")
    run = judgebench("questions=q.jsonl", *keys, "judge=rubric", "judge.rubric=r.txt", *served("judge_model", judge))
    assert [row["text"] for row in run.rows("answers")] == [f"{n} ['context', 'plan'] 1" for n in (0, 2)]
    first, second = sorted(prompts(judge), key=len)
    assert "about one" in first and "about two" in second and "about one" not in second and '"search"' in first
    assert not any(text in first + second for text in ("stale", "latency", "anything goes"))
    judgebench(f"answers={run.folder}", "judge=rubric", "judge.rubric=r.txt", *served("judge_model", judge))
    assert len(judge.requests) == 2


@pytest.mark.parametrize("language", ["en", "ja"])
def test_models_in_one_file_keep_their_own_passages_and_none_is_no_pass(judgebench, judge, language):
    found = {"a": ["from a"], "b": ["from b"], "c": []}
    write_jsonl(
        "a.jsonl", [{"question": "q", "model": m, "answer": f"by {m}", "passages": p} for m, p in found.items()]
    )
    run = judgebench("answers=a.jsonl", *FAITHFUL, f"language={language}", *served("judge_model", judge))
    assert sorted(("by a" in p, "from a" in p, "from b" in p) for p in prompts(judge)) == [(0, 0, 1), (1, 1, 0)]
    assert [row["status"] for row in run.rows("judgments")] == ["ok", "ok", "failed"]
    assert [row["fields"] for row in run.rows("answers")] == [{}] * 3


def test_faithfulness_is_refused_where_nothing_can_have_passages(judgebench, judge):
    write_jsonl("a.jsonl", [{"question": "q", "answer": "a"}])
    assert "column named context" in judgebench("answers=a.jsonl", *FAITHFUL, *served("judge_model", judge)).err


def test_a_fact_check_sees_a_files_passages(judgebench, judge):
    file = CASES / "testers/rag.jsonl"
    run = judgebench(f"answers={file}", "judge=factcheck", *served("judge_model", judge))
    assert ["返品は30日以内に限る。" in prompt for prompt in prompts(judge)] == [True] * 10
    assert run.rows("answers")[0]["fields"]["latency_ms"] == "100"
