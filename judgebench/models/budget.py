"""Counts what a model's calls cost, and makes no attempt that the budget might not cover."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from threading import RLock

from judgebench.errors import CallsFailedError
from judgebench.messages import inform, worded
from judgebench.models.interface import Attempts, Model, Reply, Request, Wrapper
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.models.tokens import Bill, TokenEstimator


class BudgetError(CallsFailedError):
    """The next call might cost more than is left."""


@dataclass
class Budget:
    """Shared by all the models of a run."""

    limit: float | None = None
    spent: float = 0.0
    # The most that the calls in flight could cost.
    reserved: float = 0.0
    lock: RLock = field(default_factory=RLock)
    # Where the limit is what is left of a sweep's budget, that budget.
    whole_sweep: float | None = None


class Account(Attempts):
    """One call's share of the budget."""

    def __init__(self, meter: "MeteredModel", request: Request, ordered: bool = False) -> None:
        self.meter, self.budget, self.request = meter, meter.budget, request
        self.most = meter.most(request) if self.budget.limit is not None else 0.0
        self.held = self.charged = 0.0
        # An earlier run put it in a batch, so it is billed whether or not it fits.
        self.ordered = ordered
        self.reported = self.in_flight = self.postponed = self.estimated = False

    def reserve(self) -> bool:
        with self.budget.lock:
            if self.most and not self.held:
                fits = self.budget.spent + self.budget.reserved + self.most <= (self.budget.limit or 0)
                if not (fits or self.ordered):
                    return False
                self.held = self.most
                self.budget.reserved += self.held
            return True

    def release(self) -> None:
        with self.budget.lock:
            # Rounded, so that sums which cancel leave nothing behind.
            self.budget.reserved, self.held = round(self.budget.reserved - self.held, 12), 0.0

    def begin(self) -> bool:
        self.reported, self.in_flight = True, self.reserve()
        self.postponed = not self.in_flight
        return self.in_flight

    def covered(self) -> bool:
        if self.ordered:
            self.release()
            self.ordered = False
        self.postponed = not self.reserve()
        return not self.postponed

    def refused(self) -> None:
        self.reported, self.in_flight = True, False

    def lost(self, reply: Reply | None = None) -> None:
        self.wasted += 1
        self.charge(reply or Reply(id=self.request.id, error="lost"))

    def charge(self, reply: Reply) -> None:
        with self.budget.lock:
            bill = self.meter.charge(self.request, reply)
            self.estimated |= bill.estimated
            self.charged += bill.usd or 0
            self.in_flight = False
            self.release()


class MeteredModel(Wrapper):
    def __init__(self, backend: Model, settings: ModelSettings, budget: Budget) -> None:
        self.backend, self.settings, self.budget = backend, settings, budget
        self.price = settings.effective_price
        self.calls = self.prompt_tokens = self.completion_tokens = 0
        # Calls whose tokens the server did not report.
        self.estimated_calls = 0
        self._spent = 0.0
        self._estimator = TokenEstimator(settings)

    @property
    def cost(self) -> float | None:
        return None if self.calls and not self.price.known else self._spent

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        """In rounds: each is as many calls as would fit if all ran to their limit, and frees what it did not use."""
        ordered: set[int] = getattr(self.backend, "ordered", lambda _: set())(requests)
        waiting = [Account(self, request, request.id in ordered) for request in requests]
        waiting.sort(key=lambda account: not account.ordered)
        try:
            while waiting:
                accounts = self._affordable(waiting)
                if self.settings.batched and len(accounts) < len(waiting):
                    inform("batch_in_rounds", count=len(accounts), total=len(waiting))
                yield from self._round({account.request.id: account for account in accounts})
                waiting = [account for account in accounts if account.postponed] + waiting[len(accounts) :]
        finally:
            for account in waiting:
                if account.postponed:
                    self._count(account)

    def _round(self, accounts: dict[int, Account]) -> Generator[Reply, None, None]:
        replies = None
        try:
            replies = self.backend.complete([self.as_sent(account) for account in accounts.values()])
            for reply in replies:
                account = accounts[reply.id]
                if account.postponed:
                    continue
                if reply.partial:
                    account.in_flight |= not account.reported
                    yield reply
                    continue
                yield self.settle(accounts.pop(reply.id), reply)
        finally:
            if isinstance(replies, Generator):
                replies.close()
            for account in accounts.values():
                self.abandon(account)

    def as_sent(self, account: Account) -> Request:
        request = account.request
        return replace(request, attempts=account) if self.settings.hosted else replace(request, on_arrival=None)

    def settle(self, account: Account, reply: Reply) -> Reply:
        if account.in_flight or not account.reported:
            account.charge(reply)
        self._count(account)
        return replace(reply, charged_usd=account.charged)

    def abandon(self, account: Account) -> None:
        # A call that was abandoned half way is billed all the same.
        if account.in_flight:
            account.lost()
        account.release()
        if account.wasted and not account.postponed:
            self._count(account)

    def _count(self, account: Account) -> None:
        with self.budget.lock:
            account.release()
            self.calls += 1
            self.estimated_calls += account.estimated

    def most(self, request: Request) -> float:
        prompt, completion = self._estimator.prompt(request), self._estimator.completion(request)
        return self.settings.price_for(request).of(prompt.most, completion.most) or 0

    def _affordable(self, accounts: list[Account]) -> list[Account]:
        count = next((number for number, account in enumerate(accounts) if not account.reserve()), len(accounts))
        for account in accounts[:count]:
            account.postponed = False
        if not count:
            raise self.refusal(accounts[0])
        return accounts[:count]

    def refusal(self, account: Account) -> BudgetError:
        limit, spent, most = self.budget.limit or 0, self.budget.spent, account.most
        if (whole := self.budget.whole_sweep) is not None:
            left = dollars(max(limit - spent, 0))
            return BudgetError(worded("sweep_budget_reached", whole=whole, left=left, most=dollars(most)))
        advice = worded("resume_or_raise_budget" if spent and most <= limit else "raise_budget")
        lost = worded("lost_attempts_count") if account.wasted else ""
        return BudgetError(
            worded(
                "budget_reached",
                spent=dollars(spent),
                limit=limit,
                model=self.settings.display_name,
                most=dollars(most),
                lost=lost,
                advice=advice,
            )
        )

    def charge(self, request: Request, reply: Reply) -> Bill:
        """For one attempt."""
        bill = self._estimator.bill(request, reply, lost_at_most=self.budget.limit is not None)
        with self.budget.lock:
            self.prompt_tokens += bill.prompt_tokens
            self.completion_tokens += bill.completion_tokens
            self._spent += bill.usd or 0
            self.budget.spent += bill.usd or 0
        return bill
