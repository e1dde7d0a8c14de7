import json
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from judgebench.errors import CallsFailedError, InputError
from judgebench.models.backends.openai.batches import job, service
from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.budget import BudgetError
from judgebench.models.caller import Caller
from judgebench.models.loop import wait_for
from tests.app_server import running_app
from tests.batch_server import EXPIRED, BatchServer
from tests.harness import served, write_jsonl
from tests.loopback_server import Response, completion, refusal
from tests.models.asking import ask, build_model, echo, numbered, preset, replies, streamed

# The stand-in's replies use 10 tokens in and 5 out: $20 at this price, and $10 in a batch.
PRICE = {"input": 1e6, "output": 2e6}


@pytest.fixture
def server():
    with BatchServer(echo) as server:
        yield server


@pytest.fixture
def model(server, tmp_path):
    def make(budget=None, local_only=False, **changes):
        values = {"name": "m", "base_url": server.base_url, "retry_wait": 0, "max_retries": 0, "batch": True}
        settings = OpenAISettings(**values | {"price": PRICE} | changes)
        return build_model(settings, tmp_path, budget, local_only)

    return make


def texts(model, requests):
    return [reply.error or reply.text for reply in replies(model, requests)]


def sent(server):
    return [[echo(row["body"]) for row in batch] for batch in server.rows]


def abandon(server, model, requests):
    """Leaves a batch at the provider, as a run that lost its connection does."""
    server.before = lambda method, route: refusal(503, "down") if route.startswith("batches/") else None
    with pytest.raises(CallsFailedError, match="Run the same command again"):
        replies(model(timeout=0.2), requests)
    server.before = lambda method, route: None


def test_results_join_by_id_at_half_price_and_share_the_cache(server, model):
    requests = [*numbered(3), ask("日本\u2028語", 3), ask("q0", 4)]
    assert texts(model(batch=False), requests[:1]) == ["q0"]
    batched = model()
    assert texts(batched, requests) == ["q0", "q1", "q2", "日本\u2028語", "q0"]
    assert sent(server) == [["q1", "q2", "日本\u2028語"]] and batched.meter.cost == 30
    assert all(reply.cached for reply in replies(model(batch=False), requests))


def test_a_row_is_the_body_of_an_ordinary_call(server, model, tmp_path):
    server.respond = lambda body: completion("[[A]]", top_logprobs={"A": 0.6, "B": 0.2})
    request = replace(ask(symbols=("A", "B"), temperature=0.5), json_schema='{"type": "object"}')
    batched = model(system_prompt="Be fair.", extra_body={"n": 1})
    (reply,) = replies(batched, [request])
    ordinary = wait_for(Caller().call(batched, replace(request, urgent=True)))
    assert server.rows[0][0]["body"] == server.requests[0] and "response_format" in server.requests[0]
    assert reply == ordinary and reply.symbol_probabilities == pytest.approx({"A": 0.75, "B": 0.25})
    assert batched.meter.cost == 10 + 20


def test_streams_do_not_wait_and_cost_the_standard_price(server, model):
    batched = model()
    assert list(streamed(batched, ask("a b")))[:2] == ["a", " b"]
    assert not server.batches and batched.meter.cost == 20


def test_an_expired_batch_keeps_its_finished_rows_and_only_the_rest_are_sent_again(server, model):
    server.respond = lambda body: {"q1": EXPIRED, "q2": refusal(500, "broke")}.get(echo(body), echo(body))
    first = model(budget=1e6)
    found = texts(first, numbered(3))
    assert found[0] == "q0" and "window expired" in found[1] and found[2] == "HTTP 500: broke"
    assert (first.meter.calls, first.meter.cost) == (3, 10)
    server.respond = echo
    assert texts(model(), numbered(3)) == ["q0", "q1", "q2"] and sent(server)[1] == ["q1", "q2"]


def test_missing_rows_and_unsendable_prompts_are_failures(server, model):
    server.respond = lambda body: None if echo(body) == "q1" else echo(body)
    batched = model()
    found = texts(batched, [*numbered(2), ask("\ud800", 2)])
    assert found == ["q0", "the batch ended with no result for it", "the prompt is not valid Unicode"]
    assert batched.meter.estimated_calls == 1


def test_a_failed_batch_is_free_and_says_why(server, model):
    server.after = lambda method, route: server.fail(0, "invalid_request", "no such model") if server.batches else None
    batched = model()
    assert texts(batched, numbered(2)) == ["the batch failed: no such model"] * 2 and batched.meter.cost == 0


def test_a_refused_schema_stops_the_run_after_the_other_replies_are_saved(server, model, monkeypatch):
    monkeypatch.setattr(service, "MOST_REQUESTS", 1)
    server.respond = lambda body: refusal(400, "No response_format here") if "response_format" in body else "fine"
    requests = [replace(ask("q0"), json_schema="{}"), ask("q1", 1)]
    with pytest.raises(InputError, match="structured_output=false"):
        replies(model(), requests)
    assert model().missing(requests) == requests[:1]


def test_files_are_split_at_the_documented_limits():
    assert [len(part) for part in service.input_files((str(n), b"x") for n in range(100_001))] == [50_000, 50_000, 1]
    megabyte = bytes(1_000_000)
    assert [len(part) for part in service.input_files((str(n), megabyte) for n in range(201))] == [200, 1]


def test_all_parts_are_sent_before_any_is_waited_for(server, model, monkeypatch):
    monkeypatch.setattr(service, "MOST_REQUESTS", 2)
    abandon(server, model, numbered(5))
    assert sent(server) == [["q0", "q1"], ["q2", "q3"], ["q4"]]
    assert texts(model(), numbered(5)) == [f"q{n}" for n in range(5)] and len(server.batches) == 3


def test_a_batch_too_large_for_the_queue_is_sent_in_smaller_ones(server, model):
    server.most_queued = 2
    batched = model()
    assert texts(batched, numbered(8)) == [f"q{n}" for n in range(8)] and batched.meter.cost == 80
    assert [len(batch) for batch in server.rows] == [8, 4, 2, 4, 2, 2, 2]
    server.most_queued = 0
    with pytest.raises(CallsFailedError, match="Enqueued token limit"):
        replies(model(timeout=0.1), [ask("more")])


@pytest.mark.parametrize(("moment", "killed_at"), [("before", "batches"), ("after", "batches"), ("after", "batches/")])
@pytest.mark.slow
def test_a_killed_process_never_pays_twice(server, model, tmp_path, moment, killed_at):
    script = "import sys, types; from tests.models.asking import *; "
    script += "replies(served_by(types.SimpleNamespace(base_url=sys.argv[1]), sys.argv[2], batch=True), numbered(3))"

    def kill(method, route):
        if route.startswith(killed_at):
            process.kill()
            process.wait()
            return Response(dropped=True)

    setattr(server, moment, kill)
    process = subprocess.Popen([sys.executable, "-c", script, server.base_url, tmp_path])
    assert process.wait(60) == -signal.SIGKILL
    setattr(server, moment, lambda method, route: None)
    # Newer batches push it off the first page of the list.
    for number in range(3):
        replies(model(), [ask(f"other{number}")])
    assert texts(model(), numbered(3)) == ["q0", "q1", "q2"]
    assert [batch for batch in sent(server) if "q0" in batch] == [["q0", "q1", "q2"]]


def test_a_lost_answer_to_create_makes_no_second_batch(server, model):
    server.after = lambda method, route: Response(dropped=True) if (method, route) == ("POST", "batches") else None
    assert texts(model(max_retries=3), numbered(2)) == ["q0", "q1"] and len(server.batches) == 1


def test_a_rerun_with_other_requests_pays_for_each_once(server, model, tmp_path):
    requests = numbered(5)
    abandon(server, model, requests[:3])
    assert texts(model(), requests[2:]) == ["q2", "q3", "q4"]
    server.files.clear()
    last = model()
    assert texts(last, requests) == [f"q{n}" for n in range(5)] and last.meter.cost == 20
    assert sent(server) == [["q0", "q1", "q2"], ["q3", "q4"]]
    with closing(sqlite3.connect(tmp_path / "batches.sqlite")) as ledger:
        assert not ledger.execute("SELECT file FROM requests UNION SELECT file FROM batches").fetchall()


def test_a_run_stopped_while_reading_results_reads_the_rest_later(server, model):
    with closing(model().backend.complete(numbered(4))) as arriving:
        next(arriving)
    assert texts(model(), numbered(4)) == ["q0", "q1", "q2", "q3"] and len(server.batches) == 1


def test_two_runs_at_once_share_a_batch(server, model, monkeypatch):
    both, ended = threading.Barrier(2, timeout=20), job.ended
    monkeypatch.setattr(job, "ended", lambda *arguments: (both.wait(), ended(*arguments))[1])
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: texts(model(), numbered(2)), range(2))) == [["q0", "q1"]] * 2
    assert len(server.batches) == 1


def test_two_runs_that_wait_on_several_batches_pay_for_each_row_once(server, model, monkeypatch):
    monkeypatch.setattr(service, "MOST_REQUESTS", 10)
    abandon(server, model, numbered(40))
    slow, quick, ended = model(), model(), job.ended

    def overtaken(*arguments):
        monkeypatch.setattr(job, "ended", ended)
        replies(quick, numbered(40))
        return ended(*arguments)

    monkeypatch.setattr(job, "ended", overtaken)
    assert texts(slow, numbered(40)) == [f"q{n}" for n in range(40)]
    assert sum(map(len, server.rows)) == 40 and slow.meter.cost + quick.meter.cost == 400


@pytest.mark.parametrize("retries", [0, 1])
@pytest.mark.parametrize(
    "fault", [refusal(404, "No such file"), Response(raw=b"<html>Sign in</html>"), Response(raw=b"")]
)
def test_results_that_could_not_be_fetched_are_collected_on_the_next_try(server, model, fault, retries):
    faults = [fault]
    server.before = lambda method, route: faults.pop() if faults and route.endswith("/content") else None
    if not retries:
        with pytest.raises(CallsFailedError, match="Run the same command again"):
            replies(model(), numbered(3))
    assert texts(model(max_retries=retries), numbered(3)) == ["q0", "q1", "q2"] and len(server.batches) == 1


def test_a_gateways_page_in_place_of_a_status_is_waited_out(server, model):
    faults = [Response(raw=b"<html>Sign in</html>", headers={"Content-Type": "text/html"})]
    server.before = lambda method, route: faults.pop() if faults and route.startswith("batches/") else None
    assert texts(model(), numbered(1)) == ["q0"]


def test_results_that_the_provider_has_discarded_are_failures(server, model):
    abandon(server, model, numbered(1))
    server.batches[0]["created_at"] -= 31 * 24 * 3600
    server.before = lambda method, route: refusal(404, "No such file") if route.endswith("/content") else None
    assert texts(model(), numbered(1)) == ["the batch ended with no result for it"]


def test_batches_grow_back_once_a_full_queue_has_room(server, model, monkeypatch):
    monkeypatch.setattr("judgebench.models.backends.openai.batches.job.LONGEST_PAUSE", 0.01)

    def full_at_first(method, route):
        server.most_queued = 0 if len(server.batches) <= 12 else 50_000

    server.before = full_at_first
    assert texts(model(), numbered(1000)) == [f"q{n}" for n in range(1000)]
    assert [len(batch) for batch in server.rows[12:]] == [1, 2, 4, 8, 16, 32, 64, 128, 256, 489]


def test_rows_that_the_server_broke_on_are_sent_again_and_no_file_stays(server, model):
    def respond(body):
        broken = echo(body) == "q2" or (echo(body) == "q1" and len(server.batches) == 1)
        return refusal(500, "broke") if broken else refusal(400, "bad") if echo(body) == "q3" else echo(body)

    server.respond, batched = respond, model(max_retries=2, budget=1e6)
    assert texts(batched, numbered(4)) == ["q0", "q1", "HTTP 500: broke", "HTTP 400: bad"]
    assert sent(server)[1:] == [["q1", "q2"], ["q2"]] and batched.meter.cost == 20 and not server.files


def test_a_batch_holds_only_what_the_budget_covers(server, model):
    requests = numbered(5, max_new_tokens=5)
    most = model().meter.most(requests[0])
    assert most == model(batch=False).meter.most(requests[0]) / 2
    with pytest.raises(BudgetError):
        replies(model(budget=most - 1), requests)
    assert not server.files
    assert len(replies(model(budget=3 * most), requests)) == 5 and [len(batch) for batch in server.rows] == [3, 2]


def test_a_batch_already_sent_is_collected_whatever_the_budget_and_counts_against_it(server, model):
    requests = numbered(3)
    abandon(server, model, requests[1:])
    poor = model(budget=1)
    with pytest.raises(BudgetError):
        replies(poor, requests)
    assert len(poor.missing(requests)) == 1 and poor.meter.cost == 20 and len(server.batches) == 1


def test_a_batch_that_was_never_created_needs_the_budget_again(server, model):
    server.before = lambda method, route: refusal(500, "broke") if (method, route) == ("POST", "batches") else None
    with pytest.raises(CallsFailedError):
        replies(model(), numbered(2))
    server.before = lambda method, route: None
    with pytest.raises(BudgetError):
        replies(model(budget=1), numbered(2))
    assert not server.batches


def test_a_batch_that_this_key_cannot_see_is_not_sent_again(server, model):
    abandon(server, model, numbered(2))
    server.before = lambda method, route: refusal(404, "No batch found") if route.startswith("batches/") else None
    with pytest.raises(InputError, match="does not know the batch batch_0"):
        replies(model(), numbered(2))
    assert len(server.batches) == 1


@pytest.mark.parametrize(("status", "advice"), [(404, "batch=false"), (401, "Check the key in KEY")])
def test_refusals_say_what_to_do_and_hide_the_key(server, model, monkeypatch, status, advice):
    monkeypatch.setenv("KEY", "very-secret-key")
    server.before = lambda method, route: refusal(status, "Not for very-secret-key")
    with pytest.raises(InputError, match=advice) as raised:
        replies(model(api_key_env="KEY"), numbered(1))
    assert "very-secret" not in str(raised.value)


def test_local_only_refuses_to_redirect_an_upload(server, model, monkeypatch):
    with BatchServer(echo) as other:
        monkeypatch.setattr("judgebench.models.hosts.is_this_machine", lambda host: host != "localhost")
        elsewhere = other.base_url.replace("127.0.0.1", "localhost")
        server.before = lambda method, route: Response(307, {}, {"Location": f"{elsewhere}/files"})
        with pytest.raises(InputError, match="local_only"):
            replies(model(local_only=True), numbered(1))
        assert not other.files


def test_a_newer_record_is_refused(server, model, tmp_path):
    with closing(sqlite3.connect(tmp_path / "batches.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="format 2"):
        replies(model(), numbered(1))


@pytest.mark.parametrize("name", ["ollama", "vllm-serve", "azure", "claude"])
def test_servers_without_these_batches_are_refused(name):
    with pytest.raises(ValueError, match="Batch API"):
        preset(name, name="m", base_url="http://localhost:1/v1", batch=True)


def batched(role, server):
    return [
        *served(role, server),
        *(f"{role}.{key}" for key in ("batch=true", "retry_wait=0", "price.input=1000", "price.output=2000")),
    ]


def test_a_run_answers_and_judges_in_batches(judgebench, server):
    server.respond = lambda body: "[[7]]" if body["model"] == "judge_model" else "An answer"
    questions = write_jsonl("q.jsonl", [{"question": f"Q{n}"} for n in range(3)])
    command = [f"questions={questions}", "judge=single", *batched("model", server), *batched("judge_model", server)]
    plan = judgebench(*command, "dry_run=true")
    assert "costs $500 in and $1000 out" in plan.out and "through batches" in plan.out and not server.files
    run = judgebench(*command)
    assert run.code == 0 and [row["score"] for row in run.rows("judgments")] == [7] * 3, run.err
    assert "Batch batch_1: completed, 3 of 3 done" in run.err
    assert [len(batch) for batch in server.rows] == [3, 3] and not server.requests
    assert run.summary["run"]["usage"]["cost_usd"] == pytest.approx(6 * 0.01)
    again = judgebench(*(word for word in command if "batch=" not in word), out=run.folder.name)
    assert again.code == 0 and again.summary["run"]["usage"]["calls"] == 0


def test_turning_batches_off_says_that_an_uncollected_one_is_paid_again(judgebench, server):
    server.respond = lambda body: "[[7]]"
    answers = write_jsonl("a.jsonl", [{"question": "Q", "answer": "A"}])
    command = [f"answers={answers}", "judge=single", *batched("judge_model", server), "judge_model.timeout=0.5"]
    server.before = lambda method, route: refusal(503, "down") if route.startswith("batches/") else None
    assert judgebench(*command).code == 3
    run = judgebench(*(word for word in command if "batch=" not in word))
    assert run.code == 0 and "paid for again" in json.dumps(run.summary["notes"])


def test_the_answers_of_an_app_with_no_version_wait_with_their_batch(judgebench, server, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    server.respond = lambda body: "[[7]]"
    questions = write_jsonl("q.jsonl", [{"question": "Q"}])
    with running_app(lambda *_: {"answer": f"call {len(app.bodies)}"}) as app:
        command = [f"questions={questions}", "model=http", f"model.url={app.url}", "judge=single"]
        command += batched("judge_model", server)
        with monkeypatch.context() as patched:
            patched.setattr(job, "ended", interrupt)
            assert judgebench(*command).code == 130
        resumed = judgebench(*command)
        assert (resumed.code, resumed.rows("answers")[0]["text"], len(server.batches)) == (0, "call 1", 1)
        assert "from an earlier run" in json.dumps(resumed.summary["notes"])
        assert judgebench(*command).rows("answers")[0]["text"] == "call 2"
