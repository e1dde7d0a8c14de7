"""Runs the event loop that makes every call, and leads from ordinary code into it and back.

The loop has a thread of its own, so a caller stays synchronous even inside a notebook's loop. While the caller waits,
its thread runs whatever would hold the loop up: a model in this process, a provider's batch, a user's check.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_LOOK_EVERY_SECONDS, _SECONDS_TO_END = 0.1, 3
# A reply leads to the next request within this many turns of the loop, however deeply the tasks are nested.
_TURNS_TO_SETTLE = 32
_work: ContextVar["Work"] = ContextVar("work")
_STARTING = threading.Lock()


@cache
def _loop_of(name: str, process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # Either would stop the loop, from any task. The task has it as its outcome all the same.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name=name, daemon=True).start()
    return loop


def background_loop(name: str = "judgebench-calls") -> asyncio.AbstractEventLoop:
    """Gives the process's one loop of this name, since a client stays tied to the loop that first used it."""
    with _STARTING:
        return _loop_of(name, os.getpid())


class Work:
    """Tracks what one waiting thread has under way."""

    def __init__(self, stop: threading.Event | None) -> None:
        self.jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        # For each model that takes its requests in a queue.
        self.backlogs: dict[object, Any] = {}
        # How many replies are waiting for the cache to take them.
        self.unsaved = 0
        self.ended = threading.Event()
        self._stop = stop or threading.Event()
        self._tasks: list[asyncio.Task[Any]] = []
        self._busy = self._changes = 0
        self._quiet = asyncio.Event()

    def is_cancelled(self) -> bool:
        return self.ended.is_set() or self._stop.is_set()

    def start(self, coroutine: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Starts a task that ends with the work at the latest."""
        self._tasks = [*(task for task in self._tasks if not task.done()), asyncio.create_task(coroutine)]
        return self._tasks[-1]

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    @contextmanager
    def busy(self, change: int = 1) -> Iterator[None]:
        """Counts the block as under way, so that `idle` waits for it.

        Inside such a block, `busy(-1)` suspends that while a call is only waiting.
        """
        self._count(change)
        try:
            yield
        finally:
            self._count(-change)

    def _count(self, change: int) -> None:
        self._busy, self._changes = self._busy + change, self._changes + 1
        (self._quiet.clear if self._busy else self._quiet.set)()

    async def settled(self) -> None:
        """Waits until every task has got as far as it can without another reply."""
        seen = None
        while seen != (seen := self._changes):
            for _ in range(_TURNS_TO_SETTLE):
                await asyncio.sleep(0)

    async def idle(self) -> None:
        """Waits until nothing is under way, so that no more requests can come."""
        await self.settled()
        while self._busy:
            await self._quiet.wait()
            await self.settled()


def current_work() -> Work:
    return _work.get()


def wait_for(coroutine: Coroutine[Any, Any, Result], stop: threading.Event | None = None) -> Result:
    """Runs a coroutine on the loop and gives its result. Ctrl-C cancels it, and so does setting `stop`."""
    loop, work, over = background_loop(), Work(stop), threading.Event()
    tasks: list[asyncio.Task[Result]] = []

    def end(_: object) -> None:
        work.ended.set()
        work.cancel()
        over.set()
        work.jobs.put(None)

    def begin() -> None:
        _work.set(work)
        tasks.append(work.start(coroutine))
        tasks[0].add_done_callback(end)

    try:
        loop.call_soon_threadsafe(begin)
        while not work.is_cancelled():
            with suppress(Empty):
                if job := work.jobs.get(timeout=_LOOK_EVERY_SECONDS):
                    job()
    finally:
        if not over.is_set():
            work.ended.set()
            loop.call_soon_threadsafe(work.cancel)
            # Its tasks save what has arrived as they end.
            over.wait(_SECONDS_TO_END)
    if not over.is_set():
        raise asyncio.CancelledError
    return tasks[0].result()


async def on_callers_thread(function: Callable[[], Result]) -> Result:
    """Hands a blocking function to the thread that is waiting for this work, and awaits its result."""
    outcome, context = Future[Result](), copy_context()

    def job() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(context.run(function))
            except Exception as error:
                outcome.set_exception(error)

    with current_work().busy():
        current_work().jobs.put(job)
        return await asyncio.wrap_future(outcome)


async def together(coroutines: Iterable[Coroutine[Any, Any, Result]]) -> list[Result]:
    """Runs coroutines side by side and gives their results in order. The first error ends them all, and is raised."""
    if len(listed := list(coroutines)) == 1:
        return [await listed[0]]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in listed]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return [task.result() for task in tasks]
