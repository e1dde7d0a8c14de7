"""Replicas on a real local Ray cluster."""

import os
import signal
import sys
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pytest

from judgebench.errors import CallsFailedError, InputError
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backlog import RequestQueue
from judgebench.models.client import build_backend
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Request, Sampling
from judgebench.records import Message

pytestmark = pytest.mark.slow

REQUESTS = [
    Request(id=n, messages=(Message("user", f"Count to {n}." * n),), sampling=Sampling(max_new_tokens=24))
    for n in range(1, 13)
]


def settings_of(folder):
    return HfSettings(path=str(folder), chat_template="vicuna", dtype="float32")


def pid_of(replica):
    import ray

    return ray.get(replica.__ray_call__.remote(lambda _: os.getpid()))


def test_answers_and_verdicts_equal_a_single_processs_and_share_its_cache(judgebench, checkpoint, monkeypatch):
    arguments = ["benchmark=starter", "limit=3", "generation.max_new_tokens=8", "judge.verdict=logprobs"]
    for role in ("model", "judge_model"):
        arguments += [f"{role}=hf", f"{role}.path={os.path.relpath(checkpoint)}"]
        arguments += [f"{role}.chat_template=vicuna", f"{role}.dtype=float32"]
    alone = judgebench(*arguments, "max_turns=1")
    spread = judgebench(*arguments, "max_turns=1", "ray.replicas=2", "cache_dir=other")
    assert (alone.code, spread.code) == (0, 0), alone.err + spread.err
    assert spread.summary["run"]["usage"]["calls"] == 6
    assert spread.rows("answers") == alone.rows("answers")
    scores = [row["score"] for row in alone.rows("judgments")]
    assert [row["score"] for row in spread.rows("judgments")] == pytest.approx(scores, abs=1e-4)

    monkeypatch.setitem(sys.modules, "ray", None)
    cached = judgebench(*arguments, "max_turns=1", "ray.replicas=2")
    assert (cached.code, cached.summary["run"]["usage"]["calls"]) == (0, 0)
    uncached = judgebench(*arguments, "ray.replicas=2", "cache_dir=empty")
    assert uncached.code == 2
    assert "pip install '.[ray]'" in uncached.err


def test_a_replica_killed_in_mid_run_loses_nothing(cluster, checkpoint, caplog):
    model = build_backend(settings_of(checkpoint), ray=RaySettings(replicas=1, chunk_size=4))
    replies = model.work_through(RequestQueue(REQUESTS))
    first = next(replies)
    os.kill(pid_of(model._pool._replicas[0]), signal.SIGKILL)
    texts = sorted((reply.id, reply.text, reply.error) for reply in [first, *replies])
    assert texts == sorted(
        (r.id, r.text, None) for r in build_backend(settings_of(checkpoint)).work_through(RequestQueue(REQUESTS))
    )
    assert "died, and was replaced" in caplog.text

    successor = psutil.Process(pid_of(model._pool._replicas[0]))
    model.close()
    successor.wait(60)


def test_a_local_cluster_keeps_to_loopback_and_its_failures_are_plain(cluster, checkpoint, tmp_path, monkeypatch):
    from judgebench.models.cluster import pool

    listening = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            # The process that would ask the clouds' metadata services.
            assert not any(word.endswith("dashboard.py") for word in process.cmdline())
            listening |= {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
    assert {ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in listening} == {True}, listening

    def ask(folder=checkpoint, **ray):
        return list(build_backend(settings_of(folder), ray=RaySettings(**ray)).work_through(RequestQueue(REQUESTS[:1])))

    with pytest.raises(InputError, match="Ray finds 0 GPUs, which is too few for 2 replicas with 1 each"):
        ask(replicas=2, gpus_per_replica=1)

    with monkeypatch.context() as patch:
        # As on a cluster that might grow. The connection is the local one.
        patch.setattr("judgebench.models.backends.hf.settings.connect", lambda address: None)
        with pytest.raises(InputError, match=r"No replica of .* started in 0\.2 s\. Each needs 1 GPUs"):
            ask(address="auto", gpus_per_replica=1, start_timeout=0.2)

    # The folder goes missing between the driver's check and the replica's.
    with monkeypatch.context() as patch:
        patch.setattr(pool, "portable", lambda model: settings_of(tmp_path))
        with pytest.raises(InputError) as raised:
            ask(replicas=1)
    assert str(raised.value) == f"{tmp_path} holds no config.json, so it is not a Hugging Face model. Check .path."

    class Dying:
        def __init__(self, *settings):
            pass

        def ready(self):
            pass

        def complete(self, requests):
            os._exit(1)

    monkeypatch.setattr(pool, "Replica", Dying)
    replies = build_backend(settings_of(checkpoint), ray=RaySettings(replicas=1, chunk_size=1)).work_through(
        RequestQueue(REQUESTS)
    )
    assert next(replies).error == "its replica died 3 times"
    with pytest.raises(CallsFailedError, match="died 4 times in a row"):
        next(replies)
