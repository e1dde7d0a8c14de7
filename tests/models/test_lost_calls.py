"""Calls that are dropped or never end, and replies that cannot be saved."""

import signal
import sqlite3
from collections import Counter

import pytest

from judgebench.errors import CallsFailedError, InputError
from judgebench.models import store
from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.budget import BudgetError
from tests.loopback_server import Response, completion, refusal
from tests.models.asking import ask, build_model, echo, numbered, replies, served_by, streamed


def metered(server, limit):
    """At a dollar for each token of a reply."""
    settings = OpenAISettings(
        name="m", base_url=server.base_url, retry_wait=0, timeout=0.5, price={"input": 0, "output": 1e6}
    )
    return build_model(settings, budget=limit)


@pytest.mark.parametrize(
    "response",
    [Response(dropped=True), Response(raw=b" " * 400, trickle=0.05), refusal(504, "Gone"), Response(raw=b"<")],
)
def test_an_attempt_of_unknown_fate_stays_charged_at_its_limit(serve, response):
    server = serve(lambda _: response)
    model = metered(server, 55)
    with pytest.raises(BudgetError, match=r"Stopped at \$50"):
        replies(model, numbered(20, max_new_tokens=10))
    assert (len(server.requests), model.meter.cost, model.meter.budget.reserved) == (5, 50, 0)


def test_a_retry_waits_for_the_room_that_other_calls_free_and_a_refusal_is_free(serve):
    seen = Counter()

    def respond(body):
        seen[echo(body)] += 1
        first = {"q0": Response(dropped=True), "q1": refusal(429, "Later")}
        return first.get(echo(body), "ok") if seen[echo(body)] == 1 else "ok"

    model = metered(serve(respond), 300)
    assert [reply.text for reply in replies(model, numbered(3, max_new_tokens=100))] == ["ok"] * 3
    assert (model.meter.cost, model.meter.calls, model.meter.estimated_calls, model.meter.budget.reserved) == (
        115,
        3,
        1,
        0,
    )


def test_the_timeout_bounds_a_trickling_reply_and_a_stream(serve):
    model = served_by(serve(lambda _: Response(raw=b" " * 400, trickle=0.02)), timeout=0.3, max_retries=0)
    assert ".timeout of 0.3 s" in replies(model, [ask()])[0].error
    assert ".timeout of 0.3 s" in list(streamed(model, ask()))[-1].error


@pytest.fixture
def locked(serve, tmp_path):
    """A server, its model, and another connection that holds the cache's lock."""
    server = serve(echo)
    model = served_by(server, tmp_path, concurrency=4)
    model.missing([ask()])
    other = sqlite3.connect(tmp_path / "replies.sqlite", isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    yield server, model, other
    other.close()


def test_calls_pause_while_the_cache_is_locked(locked, monkeypatch):
    (server, model, other), made = locked, []
    monkeypatch.setattr(store, "_QUIET_WAIT", 0.5)
    monkeypatch.setattr(store, "inform", lambda *_, **__: (made.append(len(server.requests)), other.rollback()))
    assert len(replies(model, numbered(40))) == 40
    assert (made, model.missing(numbered(40))) == ([4], [])


@pytest.mark.parametrize("ending", [KeyboardInterrupt, CallsFailedError])
def test_what_arrived_is_kept_though_the_lock_outlasts_the_run(locked, monkeypatch, tmp_path, ending):
    server, model, other = locked
    monkeypatch.setattr(store, "_QUIET_WAIT" if ending is KeyboardInterrupt else "_LONGEST_WAIT", 0.7)
    monkeypatch.setattr(store, "inform", lambda *_, **__: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(ending):
        replies(model, numbered(40))
    assert (len(server.requests), len(served_by(server, tmp_path).missing(numbered(40)))) == (4, 36)
    other.rollback()
    assert len(served_by(server, tmp_path).missing(numbered(40))) == 36
    assert not list(tmp_path.glob("unsaved*"))


@pytest.mark.parametrize("row", ["{", "[]", "{}", b"\xff", '{"id": 0, "text": 7, "label_probabilities": null}'])
def test_a_damaged_row_is_named(serve, tmp_path, row):
    model = served_by(serve(echo), tmp_path)
    replies(model, [ask()])
    sqlite3.connect(tmp_path / "replies.sqlite", isolation_level=None).execute("UPDATE replies SET reply = ?", (row,))
    with pytest.raises(InputError, match=r"row 1 of its table 'replies' is damaged"):
        replies(model, [ask()])


def test_a_full_disk_is_named(serve, tmp_path):
    model = served_by(serve(lambda _: completion("long " * 9000)), tmp_path)
    model._store._connected().execute("PRAGMA max_page_count = 4")
    with pytest.raises(InputError, match="disk is full"):
        replies(model, [ask()])
