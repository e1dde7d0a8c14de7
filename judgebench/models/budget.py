"""Counts what a model's calls cost, and lets no attempt begin that the budget might not cover."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from judgebench.errors import CallsFailedError
from judgebench.messages import inform, worded
from judgebench.models.interface import Attempts, Reply, Request
from judgebench.models.loop import current_work
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.models.tokens import TokenEstimator
from judgebench.models.turns import place_in_line

# A case is taken to cost up to this many times the highest so far.
_COST_MARGIN = 2


class BudgetError(CallsFailedError):
    """The next call might cost more than is left."""


@dataclass(eq=False)
class _CaseBill:
    cost: float = 0.0
    # Done once the case may make calls that cost.
    admitted: asyncio.Future[None] | None = None


_case_bill: ContextVar[_CaseBill | None] = ContextVar("case_bill", default=None)


class Budget:
    """Keeps the models of a run within one limit on spending.

    If the limit is what is left of a sweep's budget, `whole_sweep` is that budget.
    """

    def __init__(self, limit: float | None = None, whole_sweep: float | None = None) -> None:
        self.limit, self.whole_sweep = limit, whole_sweep
        self.spent = 0.0
        # The most that the calls in flight could cost, and the most that batches which were left pending will.
        self.reserved = self.committed = 0.0
        self._waiting: list[tuple[tuple[int, int], Account, asyncio.Future[None]]] = []
        self._unopened: list[tuple[tuple[int, int], asyncio.Future[None]]] = []
        self._open = 0
        self._highest_case = self._highest_call = 0.0

    @property
    def left(self) -> float:
        return (self.limit or 0) - self.spent - self.committed

    async def reserve(self, account: "Account") -> None:
        """Waits until the call would fit at the most that it could cost. Raises BudgetError if it never will."""
        if account.held or not account.most:
            return
        self._highest_call = max(self._highest_call, account.most)
        if account.ordered:
            return self._hold(account)
        granted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (place_in_line(), account, granted))
        self._grant()
        if not granted.done() and account.meter.settings.batched:
            account.meter.say_batches_come_in_rounds()
        await granted

    def release(self, account: "Account") -> None:
        # Rounded, so that sums which cancel leave nothing behind.
        self.reserved, account.held = round(self.reserved - account.held, 12), 0.0
        self._grant()

    def _hold(self, account: "Account") -> None:
        account.held = account.most
        self.reserved += account.held

    def _grant(self) -> None:
        while self._waiting:
            _, account, granted = self._waiting[0]
            if granted.cancelled():
                pass
            elif self.reserved + account.most <= self.left:
                self._hold(account)
                granted.set_result(None)
            elif self.reserved > 1e-9:
                return
            else:
                granted.set_exception(self._refusal(account))
            heapq.heappop(self._waiting)

    def _refusal(self, account: "Account") -> BudgetError:
        limit, most = self.limit or 0, dollars(account.most)
        if (whole := self.whole_sweep) is not None:
            return BudgetError(worded("sweep_budget_reached", whole=whole, left=dollars(max(self.left, 0)), most=most))
        advice = worded("resume_or_raise_budget" if self.spent and account.most <= limit else "raise_budget")
        lost = worded("lost_attempts_count") if account.wasted else ""
        values = {"spent": dollars(self.spent), "model": account.meter.settings.display_name}
        return BudgetError(worded("budget_reached", limit=limit, most=most, lost=lost, advice=advice, **values))

    @contextmanager
    def one_case(self) -> Iterator[None]:
        """Counts the calls inside as one case, which begins only if what is left can see it through to its verdicts."""
        token = _case_bill.set(bill := _CaseBill())
        try:
            yield
        finally:
            _case_bill.reset(token)
            if bill.admitted and not bill.admitted.cancel() and not bill.admitted.cancelled():
                self._open, self._highest_case = self._open - 1, max(self._highest_case, bill.cost)
                self._admit()

    async def case_admitted(self) -> None:
        """Waits until the budget lets the current case begin to spend."""
        if self.limit is not None and (bill := _case_bill.get()):
            if bill.admitted is None:
                bill.admitted = asyncio.get_running_loop().create_future()
                heapq.heappush(self._unopened, (place_in_line(), bill.admitted))
                self._admit()
            await bill.admitted

    def _admit(self) -> None:
        affordable = (self.left - self._highest_call) // (_COST_MARGIN * self._highest_case or float("inf"))
        while self._unopened and self._open < max(affordable, 1):
            if not (admitted := heapq.heappop(self._unopened)[1]).done():
                self._open += 1
                admitted.set_result(None)


class Account(Attempts):
    """Tracks one call's share of the budget."""

    def __init__(self, meter: "Meter", request: Request, ordered: bool) -> None:
        self.meter, self.budget, self.request = meter, meter.budget, request
        self.most = meter.most(request) if self.budget.limit is not None else 0.0
        self.held = self.charged = 0.0
        # An earlier run put it in a batch, so it is billed whether or not it fits.
        self.ordered = self.is_committed = ordered
        # Attempts so far that may have been billed, and gave nothing.
        self.wasted = 0
        self.reported = self.in_flight = self.estimated = False

    async def begin(self) -> None:
        self.reported = True
        with current_work().busy(-1):
            await self.budget.reserve(self)
        self.in_flight = True

    def covered(self) -> bool:
        # Whatever batch it was in has ended without it.
        was_ordered, self.ordered, self.is_committed = self.ordered, False, False
        return not (was_ordered and self.held and self.budget.reserved > self.budget.left)

    def committed(self) -> None:
        self.is_committed = True

    def refused(self) -> None:
        self.reported, self.in_flight, self.is_committed = True, False, False

    def lost(self, reply: Reply | None = None) -> None:
        self.wasted += 1
        self._charge(reply or Reply(id=self.request.id, error="lost"))

    def settled(self, reply: Reply) -> Reply:
        """Charges for the reply, unless the back end has accounted for its last attempt, and gives it with its cost."""
        self.is_committed = False
        if self.in_flight or not self.reported:
            self._charge(reply)
        self.meter.count(self)
        return replace(reply, cost_usd=self.charged if self.meter.price.known else None)

    def abandoned(self) -> None:
        """Accounts for a call that ended with no reply. One that was left half way is billed all the same."""
        self.budget.committed += self.held * self.is_committed
        if self.in_flight:
            self.lost()
        if self.wasted:
            self.meter.count(self)

    def _charge(self, reply: Reply) -> None:
        bill = self.meter.estimator.bill(self.request, reply, lost_at_most=self.budget.limit is not None)
        self.estimated, self.in_flight = self.estimated or bill.estimated, False
        self.meter.prompt_tokens += bill.prompt_tokens
        self.meter.completion_tokens += bill.completion_tokens
        self.charged += bill.usd or 0
        self.meter.spent += bill.usd or 0
        self.budget.spent += bill.usd or 0
        if case := _case_bill.get():
            case.cost += bill.usd or 0
        self.budget.release(self)


class Meter:
    """Counts one model's real calls, failed ones included, with their tokens and their cost."""

    def __init__(self, settings: ModelSettings, budget: Budget) -> None:
        self.settings, self.budget, self.price = settings, budget, settings.effective_price
        self.estimator = TokenEstimator(settings)
        self.calls = self.prompt_tokens = self.completion_tokens = 0
        # Calls whose tokens the server did not report.
        self.estimated_calls = 0
        self.spent = 0.0
        self._said_rounds = False

    @property
    def cost(self) -> float | None:
        return None if self.calls and not self.price.known else self.spent

    @property
    def is_free(self) -> bool:
        return self.price.of(1, 1) == 0

    def most(self, request: Request) -> float:
        """Gives the most that a request could cost, in dollars."""
        prompt, completion = self.estimator.prompt(request), self.estimator.completion(request)
        return self.settings.price_for(request).of(prompt.most, completion.most) or 0

    @asynccontextmanager
    async def reserved(self, request: Request, ordered: bool) -> AsyncIterator[Account]:
        """Holds the most that a call could cost while it is made."""
        account = Account(self, request, ordered)
        try:
            if account.most and self.settings.batched and not ordered:
                # The rows that earlier runs ordered are counted first.
                await asyncio.sleep(0)
            await self.budget.reserve(account)
            yield account
        except BaseException:
            account.abandoned()
            raise
        finally:
            self.budget.release(account)

    def count(self, account: Account) -> None:
        self.calls += 1
        self.estimated_calls += account.estimated

    def say_batches_come_in_rounds(self) -> None:
        if not self._said_rounds:
            self._said_rounds = True
            inform("batch_in_rounds", model=self.settings.display_name)
