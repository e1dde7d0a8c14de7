"""Runs a coroutine in its own thread, so that callers stay synchronous even inside an event loop."""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any

from judgebench.models.interface import Reply

_LOOK_EVERY_SECONDS = 0.1
# What it returns is done once the reader has dealt with the reply.
Emit = Callable[[Reply], asyncio.Future[None]]


def _finish(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def stream_from_thread(
    produce: Callable[[Emit], Coroutine[Any, Any, None]], cancelled: threading.Event | None = None
) -> Generator[Reply, None, None]:
    """Yields what `produce` emits and raises what it raises. Closing the generator cancels it, as `cancelled` does."""
    results: queue.SimpleQueue[tuple[Reply, asyncio.Future[None]] | BaseException | None] = queue.SimpleQueue()
    loop = asyncio.new_event_loop()

    def emit(reply: Reply) -> asyncio.Future[None]:
        results.put((reply, taken := loop.create_future()))
        return taken

    task = loop.create_task(produce(emit))

    def run() -> None:
        try:
            loop.run_until_complete(task)
            results.put(None)
        except BaseException as error:
            results.put(error)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    def next_result() -> tuple[Reply, asyncio.Future[None]] | BaseException | None:
        while not (cancelled and cancelled.is_set()):
            with suppress(queue.Empty):
                return results.get(timeout=_LOOK_EVERY_SECONDS if cancelled else None)
        return None

    thread = threading.Thread(target=run, name="judgebench-api", daemon=True)
    thread.start()
    try:
        while (result := next_result()) is not None:
            if isinstance(result, BaseException):
                raise result
            reply, taken = result
            yield reply
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(_finish, taken)
    finally:
        with suppress(RuntimeError):  # The loop may have closed already.
            loop.call_soon_threadsafe(task.cancel)
        thread.join(timeout=2)
