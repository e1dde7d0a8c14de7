"""What a judge's calls cost, by the same bills as the run's own figure."""

from collections import Counter
from collections.abc import Sequence

from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.settings import ModelSettings
from judgebench.models.tokens import TokenEstimator


class CostedCaller(Caller):
    """Asks through another caller, and keeps each reply's cost in dollars. With no model, calls are free."""

    def __init__(self, caller: Caller, settings: ModelSettings | None) -> None:
        self._caller = caller
        self._estimator = settings and TokenEstimator(settings)
        self.priced = settings is None or settings.effective_price.known
        self.costs: list[float] = []

    def ask(self, model: Model, requests: Sequence[Request], activity: str) -> list[Reply]:
        replies = self._caller.ask(model, requests, activity)
        # Identical requests are one call, and share its cost.
        twins = Counter(map(_asked, requests))
        self.costs += [self._cost(r, reply) / twins[_asked(r)] for r, reply in zip(requests, replies, strict=True)]
        return replies

    def _cost(self, request: Request, reply: Reply) -> float:
        if reply.charged_usd is not None:
            return reply.charged_usd
        never_sent = reply.error is not None and not reply.cached
        return 0.0 if never_sent or not self._estimator else self._estimator.bill(request, reply).usd or 0.0


def _asked(request: Request) -> object:
    return request.messages, request.sampling, request.sample, request.symbols, request.json_schema
