"""Queues the requests of a back end that blocks while it works, such as a local model or a provider's batch."""

import asyncio
import heapq
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from itertools import count

from judgebench.messages import worded
from judgebench.models.loop import background_loop, current_work, on_callers_thread
from judgebench.models.requests import Reply, Request
from judgebench.models.turns import place_in_line

# A reply is saved, and the next turn of its conversation is asked for, within this many turns of the loop.
_TURNS_TO_TAKE_A_REPLY = 4


class RequestQueue:
    """Holds the requests that the loop puts in, for the back end to take out, those of the earliest case first."""

    def __init__(self, requests: Iterable[Request] = (), is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self._waiting = [(place_in_line(), request) for request in requests]
        # Once this is true, nobody wants another reply.
        self.is_cancelled = is_cancelled

    def put(self, request: Request) -> None:
        heapq.heappush(self._waiting, (place_in_line(), request))

    def take(self) -> Request | None:
        return heapq.heappop(self._waiting)[1] if self._waiting else None

    def take_all(self) -> list[Request]:
        return list(iter(self.take, None))

    def waiting(self) -> list[Request]:
        return [request for _, request in list(self._waiting)]


class Backlog:
    """Has a back end work through its queue on the caller's thread, and hands each reply to the task that awaits it."""

    def __init__(self, work_through: Callable[[RequestQueue], Iterator[Reply]], waits_for_all: bool) -> None:
        self._work_through, self._waits_for_all, self._work = work_through, waits_for_all, current_work()
        self._queue, self._numbers = RequestQueue(is_cancelled=self._work.is_cancelled), count()
        self._awaited: dict[int, tuple[Request, asyncio.Future[Reply]]] = {}
        self._worker: asyncio.Task[None] | None = None

    async def reply(self, request: Request) -> Reply:
        number, reply = next(self._numbers), asyncio.get_running_loop().create_future()
        self._awaited[number] = request, reply
        self._queue.put(replace(request, id=number, on_piece=None))
        if self._worker is None or self._worker.done():
            self._worker = self._work.start(self._keep_working())
        try:
            with self._work.busy(-1):
                return await reply
        except asyncio.CancelledError:
            if reply.cancelled() or not (task := asyncio.current_task()):
                raise
            # It has been paid for, so the task ends only after saving it.
            task.cancel()
            return reply.result()

    async def _keep_working(self) -> None:
        while self._awaited and not self._work.is_cancelled():
            if self._waits_for_all:
                await self._work.idle()
            try:
                with self._work.busy():
                    await self._work.settled()
                    await on_callers_thread(self._take_replies)
            except Exception as error:
                self._queue.take_all()
                while self._awaited:
                    if not (reply := self._awaited.popitem()[1][1]).done():
                        reply.set_exception(error)
            else:
                # A back end that was told to stop is not to blame for the requests that it left.
                if self._work.is_cancelled():
                    return
                for number in self._awaited.keys() - {request.id for request in self._queue.waiting()}:
                    await self._deliver(Reply(id=number, error=worded("back_end_gave_no_reply")))

    def _take_replies(self) -> None:
        replies = self._work_through(self._queue)
        try:
            for reply in replies:
                # The back end goes on only once the reply is saved, and its sequel is next in the queue.
                asyncio.run_coroutine_threadsafe(self._deliver(reply), background_loop()).result()
                # After its last reply, a back end may still have to tidy up.
                if self._awaited and self._queue.is_cancelled():
                    break
        finally:
            if isinstance(replies, Generator):
                replies.close()

    async def _deliver(self, delivered: Reply) -> None:
        if delivered.id not in self._awaited:
            return
        request, reply = self._awaited[delivered.id]
        if delivered.partial:
            if request.on_piece:
                request.on_piece(delivered.text)
            return
        del self._awaited[delivered.id]
        if not reply.done():
            reply.set_result(replace(delivered, id=request.id))
        for _ in range(_TURNS_TO_TAKE_A_REPLY):
            await asyncio.sleep(0)
        while self._work.unsaved:
            await asyncio.sleep(0.01)
