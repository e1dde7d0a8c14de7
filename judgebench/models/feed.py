"""Requests that keep coming while a model works."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from threading import Condition, Event
from typing import Any

from judgebench.models.interface import Reply, Request


class Feed:
    """One thread puts requests in, and the model's takes them out."""

    def __init__(self) -> None:
        self._waiting: deque[Request] = deque()
        self._changed = Condition()
        self._closed = False
        # Once this is set, nobody wants another reply.
        self.cancelled = Event()
        # Called after every change, for a reader that cannot block.
        self.on_change: Callable[[], object] = lambda: None

    @classmethod
    def of(cls, requests: Iterable[Request]) -> "Feed":
        """With all that it will ever hold."""
        feed = cls()
        feed._waiting.extend(requests)
        feed._closed = True
        if feed._waiting and feed._waiting[0].cancelled:
            feed.cancelled = feed._waiting[0].cancelled
        return feed

    def put(self, request: Request, *, first: bool = False) -> None:
        with self._changed:
            (self._waiting.appendleft if first else self._waiting.append)(request)
            self._changed.notify_all()
        self.on_change()

    def close(self) -> list[Request]:
        """No more will come. Gives back those that were never taken."""
        with self._changed:
            untaken, self._closed = list(self._waiting), True
            self._waiting.clear()
            self._changed.notify_all()
        self.on_change()
        return untaken

    def take(self, *, wait: bool = False) -> Request | None:
        """None if there is none now or, with `wait`, if there will be none."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed or not wait)
            return self._waiting.popleft() if self._waiting else None

    def waiting(self) -> list[Request]:
        with self._changed:
            return list(self._waiting)

    @property
    def exhausted(self) -> bool:
        with self._changed:
            return self._closed and not self._waiting


# As a model's `complete`, until the feed is exhausted or cancelled.
Serve = Callable[[Feed], Iterator[Reply]]


def serve_of(model: Any) -> Serve | None:
    """None for a model that cannot take requests while it works on others."""
    return getattr(model, "serve", None)
