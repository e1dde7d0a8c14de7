"""A run's models, under one budget, and what they used."""

from typing import Any

from judgebench.errors import InputError
from judgebench.messages import Phrases, worded
from judgebench.models.budget import Budget, MeteredModel
from judgebench.models.build import build_backend
from judgebench.models.cache import CachedModel
from judgebench.models.placeholder import PlaceholderModel
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Usage


def how_to_price(model: ModelSettings, settings: RunSettings, language: str = "en") -> str:
    given = dict(settings) | {f"{settings.task}.{name}": value for name, value in settings.options}
    key = next((name for name, value in given.items() if value is model), None)
    say = Phrases(language, "spending")
    return say("unpriced", model=model.display_name, keys=say("price_keys" if key else "price_keys_in_preset", key=key))


class Spending:
    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._budget = Budget(settings.budget_usd)
        self.models: list[CachedModel] = []

    def add(self, model: ModelSettings) -> CachedModel:
        settings = self._settings
        if settings.budget_usd is not None and not model.effective_price.known:
            raise InputError(worded("budget_needs_price", model=how_to_price(model, settings)))
        backend = build_backend(model, settings.local_only, settings.ray, settings.cache_dir)
        counted = PlaceholderModel(backend, model) if settings.dry_run else MeteredModel(backend, model, self._budget)
        cache_dir = settings.cache_dir if model.reusable else None
        self.models.append(CachedModel(counted, cache_dir, read_only=settings.dry_run))
        return self.models[-1]

    @property
    def _meters(self) -> list[MeteredModel]:
        return [model.backend for model in self.models if isinstance(model.backend, MeteredModel)]

    def usage(self) -> Usage:
        """Of this run's own calls. A total that lacks one model's cost is no total, so it is None."""
        counts = ("calls", "prompt_tokens", "completion_tokens", "estimated_calls")
        costs = [meter.cost for meter in self._meters]
        return Usage(
            **{key: sum(getattr(meter, key) for meter in self._meters) for key in counts},
            cached_calls=sum(model.cached_calls for model in self.models),
            cost_usd=None if None in costs else round(sum(filter(None, costs)), 10),
        )

    def prices(self) -> dict[str, Any]:
        return {meter.settings.display_name: meter.price.model_dump() for meter in self._meters}

    def statement(self, language: str = "en") -> str:
        say, usage = Phrases(language, "spending"), self.usage().model_dump()
        if not usage["calls"]:
            return say("calls", **usage) if self.models else ""
        unpriced = ", ".join(meter.settings.display_name for meter in self._meters if meter.cost is None)
        cost = say("cost_unknown" if unpriced else "cost", models=unpriced, amount=dollars(usage["cost_usd"], language))
        guessed = say("guessed", **usage) if usage["estimated_calls"] else ""
        return say("calls", **usage) + say("tokens", **usage, cost=cost, guessed=guessed)
