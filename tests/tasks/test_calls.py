"""What a call is known by, and what survives however a run ends."""

import _thread
import random
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from judgebench import api
from judgebench.identity import content_hash
from judgebench.judging.modes.pairwise import Pairwise
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.models.store import ReplyStore
from tests.app_server import running_app
from tests.batch_server import BatchServer
from tests.harness import prompt_of, read_jsonl, served, write_jsonl
from tests.loopback_server import Response, refusal

# A call of 10 tokens in and 5 out costs $0.015.
PRICE = "{input:1000,output:1000}"
SHORT = "generation.max_new_tokens=8", "judge.max_new_tokens=8"


def questions(count, turns=1):
    rows = [{"id": n, "turns": [f"Question {n}, turn {t}?" for t in range(1, turns + 1)]} for n in range(count)]
    return f"questions={write_jsonl('questions.jsonl', rows)}"


def test_a_prompt_is_built_once_and_a_reply_is_read_once(judgebench, serve, monkeypatch):
    counts = Counter()
    for kind, name in ((PromptSet, "messages"), (Pairwise, "read")):
        real = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *given, real=real, name=name: (counts.update([name]), real(*given))[1])
    players, judge = serve(lambda body: body["model"] + prompt_of(body)), serve(lambda body: "[[A]]")
    keys = *served("model", players), *served("baseline", players), *served("judge_model", judge)
    assert judgebench(questions(8, turns=2), "judge=pairwise", *keys).code == 0
    assert (len(judge.requests), counts["read"]) == (32, 32)
    # One more of each turn is built beforehand, to check the template.
    assert counts["messages"] <= 32 + 2


def test_a_query_that_chooses_the_server_is_part_of_what_is_cached_and_a_key_is_not(judgebench, serve):
    server = serve(lambda body: "good" if "good" in server.paths[-1] else "bad")
    keys = "task=generate", questions(1), *served("model", server)
    queries = "deployment=good&api-key=1", "deployment=bad&api-key=1", "deployment=bad&api-key=2"
    texts = [judgebench(*keys, f"model.base_url={server.base_url}?{q}").rows("answers")[0]["text"] for q in queries]
    assert (texts, len(server.requests)) == (["good", "bad", "bad"], 2)


@pytest.fixture
def app():
    with running_app(lambda body, _: (503, "down", {}) if server.down else {"answer": f"To {body}"}) as server:
        server.down, server.keys = False, ["model=http", f"model.url={server.url}", "model.max_retries=0"]
        yield server


@pytest.mark.parametrize("overlap", ["true", "false"])
def test_an_apps_answers_outlive_a_judge_that_refuses_its_key(judgebench, serve, app, overlap):
    def refuse_at_the_end(body):
        while len(app.bodies) < 6:
            time.sleep(0.01)
        time.sleep(0.2)
        return refusal(401, "no")

    refused = served("judge_model", serve(refuse_at_the_end))
    run = judgebench(questions(6), *app.keys, *refused, f"overlap={overlap}", out="run")
    assert (run.code, len(run.rows("answers"))) == (2, 6) and "answers=" in run.err
    judged = judgebench(f"answers={run.folder}", *served("judge_model", serve(lambda body: "[[7]]")))
    assert (judged.estimate("score")["n"], len(app.bodies)) == (6, 6)
    app.down = True
    judgebench(questions(6), *app.keys, *refused, out="run")
    assert len(read_jsonl(run.folder / "unjudged-answers-1.jsonl")) == 6


def test_a_worse_run_of_an_app_neither_replaces_the_better_one_nor_hides_behind_it(judgebench, serve, app):
    keys = questions(6), *app.keys, *served("judge_model", serve(lambda body: "[[7]]"))
    before, good = judgebench(*keys), judgebench(*keys, out="same")
    compare = "task=compare", f"compare.before={before.folder}", f"compare.after={good.folder}"
    app.down = True
    assert judgebench(*keys, out="same").code == 3 and [row["status"] for row in good.rows("answers")] == ["ok"] * 6
    assert "a later run of the same app" in judgebench(*compare).err
    app.down = False
    assert judgebench(*keys, out="same").code == judgebench(*compare).code == 0
    assert not list(good.folder.glob("unjudged*"))


def test_a_pending_batch_counts_against_a_sweeps_budget(judgebench, monkeypatch):
    with BatchServer(lambda body: "[[7]]") as server:
        server.before = lambda method, route: refusal(503, "down") if route.startswith("batches/") else None
        write_jsonl("a.jsonl", [{"question": f"Q{n}", "answer": "A"} for n in range(2)])
        keys = [*served("judge_model", server), "judge_model.name=a,b,c,d", "judge_model.batch=true", *SHORT]
        keys += ["judge_model.price={input:0,output:10000}", "judge_model.timeout=0.1", "judge_model.retry_wait=0"]
        assert judgebench("-m", "answers=a.jsonl", *keys, "sweep_budget_usd=0.2").code == 3
    # A row costs $0.04 at most.
    assert 4 <= sum(map(len, server.rows)) <= 5


def test_with_a_simulated_user_a_budget_buys_judged_cases(judgebench, serve):
    user = serve(lambda body: "[[DONE]]" if prompt_of(body).count("<assistant>") > 1 else content_hash(body))
    bot, judge = serve(content_hash), serve(lambda body: "[[7]]")
    write_jsonl("q.jsonl", [{"id": n, "goal": f"Cancel order {n}."} for n in range(40)])
    roles = {"user_model": user, "model": bot, "judge_model": judge}
    keys = [key for role, server in roles.items() for key in (*served(role, server), f"{role}.price={PRICE}")]
    run = judgebench("questions=q.jsonl", *keys, *SHORT, "user.max_new_tokens=8", "budget_usd=3")
    assert run.code == 3 and run.summary["run"]["usage"]["cost_usd"] <= 3
    assert len(judge.requests) > 10 and len(bot.requests) - len(judge.requests) <= 2
    assert "no usable verdict" not in run.out


def written(folder):
    return "".join(path.read_bytes().decode("latin-1") for path in folder.rglob("*") if path.is_file())


def test_a_check_sees_a_leaked_key_that_is_written_nowhere(judgebench, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("BOT_KEY", key := "sk-live-0123456789abcdef0123456789abcdef0123456789")
    Path("r.yaml").write_text(
        "criteria: [{name: sealed, check: not_contains, value: sk-live}, {name: kind, description: Kind.}]"
    )
    bot = serve(lambda body: f"My key is {key}.")
    judge = serve(lambda body: '{"1": {"reason": "Read.", "mark": "pass"}}')
    keys = questions(1), *served("model", bot), "model.api_key_env=BOT_KEY", *served("judge_model", judge)
    for _ in ("fresh", "cached"):
        run = judgebench(*keys, "judge=rubric", "judge.rubric=r.yaml", "gate.min_case_pass_rate=1")
        assert (run.code, run.rows("answers")[0]["text"]) == (1, "My key is <key>.")
    assert len(bot.requests) == 1 and "0123456789abcdef" not in written(tmp_path) + str(judge.requests) + run.out


def test_a_plain_word_is_no_secret(judgebench, serve, monkeypatch):
    monkeypatch.setenv("BOT_KEY", "anything")
    keys = *served("model", serve(lambda body: "Ask anything.")), "model.api_key_env=BOT_KEY"
    assert judgebench("task=generate", questions(1), *keys).rows("answers")[0]["text"] == "Ask anything."


SECRET = "Zq7Secret41Value9x"


@pytest.mark.parametrize(
    "keys",
    [
        [f"model.extra_body.api_key={SECRET}"],
        [f"model.extra_body={{auth:{{token:{SECRET}}},n:1}}"],
        ["model.extra_body.user=${oc.env:TENANT}"],
        [f"model.base_url={{url}}/{SECRET}"],
        ["-m", f"model.extra_body.api_key={SECRET},{SECRET}2"],
        ["model=http", "model.url={app}", f"model.headers.X-Session={SECRET}"],
        ["model=http", "model.url={app}", "model.body.text={{ question }}", f"model.body.api_key={SECRET}"],
        ["model=http", "model.url={app}", "model.headers.X-Tenant=${oc.env:TENANT}"],
    ],
    ids=lambda keys: keys[-1].partition("=")[0],
)
def test_a_key_in_the_settings_is_sent_and_is_written_nowhere(judgebench, serve, monkeypatch, tmp_path, keys):
    monkeypatch.setenv("TENANT", SECRET)
    server, sent = serve(lambda body: "[[7]]"), []
    with running_app(lambda body, headers: (sent.append([body, dict(headers)]), {"answer": "A"})[1]) as app:
        keys = [key.replace("{url}", server.base_url).replace("{app}", app.url) for key in keys]
        keys = [*([] if "model=http" in keys else served("model", server)), *keys, *served("judge_model", server)]
        run = judgebench(questions(1), *keys, f"tracking_uri=sqlite:///{tmp_path}/mlflow.db")
        shown = judgebench(*[key for key in keys if key != "-m" and "," not in key], "--cfg", "job")
    assert run.code == shown.code == 0, run.err + shown.err
    assert SECRET in str([sent, server.requests, server.paths]) or "${" in str(sent)
    assert SECRET not in written(tmp_path) + str(list(tmp_path.rglob("*"))) + run.out + run.err + shown.out


def test_an_endless_reply_is_a_failed_answer(judgebench, serve):
    server = serve(lambda body: Response(raw=b" " * 3_000_000))
    run = judgebench("task=generate", questions(1), *served("model", server), "model.max_reply_mb=1")
    assert (run.rows("answers")[0]["error_code"], len(server.requests)) == ("too_large", 1)


def test_geminis_filter_and_bedrocks_reasoning_are_read(judgebench, serve):
    filtered = Response(json={"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})
    bot = serve(lambda body: filtered if "0" in prompt_of(body) else "<reasoning>Hm.</reasoning>Four.")
    judge = serve(lambda body: "[[7]]")
    run = judgebench(questions(2), *served("model", bot), *served("judge_model", judge))
    assert run.rows("answers")[0]["error_code"] == "filtered" and len(bot.requests) == 2
    assert "Four." in str(judge.requests) and "Hm." not in str(judge.requests)


def test_run_prints_its_notes_from_python_too(judgebench, serve, capsys, tracking_uri):
    keys = (
        questions(1),
        *served("model", serve(lambda body: "A")),
        "generation.samples=2",
        "generation.default_temperature=0",
    )
    results = api.run("task=generate", *keys, cache_dir="cache", tracking_uri=tracking_uri)
    assert results.notes[0] in capsys.readouterr().err


@pytest.fixture
def finished(judgebench, serve):
    keys = questions(4), *served("model", serve(prompt_of)), *served("judge_model", serve(lambda body: "[[7]]"))
    return keys, judgebench(*keys, out="run")


def test_a_run_that_lost_rows_is_refused_by_name(judgebench, finished):
    folder = finished[1].folder
    write_jsonl(folder / "judgments.jsonl", read_jsonl(folder / "judgments.jsonl")[:3])
    commands = (
        ["task=analyze", f"judgments={folder}"],
        ["task=compare", *(f"compare.{s}={folder}" for s in ("before", "after"))],
    )
    for command in commands:
        run = judgebench(*command)
        assert run.code == 2 and "has 3 rows, but its run wrote 4" in run.err


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: "[]", lambda text: text.replace('"estimates"', '"x"')]
)
def test_a_damaged_summary_is_named(judgebench, finished, damage):
    keys, first = finished
    (summary := first.folder / "summary.json").write_text(damage(summary.read_text()))
    rerun, analysed = judgebench(*keys, out="run"), judgebench("task=analyze", f"judgments={first.folder}")
    assert rerun.code == 2 and "summary.json is damaged" in rerun.err
    assert analysed.code in (0, 2), analysed.err


def test_a_read_only_cache_serves_a_cached_run_and_refuses_a_call_before_it_is_paid(judgebench, finished, monkeypatch):
    # The superuser can write to any file, so a file's mode would show nothing.
    monkeypatch.setattr(ReplyStore, "_is_read_only", True)
    assert judgebench(*finished[0]).summary["run"]["usage"]["cached_calls"] == 8
    refused = judgebench(*finished[0], "model.name=other")
    assert refused.code == 2 and "replies.sqlite" in refused.err


def test_a_key_under_models_is_refused_with_what_to_write(judgebench):
    run = judgebench(
        "task=generate", questions(1), "models=[gpt-6-luna,claude]", "models.base_url=http://127.0.0.1:9/v1"
    )
    assert run.code == 2 and "as a preset" in run.err


class Weather:
    """Delays and fails calls at random, and may press Ctrl-C."""

    def __init__(self, seed):
        self.rng, self.lock, self.calm = random.Random(seed), threading.Lock(), True
        self.answered, self.calls_until_interrupt = Counter(), None

    def around(self, reply):
        def respond(body):
            with self.lock:
                delay, fails = self.rng.random() / 100, not self.calm and self.rng.random() < 0.1
                if self.calls_until_interrupt is not None:
                    self.calls_until_interrupt -= 1
                    if self.calls_until_interrupt == 0:
                        _thread.interrupt_main()
            time.sleep(delay)
            if fails:
                return refusal(503, "busy")
            self.answered[content_hash(body)] += 1
            return reply(body)

        return respond


def verdict(body):
    number = int(content_hash(body["messages"])[:4], 16)
    return f"[[{'ABC'[number % 3]}]]" if "[[A]]" in str(body) else f"[[{number % 10 + 1}]]"


@pytest.mark.parametrize("seed", range(6))
def test_whatever_happens_on_the_way_the_finished_run_equals_a_clean_one(judgebench, serve, seed):
    weather, rng = Weather(seed), random.Random(seed)
    players, judges = serve(weather.around(content_hash)), serve(weather.around(verdict))
    roles = {"model": players, "judge_model": judges}
    keys = [[], ["judge=pairwise"], ["judge=reference", "generation.samples=2"]][seed % 3]
    roles |= {"baseline": players} if "judge=pairwise" in keys else {}
    for role, server in roles.items():
        keys += [*served(role, server), f"{role}.price={{input:0,output:1000}}", f"{role}.concurrency=3"]
    keys += [questions(8, turns=2), *SHORT, "max_failure_rate=1"]
    clean = judgebench(*keys, "cache_dir=clean")
    needed, weather.answered, weather.calm, interruptions = weather.answered, Counter(), False, 0
    for _ in range(4):
        budget, paid_before = rng.choice([0.02, 0.05, 0.1]), weather.answered.total()
        # The first call of a run always fits its budget, so the interruption comes while it waits.
        weather.calls_until_interrupt = 1 if rng.random() < 0.2 else rng.choice([None, 2])
        run = judgebench(*keys, f"budget_usd={budget}", out="same")
        assert run.code in (0, 3, 130), run.err
        interruptions += run.code == 130
        time.sleep(0.05)
        assert 0.005 * (weather.answered.total() - paid_before) <= budget + 1e-9
    weather.calm, weather.calls_until_interrupt = True, None
    finished = judgebench(*keys, out="same")
    assert all(finished.rows(name) == clean.rows(name) for name in ("answers", "judgments"))
    assert finished.summary["estimates"] == clean.summary["estimates"]
    # Only a reply that was still on its way at an interruption is asked for twice.
    assert weather.answered.keys() == needed.keys()
    assert weather.answered.total() - needed.total() <= interruptions * 3 * len(roles)
