"""Decides whose turn it is: which call gets a model's next free slot, and which model gets a machine's memory."""

import asyncio
import heapq
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from itertools import count

from judgebench.models.loop import current_work

# The number of the case that a task works on. Earlier cases go first, so that cases are finished and not only begun.
case_number = ContextVar("case_number", default=0)
_arrivals = count()


def place_in_line() -> tuple[int, int]:
    """Gives the key by which waiting calls are ordered: their case's number, then their arrival."""
    return case_number.get(), next(_arrivals)


class Slots:
    """Limits the calls in flight. A limit of None is no limit."""

    def __init__(self, limit: int | None) -> None:
        self._free = float("inf") if limit is None else limit
        self._waiting: list[tuple[tuple[int, int], asyncio.Future[None]]] = []

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        else:
            heapq.heappush(self._waiting, (place_in_line(), granted := asyncio.get_running_loop().create_future()))
            try:
                await granted
            except asyncio.CancelledError:
                if not granted.cancelled():
                    self._hand_on()
                raise
        try:
            yield
        finally:
            self._hand_on()

    def _hand_on(self) -> None:
        while self._waiting:
            if not (waiter := heapq.heappop(self._waiting)[1]).done():
                return waiter.set_result(None)
        self._free += 1


class Place:
    """Lends a machine to one model at a time. A model keeps it until no more requests can come for it."""

    def __init__(self) -> None:
        self._holder: object = None
        self._leave: Callable[[], Awaitable[None]] | None = None
        self._calls = 0
        self._free, self._line = asyncio.Event(), asyncio.Lock()
        # Only one of a model's calls stands in the line, and the rest follow it in.
        self._first_call: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def held_by(self, model: object, leave: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Waits until the model has the machine. `leave` frees the model's memory when the next one needs it."""
        if self._holder is not model:
            async with self._first_call[model]:
                if self._holder is not model:
                    await self._take_over(model, leave)
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._free.set()

    async def _take_over(self, model: object, leave: Callable[[], Awaitable[None]]) -> None:
        async with self._line:
            if self._leave:
                await current_work().idle()
                while self._calls:
                    self._free.clear()
                    await self._free.wait()
                    await current_work().idle()
                self._holder = None
                await self._leave()
            self._holder, self._leave = model, leave
