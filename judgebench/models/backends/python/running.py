"""Runs a user's function, plain or async, where it can hold up neither a time-out nor the end of the process."""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from judgebench.messages import worded
from judgebench.models.backends.app import AppError
from judgebench.models.loop import background_loop
from judgebench.models.overruns import leave_behind, still_running
from judgebench.models.transport.retries import TransientError

# In seconds: the least that a call which overran is given to end, before those that wait for it fail.
_SHORTEST_GRACE = 10
_LOOK_EVERY_SECONDS = 0.01


def _failure(error: BaseException) -> TransientError:
    return TransientError(f"{type(error).__name__}: {error}")


async def _awaited(pending: Awaitable[object], ended: threading.Event) -> object:
    try:
        return await pending
    except (Exception, SystemExit, KeyboardInterrupt) as error:  # whatever the user's code raises fails that call
        raise _failure(error) from None
    finally:
        ended.set()


class Runner:
    """Keeps to `concurrency`, counting the calls that overran and have not ended."""

    def __init__(self, function: Callable[..., object], concurrency: int, timeout: float) -> None:
        self._function, self._concurrency = function, concurrency
        self._grace = max(timeout, _SHORTEST_GRACE)
        self._running = 0

    async def room(self) -> None:
        while len(overruns := still_running(self._function)) + self._running >= self._concurrency:
            if len(overruns) >= self._concurrency and time.monotonic() - overruns[-1].since > self._grace:
                raise AppError(worded("function_stuck", count=len(overruns)))
            await asyncio.sleep(_LOOK_EVERY_SECONDS)

    async def result(self, question: str, optional: dict[str, object]) -> object:
        ended = threading.Event()
        self._running += 1
        try:
            result = await _in_a_thread(lambda: self._function(question, **optional), ended)
            if not inspect.isawaitable(result):
                return result
            ended = threading.Event()
            # Not our own loop, which an app that blocks would hold up.
            loop = background_loop("judgebench-app")
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(result, ended), loop))
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                leave_behind(self._function, ended)
                raise
            raise _failure(error) from None
        finally:
            self._running -= 1


def _in_a_thread(function: Callable[[], object], ended: threading.Event) -> Awaitable[object]:
    outcome: Future[object] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(_failure(error))
        ended.set()

    threading.Thread(target=run, name="judgebench-app-call", daemon=True).start()
    return asyncio.wrap_future(outcome)
