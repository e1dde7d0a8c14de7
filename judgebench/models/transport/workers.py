"""Makes calls concurrently, in a thread of their own, so that callers stay synchronous even inside an event loop."""

import asyncio
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

from judgebench.models.feed import Feed
from judgebench.models.interface import Reply, Request

_LOOK_EVERY_SECONDS = 0.1
# What it returns is done once the reader has dealt with the reply.
Emit = Callable[[Reply], asyncio.Future[None]]
Ask = Callable[[Request], Awaitable[Reply]]
# Opens what the workers share. It may emit partial replies.
Connect = Callable[[Emit], AbstractAsyncContextManager[Ask]]


def concurrent_replies(feed: Feed, connect: Connect, concurrency: int) -> Generator[Reply, None, None]:
    """Each reply as soon as it is ready. The first error of any worker ends them all, and is raised."""

    async def work(request: Request, ask: Ask, emit: Emit, places: asyncio.Semaphore) -> None:
        reply = await ask(request)
        if request.on_arrival:
            request.on_arrival(reply)
        # No further call until this reply is saved.
        await emit(reply)
        places.release()

    async def run_workers(emit: Emit) -> None:
        places = asyncio.Semaphore(concurrency)
        try:
            async with connect(emit) as ask, asyncio.TaskGroup() as workers:
                while await places.acquire() and (request := await _next_in(feed)):
                    workers.create_task(work(request, ask, emit, places))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    return _stream_from_thread(run_workers, feed.cancelled)


async def _next_in(feed: Feed) -> Request | None:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # The loop may have closed already.
            loop.call_soon_threadsafe(changed.set)

    feed.on_change = wake
    while (request := feed.take()) is None and not feed.exhausted:
        await changed.wait()
        changed.clear()
    return request


def _finish(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def _stream_from_thread(
    produce: Callable[[Emit], Coroutine[Any, Any, None]], cancelled: threading.Event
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
        while not cancelled.is_set():
            with suppress(queue.Empty):
                return results.get(timeout=_LOOK_EVERY_SECONDS)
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
