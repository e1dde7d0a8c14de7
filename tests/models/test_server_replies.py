"""What real servers send, one kind at a time."""

import asyncio
import json
import sqlite3
from itertools import count

import pytest

from judgebench.errors import CallsFailedError
from judgebench.messages import worded
from judgebench.models import transport
from judgebench.models.cache import request_key
from judgebench.models.interface import Reply
from judgebench.models.loop import wait_for
from judgebench.models.settings import ModelSettings
from judgebench.models.store import ReplyStore
from tests.harness import CASES, prompt_of, read_jsonl, served, write_jsonl
from tests.loopback_server import Response, completion, refusal
from tests.models.asking import GRADES, ask, build_model, preset, replies, served_by

NO_ANSWER = worded("reply_only_reasoning")
# The grade or a part of the failure, and the number of calls where two retries are allowed.
JUDGED = {
    "finish_reason_error": ("upstream host hung up", 3),
    "finish_reason_abort": ("abort", 3),
    "finish_reason_model_length": ("cut off", 1),
    "content_is_a_list": (7, 1),
    "lone_surrogate": (6, 1),
    "error_inside_200": ("too long for this model's context window", 1),
    "moderation_403": ("Moderation flagged", 1),
    "logprobs_null_before_the_verdict": (7, 1),
    "logprobs_duplicate_token": (7.2, 1),
    "logprobs_verdict_only_in_later_think_block": (4, 1),
    "logprobs_cover_hidden_reasoning": ("no verdict", 1),
}


@pytest.fixture
def case():
    rows = read_jsonl(CASES / "replies_and_files/server_replies.jsonl")
    return {row["name"]: Response(row["http_status"], row["body"], row["headers"]) for row in rows}


@pytest.fixture
def judge_six(judgebench, serve, case):
    def run(name):
        write_jsonl("six.jsonl", [{"id": n, "question": f"Question {n}?", "answer": f"Answer {n}."} for n in range(6)])
        usual = completion("[[5]]", top_logprobs={"5": 1.0})
        server = serve(lambda body: case[name] if "Answer 3." in prompt_of(body) else usual)
        options = ["judge_model.max_retries=2", "judge_model.retry_wait=0"]
        options += ["judge.verdict=logprobs"] * name.startswith("logprobs")
        outcome = judgebench("answers=six.jsonl", *served("judge_model", server), *options)
        return outcome, sum("Answer 3." in prompt_of(body) for body in server.requests)

    return run


@pytest.mark.parametrize("name", JUDGED)
def test_one_odd_reply_among_six(judge_six, name):
    (right, attempts), (run, made) = JUDGED[name], judge_six(name)
    assert (run.code, made) == (0, attempts), run.err
    rows = run.rows("judgments")
    odd = rows.pop(3)
    assert [row["score"] for row in rows] == [5] * 5
    if isinstance(right, str):
        assert (odd["status"], right in odd["error"]) == ("failed", True)
    else:
        assert odd["score"] == pytest.approx(right, abs=1e-4)
    kept = sqlite3.connect("cache/replies.sqlite").execute("SELECT count(*) FROM replies").fetchone()[0]
    assert kept == 5 + (right == "cut off" or not isinstance(right, str))


@pytest.mark.parametrize("name", ["no_credit_402", "no_credit_402_inside_200"])
def test_no_credit_stops_the_run(judge_six, name):
    run, made = judge_six(name)
    assert (run.code, made, "no credit left" in run.err) == (3, 1, True)


def test_reasoning_tokens_are_counted_once(serve, case):
    apart = case["reasoning_tokens_outside_completion_tokens"]
    within = Response(json=apart.json | {"usage": apart.json["usage"] | {"completion_tokens": 910}})
    for response in (apart, within):
        assert replies(served_by(serve(lambda _, r=response: r)), [ask()])[0].completion_tokens == 910


@pytest.mark.parametrize(("name", "seconds"), [("per_minute_quota_429", 1), ("retry_delay_only_in_body", 40)])
def test_a_rate_limit_is_waited_out(serve, case, monkeypatch, name, seconds):
    waits, sleep, number = [], asyncio.sleep, count()
    monkeypatch.setattr(transport.asyncio, "sleep", lambda wait: (waits.append(wait), sleep(0))[1])
    monkeypatch.setattr(transport, "time", type("Clock", (), {"monotonic": staticmethod(lambda: sum(waits))}))
    [reply] = replies(served_by(serve(lambda _: "fine" if next(number) else case[name])), [ask()])
    assert (reply.text, sum(waits)) == ("fine", seconds)


def test_a_daily_quota_is_not_waited_out(serve, case):
    daily = json.loads(json.dumps(case["per_minute_quota_429"].json).replace("PerMinute", "PerDay"))
    with pytest.raises(CallsFailedError, match="used up"):
        replies(served_by(serve(lambda _: Response(429, daily))), [ask()])


def test_an_empty_answer_beside_reasoning_is_a_failed_answer(judgebench, serve, case):
    server = serve(lambda _: case["empty_content_beside_reasoning"])
    for _ in range(2):
        run = judgebench("task=generate", "question=Six sevens?", *served("model", server))
    assert (run.code, len(server.requests), NO_ANSWER in run.err) == (3, 2, True)


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "reasoning": "Hm."},
        {"content": "\n\n", "reasoning_content": "Hm."},
        {"content": [{"type": "thinking", "thinking": "Hm."}]},
        {"content": "[THINK]Hm.[/THINK]"},
    ],
)
def test_reasoning_alone_is_no_answer(serve, message):
    server = serve(lambda _: Response(json={"choices": [{"message": message, "finish_reason": "stop"}]}))
    assert replies(served_by(server), [ask()])[0].error == NO_ANSWER


class Thinker(ModelSettings):
    weights = property(lambda _: "thinker")
    destinations = property(lambda _: [])

    def complete(self, request):
        return "<think>Hm"


def test_reasoning_alone_is_no_answer_from_any_back_end_or_an_old_cache(tmp_path):
    model = build_model(Thinker(), tmp_path)
    old = [Reply(id=0, text="<think>Hm</think>"), Reply(id=0, completion_tokens=900)]
    for number, reply in enumerate(old):
        wait_for(ReplyStore(tmp_path).put(model.fingerprint(), request_key(ask(f"q{number}")), reply))
    assert [reply.error for reply in replies(model, [ask(f"q{n}", n) for n in range(3)])] == [NO_ANSWER] * 3
    assert model.meter.calls == 1


@pytest.mark.parametrize(
    ("tail", "grade"), [(" No: [[N/A]]", None), (r" No: \[\[4\]\]", "4"), (" No: [\u200b[4\u200b]]", "4"), ("", "9")]
)
def test_the_last_verdict_counts_for_probabilities(serve, tail, grade):
    text = "[[9]]" + tail
    response = completion(text)
    tokens = [{"token": c, "logprob": 0, "top_logprobs": [{"token": c, "logprob": 0}]} for c in text]
    response.json["choices"][0]["logprobs"] = {"content": tokens}
    [reply] = replies(served_by(serve(lambda _: response)), [ask(symbols=GRADES)])
    chances = reply.symbol_probabilities
    assert (chances and max(chances, key=chances.get)) == grade


@pytest.mark.parametrize(
    "wording",
    [
        "This model's maximum context length is 2048 tokens. However, you requested {limit} output tokens and your "
        "prompt contains at least {seen} input tokens, for a total of at least 2049 tokens.",
        "You passed {seen} input tokens and requested {limit} output tokens. However, the model's context length is "
        "only 2048 tokens.",
    ],
)
@pytest.mark.parametrize(("prompt", "limit"), [(1700, 256), (5000, None)])
def test_vllm_gives_only_a_lower_bound_of_the_prompt(serve, wording, prompt, limit):
    def respond(body):
        asked = body["max_tokens"]
        return "ok" if prompt + asked <= 2048 else refusal(400, wording.format(limit=asked, seen=2049 - asked))

    server = serve(respond)
    [reply] = replies(served_by(server), [ask()])
    assert reply.sent["max_tokens"] == limit if limit else "context length" in reply.error
    assert len(server.requests) <= 7


def test_vllm_is_told_every_sampling_setting_and_no_reply_from_without_them_is_reused(serve, tmp_path):
    server = serve(lambda _: "ok")
    requests = [ask(), ask(id=1, temperature=0.7), ask(id=2, temperature=0.7, top_p=0.9)]
    replies(served_by(server, tmp_path), requests)
    model = build_model(preset("vllm", name="m", base_url=server.base_url, concurrency=1), tmp_path)
    assert [reply.cached for reply in replies(model, requests)] == [False] * 3 and not model.missing(requests)
    sent = [[body[key] for key in ("top_p", "top_k", "min_p", "repetition_penalty")] for body in server.requests[3:]]
    assert sent == [[1, -1, 0, 1], [1, -1, 0, 1], [0.9, -1, 0, 1]]


@pytest.mark.parametrize(("route", "more"), [("/openai/v1/", {}), ("", {"api_version": "v1"})])
def test_azures_v1_api(serve, monkeypatch, route, more):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "made-up")
    server = serve(lambda _: "ok")
    settings = preset("azure", name="mine", base_url=server.base_url.removesuffix("/v1") + route, **more)
    replies(build_model(settings, None), [ask()])
    assert (server.paths, server.requests[0]["model"]) == (["/openai/v1/chat/completions"], "mine")
    assert (server.headers[0]["authorization"], server.requests[0]["max_completion_tokens"]) == ("Bearer made-up", 1024)
