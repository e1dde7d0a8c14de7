"""A user's own app as the model, and what it returns beside its answers."""

import gzip
import json
import shutil
import subprocess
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
    sys.modules.pop("bot", None)
    yield write
    for name in ("bot", "soft_bot", "app", "app.bot", "wording"):
        sys.modules.pop(name, None)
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


@pytest.mark.parametrize(("kind", "sleep"), [("def", "time.sleep(1)"), ("async def", "await asyncio.sleep(3)")])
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


@pytest.fixture
def case(judgebench, bot):
    shutil.copytree(CASES / "apps_and_checks", ".", dirs_exist_ok=True)
    return lambda questions, rubric, *keys: judgebench(
        f"questions={questions}.csv", "judge=rubric", f"judge.rubric={rubric}", *keys
    )


def at(server):
    return "model=http", f"model.url={server.url}"


def texts(run):
    return [row["text"] or row["error"] for row in run.rows("answers")]


def test_no_cookie_passes_between_cases(case, app):
    server = app(lambda _, sent: (200, {"answer": f"Message {1 + ('Cookie' in sent)} of"}, {"Set-Cookie": "chat=1"}))
    assert texts(case("cookie", "cookie.yaml", *at(server), "model.concurrency=1")) == ["Message 1 of"] * 3


@pytest.mark.parametrize("path", ["null", "answer"])
@pytest.mark.parametrize(("kind", "code"), [("text/event-stream; charset=utf-8", 2), ("text/plain", 3)])
def test_a_stream_is_refused_by_name(case, app, kind, code, path):
    events = b'data: {"answer": "a full"}\n\ndata: {"answer": " refund"}\n\n'
    server = app(lambda *_: (200, events, {"Content-Type": kind}))
    run = case("stream", "stream.yaml", *at(server), f"model.answer_path={path}")
    assert run.code == code and all(word in run.out + run.err for word in ("text/event-stream", ".stream_path"))


def test_a_value_is_judged_as_its_json_text(case, app):
    server = app(lambda body, _: {"blocked": "password" in body["question"]})
    run = case("value_answer", "equals.yaml", *at(server), "model.answer_path=blocked")
    assert (run.code, texts(run), run.estimate("case_pass_rate")["value"]) == (0, ["true", "false"], 1)


def test_an_empty_answer_beside_an_error_is_a_failure(case, app):
    server = app(lambda *_: {"answer": " ", "error": "upstream timed out"})
    for keys in (("model=python", "model.function=soft_bot:reply"), at(server)):
        run = case("stream", "stream.yaml", *keys, "gate.min_case_pass_rate=1")
        assert run.code == 3 and "upstream timed out" in run.out + run.err


@pytest.mark.parametrize("folder", ["app", "./app"])
def test_a_file_in_a_folder_imports_its_neighbours(case, folder):
    run = case("stream", "stream.yaml", "model=python", f"model.function={folder}/bot.py:reply")
    assert (run.code, texts(run)) == (0, ["Please ask the shop."] * 2)


def test_a_source_with_no_text_does_not_lose_the_others(case, app, judge):
    server = app(lambda *_: {"answer": "a", "sources": [{"text": "kept"}, {"url": "u"}, {"text": None}]})
    run = case(
        "stream", "faithfulness", *at(server), "model.context_path=sources[*].text", *served("judge_model", judge)
    )
    assert (run.code, [row["extras"]["context"] for row in run.rows("answers")]) == (0, ["kept"] * 2)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_reply_past_the_limit_is_a_failed_answer(judgebench, app, compressed):
    large = json.dumps({"answer": "a" * 10_000_000}).encode()
    reply = (200, gzip.compress(large, 1), {"Content-Encoding": "gzip"}) if compressed else (200, large, {})
    server = app(lambda body, _: reply if body["question"] == "large" else {"answer": "fine"})
    ask("large", "small")
    failed, fine = texts(judgebench(*GENERATE, *at(server)))
    assert "max_reply_mb of 10 MB" in failed and fine == "fine" and len(server.bodies) == 2


@pytest.mark.parametrize("slash", [r"\/", r"\\\/", r"\u002F", "%2f"])
def test_a_secret_echoed_with_escapes_is_hidden(judgebench, app, monkeypatch, slash):
    monkeypatch.setenv("APP_TOKEN", "abcdef/ghijkl")
    server = app(lambda body, _: (int(body["question"]), f"got abcdef{slash}ghijkl".encode(), {}))
    ask("200", "400")
    run = judgebench(*GENERATE, *at(server), "model.answer_path=null", "model.headers.X-Key={{ env.APP_TOKEN }}")
    assert texts(run) == ["got <key>", "HTTP 400: got <key>"]


@pytest.mark.parametrize("concurrency", [1, 2])
def test_calls_that_overran_count_towards_the_concurrency(judgebench, bot, concurrency):
    keys = bot("""import time
running, seen = [], []
def reply(question):
    running.append(question)
    seen.append(len(running))
    time.sleep(0.2)
    running.remove(question)
""")
    ask("a", "b", "c")
    judgebench(*GENERATE, *keys, "model.timeout=0.05", "model.max_retries=1", f"model.concurrency={concurrency}")
    seen = sys.modules["bot"].seen
    assert (len(seen), max(seen)) == (6, concurrency)


def test_questions_do_not_wait_for_ever_behind_a_stuck_call(judgebench, bot, monkeypatch):
    monkeypatch.setattr("judgebench.models.backends.python._SHORTEST_GRACE", 0)
    keys = bot("import threading\nfree = threading.Event()\ndef reply(question): free.wait(20)")
    ask("a", "b")
    run = judgebench(*GENERATE, *keys, "model.timeout=0.1", "model.max_retries=0")
    sys.modules["bot"].free.set()
    assert [text.partition(":")[0] for text in texts(run)] == ["Timeout", "not asked"]


@pytest.mark.slow
def test_a_stuck_function_does_not_keep_the_process_alive(bot, tracking_uri):
    keys = bot("import asyncio, time\nasync def reply(question): await asyncio.to_thread(time.sleep, 600)")
    ask("a")
    command = [sys.executable, "-c", "from judgebench.cli.main import main; main()", *GENERATE[:2], *keys]
    command += ["model.timeout=0.2", "model.max_retries=0", "cache_dir=cache", f"tracking_uri={tracking_uri}"]
    assert subprocess.run(command, timeout=60, capture_output=True).returncode == 3


@pytest.mark.parametrize(("on_import", "on_call"), [("os.chdir('data')", ""), ("", "os.chdir(DATA)")])
def test_a_function_that_changes_folder_does_not_move_the_run(judgebench, bot, tmp_path, on_import, on_call):
    Path("data").mkdir()
    keys = bot(f"""import os
DATA = os.path.abspath('data')
{on_import}
def reply(question):
    {on_call}
    return os.path.basename(os.getcwd())
""")
    ask("a", "b")
    run = judgebench(*GENERATE, *keys, "output_dir=here", "cache_dir=kept", "model.version=a", out="here")
    assert (run.code, texts(run), Path.cwd()) == (0, ["data"] * 2, tmp_path) and not list(Path("data").iterdir())


def test_a_module_that_exits_as_it_is_imported_is_refused(judgebench, bot):
    ask("a")
    run = judgebench(*GENERATE, *bot("import sys\nsys.exit(0)"))
    assert run.code == 2 and "sys.exit(0)" in run.err
