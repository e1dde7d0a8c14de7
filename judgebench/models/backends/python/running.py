"""Runs a user's function, plain or async, where it can hold up neither a time-out nor the end of the process."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future

from judgebench.models.transport.retries import TransientError

_LOOPS: list[asyncio.AbstractEventLoop] = []
_STARTING = threading.Lock()


def _apps_loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, because an app's clients and locks stay tied to the loop that first used them."""
    with _STARTING:
        if not _LOOPS:
            _LOOPS.append(asyncio.new_event_loop())
            threading.Thread(target=_LOOPS[0].run_forever, name="judgebench-app", daemon=True).start()
    return _LOOPS[0]


def _failure(error: BaseException) -> TransientError:
    return TransientError(f"{type(error).__name__}: {error}")


async def _awaited(pending: Awaitable[object]) -> object:
    try:
        return await pending
    except (Exception, SystemExit) as error:  # whatever the user's code raises fails that call
        raise _failure(error) from None


async def result_of(function: Callable[[], object]) -> object:
    outcome: Future[object] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(_failure(error))

    threading.Thread(target=run, name="judgebench-app-call", daemon=True).start()
    result = await asyncio.wrap_future(outcome)
    if not inspect.isawaitable(result):
        return result
    try:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(result), _apps_loop()))
    except asyncio.CancelledError as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise _failure(error) from None
