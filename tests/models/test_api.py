import asyncio
import threading
import traceback
from dataclasses import replace
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from judgebench.errors import CallsFailedError, InputError
from judgebench.models import transport
from judgebench.models.caller import Caller
from judgebench.models.loop import together, wait_for
from judgebench.models.transport import retry_after
from judgebench.records import Message
from tests.loopback_server import LoopbackServer, Response, completion, refusal
from tests.models.asking import ask, build_model, echo, numbered, preset, replies, served_by

KEY = "made-up-key-0123456789"


def in_turn(*responses):
    remaining = iter(responses)
    return lambda body: next(remaining)


def test_calls_run_together_and_each_reply_keeps_its_id():
    together = threading.Barrier(4, timeout=20)
    with LoopbackServer(lambda body: (together.wait(), echo(body))[1]) as server:
        model = served_by(server, concurrency=4, max_retries=0)
        assert [reply.text for reply in replies(model, numbered(8))] == [f"q{n}" for n in range(8)]
    assert (model.meter.calls, model.meter.prompt_tokens, model.meter.completion_tokens) == (8, 80, 40)


def test_the_body_holds_the_system_prompt_and_no_defaults():
    request = replace(ask(), messages=(Message("system", "Judge."), Message("user", "Hi")))
    with LoopbackServer(echo) as server:
        replies(served_by(server, system_prompt="Be brief."), [request])
    messages = [{"role": "system", "content": "Be brief.\n\nJudge."}, {"role": "user", "content": "Hi"}]
    assert server.requests == [{"model": "m", "messages": messages, "max_tokens": 1024, "temperature": 0}]


def test_a_reasoning_preset_sends_only_what_it_takes_and_records_that(monkeypatch):
    with LoopbackServer(echo) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        [reply] = replies(build_model(preset("gpt-6.2-sol"), None), [ask(max_new_tokens=2048, temperature=0.7)])
    assert reply.sent == {"max_completion_tokens": 2048 + 8192}
    assert set(server.requests[0]) == {"model", "messages", "max_completion_tokens"}
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"


def test_openais_key_goes_to_another_server_only_when_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-mine")
    with LoopbackServer(echo) as server:
        replies(served_by(server), [ask()])
        replies(served_by(server, api_key_env="OPENAI_API_KEY"), [ask()])
    assert [KEY in str(headers) for headers in server.headers] == [False, True]
    assert "org-mine" not in str(server.headers)


def test_azure_gets_its_own_path_and_header(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    with LoopbackServer(echo) as server:
        settings = preset("azure", name="mine", base_url=server.base_url.removesuffix("/v1"))
        replies(build_model(settings, None), [ask()])
    assert server.paths == ["/openai/deployments/mine/chat/completions?api-version=2024-10-21"]
    assert server.headers[0]["api-key"] == KEY


@pytest.mark.parametrize(
    ("response", "error", "message"),
    [
        (refusal(401, f"Incorrect API key: {KEY}, or made-up****6789"), InputError, "Check the key in MY_KEY"),
        (refusal(404, "Nope"), InputError, "has no model m"),
        (refusal(429, "Pay up", code="insufficient_quota"), CallsFailedError, "quota"),
        (refusal(429, "Later", headers={"Retry-After": "86400"}), CallsFailedError, "86400 seconds"),
        (refusal(400, "'max_tokens' is not supported"), InputError, "max_tokens_key=max_completion_tokens"),
        (refusal(400, "Only 1 is supported", param="temperature"), InputError, r"omit=\[temperature\]"),
        (completion("[[A]]"), InputError, "no log-probabilities"),
    ],
)
def test_a_fault_that_every_request_would_meet_stops_at_once(monkeypatch, response, error, message):
    monkeypatch.setenv("MY_KEY", KEY)
    with LoopbackServer(lambda body: response) as server, pytest.raises(error, match=message) as raised:
        replies(served_by(server, api_key_env="MY_KEY", concurrency=2), numbered(20, symbols=("A", "B")))
    assert len(server.requests) <= 2
    assert "6789" not in "".join(traceback.format_exception(raised.value))


def test_a_server_that_is_gone_stops_the_run():
    with LoopbackServer(echo) as server:
        model = served_by(server)
    with pytest.raises(CallsFailedError, match="Cannot reach m at"):
        replies(model, numbered(20))
    assert model.meter.calls == 0


def test_a_server_that_fails_everything_is_not_tried_for_every_question():
    with LoopbackServer(lambda body: refusal(503, "Down")) as server, pytest.raises(CallsFailedError, match="Down"):
        replies(served_by(server, max_retries=0), numbered(200))
    assert len(server.requests) < 50


@pytest.mark.parametrize(
    "response", [refusal(500, "Oops"), Response(json={"choices": None}), Response(json="ok"), Response(raw=b"<html>")]
)
def test_retries_are_bounded_and_end_in_a_failure(response):
    with LoopbackServer(lambda body: response) as server:
        [reply] = replies(served_by(server, max_retries=2), [ask()])
    assert reply.error
    assert len(server.requests) == 3


def test_retry_after_is_honoured(monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(transport.asyncio, "sleep", lambda seconds: (waits.append(seconds), sleep(seconds))[1])
    with LoopbackServer(in_turn(refusal(429, "Slow down", headers={"Retry-After": "0.05"}), "fine")) as server:
        assert replies(served_by(server), [ask()])[0].text == "fine"
    assert 0.05 in waits
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert retry_after({"retry-after": formatdate(0)}) == 0
    assert retry_after({"retry-after": "soon"}) is None


def test_a_burst_of_refusals_is_one_pause(monkeypatch):
    shared = transport.Retries(1, lambda error, failures: error.wait)
    for now, wait, paused_until in [(10, 1, 11), (10.5, 1, 11), (10.75, 5, 15), (20, 1, 21)]:
        monkeypatch.setattr(transport, "time", SimpleNamespace(monotonic=lambda now=now: now))
        shared._pause_everyone(wait)
        assert shared._paused_until == paused_until


def test_a_small_context_shrinks_the_limit_and_a_long_prompt_fails_in_one_attempt():
    def overflow(prompt):
        return refusal(400, f"This model's maximum context length is 100 tokens ({prompt} in the messages, max_tokens)")

    with LoopbackServer(in_turn(overflow(60), completion("cut", "length"), overflow(160))) as server:
        cut, failed = replies(served_by(server, concurrency=1), numbered(2))
    assert (cut.sent["max_tokens"], cut.truncated, cut.error) == (40, True, None)
    assert "maximum context length" in failed.error
    assert len(server.requests) == 3


def test_an_empty_answer_is_an_answer_but_a_missing_one_is_a_failure():
    responses = in_turn("", completion(None), completion("", "length"), completion("Sure", "content_filter"))
    with LoopbackServer(responses) as server:
        empty, absent, thought_only, filtered = replies(served_by(server, concurrency=1), numbered(4))
    assert (empty.text, empty.error) == ("", None)
    assert "no content" in absent.error
    assert "reasoning_tokens" in thought_only.error
    assert "filter" in filtered.error


def test_label_probabilities_come_from_top_logprobs():
    chances = {"A": 0.6, "B": 0.2, "The": 0.2}
    responses = in_turn(completion("So [[A]]", top_logprobs=chances), completion("Unsure", top_logprobs=chances))
    with LoopbackServer(responses) as server:
        read, unread = replies(served_by(server, concurrency=1), numbered(2, symbols=("A", "B", "C")))
    assert read.symbol_probabilities == pytest.approx({"A": 0.75, "B": 0.25, "C": 0})
    assert "no verdict" in unread.error


def test_it_works_inside_a_running_event_loop():
    async def notebook_cell(server):
        return replies(served_by(server), [ask()])[0].text

    with LoopbackServer(echo) as server:
        assert asyncio.run(notebook_cell(server)) == "Hi"


def test_stopping_abandons_the_calls_in_flight():
    stop, release = threading.Event(), threading.Event()
    with LoopbackServer(lambda body: (stop.set(), release.wait(20), "late")[2]) as server:
        model, caller = served_by(server, concurrency=2), Caller()
        with pytest.raises(asyncio.CancelledError):
            wait_for(together(caller.call(model, request) for request in numbered(50)), stop)
        release.set()
    assert len(server.requests) <= 3
