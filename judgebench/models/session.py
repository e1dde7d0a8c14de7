"""One model at work in a thread of its own, on requests that keep coming.

Only the back end runs in that thread. The cache and the budget are kept by the thread that reads `arrivals`.
"""

from collections import deque
from collections.abc import Callable, Generator
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from itertools import count
from queue import SimpleQueue
from threading import Semaphore, Thread

from judgebench.models.budget import Account, BudgetError, MeteredModel
from judgebench.models.cache import CachedModel, cache_key
from judgebench.models.feed import Feed, serve_of
from judgebench.models.interface import Reply, Request
from judgebench.models.openmp import dismiss_idle_workers

_SECONDS_TO_END = 3
# Is given a call's reply, or None if none will come.
Waiter = Callable[[Reply | None], None]
# A reply, the error that ended a session, or None for its orderly end.
Arrivals = SimpleQueue[tuple["Session", Reply | BaseException | None]]


@dataclass
class _Call:
    key: str
    account: Account
    first: bool
    waiters: list[Waiter] = field(default_factory=list)


def meter_of(model: object) -> MeteredModel | None:
    """None unless the model can have a session."""
    meter = model.backend if isinstance(model, CachedModel) else None
    return meter if isinstance(meter, MeteredModel) and serve_of(meter.backend) else None


class Session:
    def __init__(self, model: CachedModel, arrivals: Arrivals) -> None:
        meter = meter_of(model)
        assert meter is not None
        self.model, self.meter, self._arrivals = model, meter, arrivals
        self.asked = self.answered = 0
        # The most that any of its calls could have cost.
        self.dearest = 0.0
        self.is_open = True
        self.is_running = False
        self._fingerprint = model.fingerprint()
        self._numbers = count()
        self._calls: dict[int, _Call] = {}
        self._by_key: dict[str, _Call] = {}
        self._unfunded: deque[_Call] = deque()
        self._unsaved: dict[int, Reply] = {}
        self._feed, self._dealt_with = Feed(), Semaphore(0)
        self._thread: Thread | None = None

    @property
    def in_flight(self) -> int:
        return len(self._calls) - len(self._unfunded)

    def known(self, request: Request) -> Reply | None:
        """The reply, if it needs no call. It is not counted as a use of the cache."""
        key = cache_key(self.model, request)
        reply = self.model.ahead.get(key)
        return replace(reply, id=request.id) if reply else self.model.stored(self._fingerprint, key, request.id)

    def ask(self, request: Request, waiter: Waiter, *, first: bool = False) -> None:
        """Identical requests share one call. With `first`, it goes ahead of those that wait."""
        if (key := cache_key(self.model, request)) not in self._by_key:
            numbered = replace(request, id=next(self._numbers), on_arrival=self._hold)
            self._calls[numbered.id] = self._by_key[key] = call = _Call(key, Account(self.meter, numbered), first)
            (self._unfunded.appendleft if first else self._unfunded.append)(call)
            self.asked += 1
            self.dearest = max(self.dearest, call.account.most)
        self._by_key[key].waiters.append(waiter)

    def send(self) -> BudgetError | None:
        """Hands the back end as many calls as the budget covers, and gives the refusal of the next."""
        while self._unfunded and self._unfunded[0].account.reserve():
            call = self._unfunded.popleft()
            call.account.postponed = False
            self._feed.put(self.meter.as_sent(call.account), first=call.first)
        if self._thread is None and self.in_flight:
            dismiss_idle_workers()
            self._thread = Thread(target=copy_context().run, args=[self._serve], name="judgebench-model", daemon=True)
            self.is_running = True
            self._thread.start()
        return self.meter.refusal(self._unfunded[0].account) if self._unfunded else None

    def receive(self, given: Reply) -> None:
        call = self._calls[given.id]
        if call.account.postponed:
            self._unfunded.appendleft(call)
            return
        if not self.answered:
            # A hub model has no commit until it has been downloaded.
            self._fingerprint = self.model.fingerprint()
        self._hold(given)
        del self._calls[given.id]
        reply = self.model.keep(self._fingerprint, call.key, self.meter.settle(call.account, given))
        del self._unsaved[given.id], self._by_key[call.key]
        self.model.ahead[call.key] = reply
        self.answered += 1
        for waiter in call.waiters:
            waiter(reply)

    def go_on(self) -> None:
        """The back end waits after each reply, so that the reply is saved and its sequel is next in line."""
        self._dealt_with.release()

    def wind_down(self) -> None:
        """The calls under way still end."""
        self.is_open = False
        self._unfunded += [self._calls[request.id] for request in self._feed.close()]

    def give_up(self) -> None:
        """After the back end has failed."""
        self.wind_down()
        for waiter in [waiter for call in self._calls.values() for waiter in call.waiters]:
            waiter(None)
        self.end()

    def end(self) -> None:
        """Stops at once, and saves what has arrived."""
        self._feed.cancelled.set()
        self._feed.close()
        self.go_on()
        if self._thread:
            self._thread.join(_SECONDS_TO_END)
        unsaved = dict(self._unsaved)
        keys = {call.account.request.id: key for key, call in self._by_key.items()}
        for number, call in self._calls.items():
            if number in unsaved and not call.account.postponed:
                self.meter.settle(call.account, unsaved[number])
            else:
                call.account.postponed = False
                self.meter.abandon(call.account)
        self.model.rescue(None, {keys[number]: reply for number, reply in unsaved.items() if number in keys})
        for calls in (self._calls, self._by_key, self._unfunded, self._unsaved):
            calls.clear()

    def _hold(self, reply: Reply) -> None:
        self._unsaved[reply.id] = reply

    def _serve(self) -> None:
        serve = serve_of(self.meter.backend)
        assert serve is not None
        try:
            replies = serve(self._feed)
            try:
                for reply in replies:
                    self._hold(reply)
                    self._arrivals.put((self, reply))
                    self._dealt_with.acquire()
                    if self._feed.cancelled.is_set():
                        break
            finally:
                if isinstance(replies, Generator):
                    replies.close()
        except BaseException as error:
            self._arrivals.put((self, error))
        else:
            self._arrivals.put((self, None))
