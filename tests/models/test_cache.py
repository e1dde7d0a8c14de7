import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from judgebench.errors import InputError
from judgebench.models.client import Client
from judgebench.models.interface import Reply, as_model
from judgebench.models.store import ReplyStore
from tests.loopback_server import LoopbackServer, refusal
from tests.models.asking import PRESETS, ask, build_model, echo, numbered, preset, replies, served_by


def python(code):
    start = "import os, sys; from tests.models.asking import *; from judgebench.models.interface import *\n"
    return subprocess.Popen([sys.executable, "-c", start + code], cwd=PRESETS.parents[1])


def cached(backend, folder):
    return Client(as_model(backend), store=ReplyStore(folder))


class Parrot:
    version = "parrot"

    def fingerprint(self):
        return self.version

    def complete(self, requests):
        return (Reply(id=request.id, text=request.messages[0].content) for request in requests)


def test_after_a_failure_exactly_that_call_is_made_again(tmp_path):
    with LoopbackServer(lambda body: refusal(500, "Oops") if echo(body) == "q1" else echo(body)) as server:
        first = replies(served_by(server, tmp_path, max_retries=0), numbered(3))
        server.respond = echo
        model = served_by(server, tmp_path)
        assert model.missing(numbered(3)) == [ask("q1", 1)]
        second = replies(model, numbered(3))
    assert [echo(body) for body in server.requests[3:]] == ["q1"]
    assert second[0] == replace(first[0], cached=True)
    assert (model.meter.calls, model.cached_calls, model.meter.prompt_tokens) == (1, 2, 10)


def test_only_the_same_content_hits(tmp_path):
    with LoopbackServer(echo) as server:
        model = served_by(server, tmp_path)
        replies(model, [ask(), ask(id=1, temperature=0.7)])
    assert model.missing([ask(id=9, seed=5), ask(temperature=0), ask(temperature=0.7)]) == []
    changed = [ask("Hi!"), ask(temperature=0.1), ask(temperature=0.7, seed=1), ask(sample=1), ask(symbols=("A",))]
    assert model.missing(changed) == changed
    assert served_by(server, tmp_path, label="other", concurrency=1).missing([ask()]) == []
    for changes in ({"name": "n"}, {"system_prompt": "Be brief."}, {"base_url": server.base_url + "2"}):
        assert served_by(server, tmp_path, **changes).missing([ask()]) == [ask()]


def test_five_repeats_are_five_calls_and_twins_are_one(tmp_path):
    requests = [ask(id=number, sample=number % 5, temperature=1) for number in range(10)]
    with LoopbackServer(echo) as server:
        for _ in range(2):
            assert [reply.id for reply in replies(served_by(server, tmp_path), requests)] == list(range(10))
    assert len(server.requests) == len({body["seed"] for body in server.requests}) == 5


def test_a_cached_run_needs_no_key_until_a_real_call(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up")
    with LoopbackServer(echo) as server:
        model = served_by(server, tmp_path, api_key_env="MY_KEY")
        replies(model, [ask()])
        monkeypatch.delenv("MY_KEY")
        model.close()
        model.check(ask())
        assert replies(model, [ask()])[0].cached
        with pytest.raises(InputError, match="MY_KEY"):
            replies(model, [ask("New")])
        with pytest.raises(InputError, match="MY_KEY"):
            served_by(server, tmp_path, api_key_env="MY_KEY", name="other").check(ask())


def test_a_cached_run_imports_nothing_heavy(tmp_path):
    stand_in = Parrot()
    stand_in.version = build_model(preset("vicuna"), None).fingerprint()
    replies(cached(stand_in, tmp_path), [ask()])
    run = python(
        f"model = build_model(preset('vicuna'), Path({str(tmp_path)!r})); model.check(ask())\n"
        "assert replies(model, [ask()])[0].text == 'Hi'; model.close()\n"
        "assert not {'torch', 'transformers', 'openai', 'hydra', 'mlflow'} & set(sys.modules)"
    )
    assert run.wait() == 0


def test_replies_from_a_first_download_are_found_by_the_next_run(tmp_path):
    class Downloading(Parrot):
        def complete(self, requests):
            self.version = "commit"
            return super().complete(requests)

    model = cached(Downloading(), tmp_path)
    replies(model, [ask()])
    assert model.missing([ask()]) == []


def test_two_processes_share_a_new_cache_and_being_killed_loses_nothing(tmp_path):
    writers = [
        python(
            "class Parrot:\n"
            "    def fingerprint(self): return 'parrot'\n"
            "    def complete(self, requests):\n"
            "        yield from (Reply(id=request.id) for request in requests[:100])\n"
            "        os.kill(os.getpid(), 9)\n"
            f"replies(Client(as_model(Parrot()), store=ReplyStore(Path({str(tmp_path)!r}))), numbered(300)[{start}::2])"
        )
        for start in (0, 1)
    ]
    assert [writer.wait() for writer in writers] == [-signal.SIGKILL] * 2
    assert cached(Parrot(), tmp_path).missing(numbered(300)) == numbered(300)[200:]


def test_a_damaged_or_newer_cache_is_named(tmp_path):
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        cached(Parrot(), tmp_path).missing([ask()])
    (tmp_path / "replies.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match=r"replies\.sqlite"):
        cached(Parrot(), tmp_path).missing([ask()])
