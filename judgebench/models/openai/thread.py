"""Runs a coroutine in its own thread, so that callers stay synchronous even inside an event loop."""

import asyncio
import queue
import threading
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any

from judgebench.models.interface import Reply

Emit = Callable[[Reply], None]


def stream_from_thread(produce: Callable[[Emit], Coroutine[Any, Any, None]]) -> Generator[Reply, None, None]:
    """Yields what `produce` emits and raises what it raises. Closing the generator cancels it."""
    results: queue.SimpleQueue[Reply | BaseException | None] = queue.SimpleQueue()
    loop = asyncio.new_event_loop()
    task = loop.create_task(produce(results.put))

    def run() -> None:
        try:
            loop.run_until_complete(task)
            results.put(None)
        except BaseException as error:
            results.put(error)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    thread = threading.Thread(target=run, name="judgebench-api", daemon=True)
    thread.start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        with suppress(RuntimeError):  # The loop may have closed already.
            loop.call_soon_threadsafe(task.cancel)
        thread.join(timeout=2)
