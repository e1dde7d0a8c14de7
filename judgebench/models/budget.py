"""Counts what a model's calls cost, and makes none that the budget might not cover."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from threading import Lock

from judgebench.errors import CallsFailedError
from judgebench.models.interface import Model, Reply, Request, Wrapper
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.models.tokens import TokenEstimator, text_tokens


class BudgetError(CallsFailedError):
    """The next call might cost more than is left."""


@dataclass
class Budget:
    """Shared by all the models of a run."""

    limit: float | None = None
    spent: float = 0.0
    # The most that the calls in flight could cost.
    reserved: float = 0.0
    lock: Lock = field(default_factory=Lock)


class MeteredModel(Wrapper):
    def __init__(self, backend: Model, settings: ModelSettings, budget: Budget) -> None:
        self.backend, self.settings, self.budget = backend, settings, budget
        self.price = settings.effective_price
        self.calls = self.prompt_tokens = self.completion_tokens = 0
        # Calls whose tokens the server did not report.
        self.estimated_calls = 0
        self._estimator = TokenEstimator(settings)

    @property
    def cost(self) -> float | None:
        return self.price.of(self.prompt_tokens, self.completion_tokens) if self.calls else 0.0

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        """In rounds: each is as many calls as would fit if all ran to their limit, and frees what it did not use."""
        by_id = {request.id: request for request in requests}
        done = 0
        while done < len(requests):
            with self.budget.lock:
                affordable = self._affordable(requests[done:])
                reserved = sum(map(self._most, affordable)) if self.budget.limit is not None else 0.0
                self.budget.reserved += reserved
            unfinished: dict[int, str] = {}
            done += len(affordable)
            replies = self.backend.complete(affordable)
            try:
                for reply in replies:
                    if reply.partial:
                        unfinished[reply.id] = unfinished.get(reply.id, "") + reply.text
                    else:
                        unfinished.pop(reply.id, None)
                        self._charge(by_id[reply.id], reply)
                    yield reply
            finally:
                # A stream that was dropped half way is billed all the same.
                for number, text in unfinished.items():
                    self._charge(by_id[number], Reply(id=number, text=text))
                with self.budget.lock:
                    self.budget.reserved -= reserved
                if isinstance(replies, Generator):
                    replies.close()

    def _most(self, request: Request) -> float:
        return self.price.of(self._estimator.prompt(request).most, self._estimator.completion(request).most) or 0

    def _affordable(self, requests: Sequence[Request]) -> Sequence[Request]:
        limit, spent = self.budget.limit, self.budget.spent
        if limit is None or not self.price.of(1, 1):
            return requests
        reserved = 0.0
        for count, request in enumerate(requests):
            reserved += self._most(request)
            if spent + self.budget.reserved + reserved <= limit:
                continue
            if count:
                return requests[:count]
            advice = "Run the same command again to resume, or raise" if spent and reserved <= limit else "Raise"
            raise BudgetError(
                f"Stopped at {dollars(spent)} of budget_usd={limit:g}: the next call to {self.settings.display_name} "
                f"could cost {dollars(reserved)}. {advice} budget_usd; finished calls are cached."
            )
        return requests

    def _charge(self, request: Request, reply: Reply) -> None:
        prompt, completion = reply.prompt_tokens, reply.completion_tokens
        # A refusal is not billed. A call that timed out may well have been.
        refused = reply.error is not None and (reply.error.startswith("HTTP ") or not self.settings.hosted)
        if self.settings.hosted and not refused and (not prompt or completion is None):
            self.estimated_calls += 1
            prompt = prompt or self._estimator.prompt(request).typical
            written = text_tokens(reply.text) + self._estimator.reasoning
            allowed = self._estimator.completion(request)
            completion = completion or min(allowed.typical if reply.error else written.typical, allowed.most)
        with self.budget.lock:
            self.calls += 1
            self.prompt_tokens += prompt or 0
            self.completion_tokens += completion or 0
            self.budget.spent += self.price.of(prompt or 0, completion or 0) or 0
