"""The queue of a back end that blocks while it works."""

import asyncio
import threading
import time

from judgebench.models.backlog import Backlog
from judgebench.models.loop import wait_for
from tests.models.asking import ask


def test_a_request_that_a_stop_left_unanswered_is_cancelled_and_not_failed(monkeypatch):
    stop, outcomes = threading.Event(), []

    def work_through(queue):
        queue.take_all()
        stop.set()
        return iter(())

    async def call():
        try:
            outcomes.append(await Backlog(work_through, waits_for_all=False).reply(ask("Hi")))
        except asyncio.CancelledError:
            outcomes.append("cancelled")

    # The waiting thread is slow to notice the stop, so the loop gets there first.
    def is_cancelled(work):
        if stop.is_set() and threading.current_thread() is waiting:
            time.sleep(0.1)
        return stop.is_set()

    waiting = threading.current_thread()
    monkeypatch.setattr("judgebench.models.loop.Work.is_cancelled", is_cancelled)
    wait_for(call(), stop)
    assert outcomes == ["cancelled"]
