"""A run's models, under one budget, and what they used."""

from typing import Any

from judgebench.errors import InputError
from judgebench.models.budget import Budget, MeteredModel
from judgebench.models.build import build_backend
from judgebench.models.cache import CachedModel
from judgebench.models.placeholder import PlaceholderModel
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.run.settings import RunSettings


def how_to_price(model: ModelSettings, settings: RunSettings) -> str:
    roles = [role for role in ("judge_model", "model", "baseline") if getattr(settings, role) is model]
    key = roles[0] if roles else "audit.rewriter" if settings.audit.rewriter is model else None
    keys = f"{key}.price.input and {key}.price.output" if key else "price.input and price.output in its preset"
    return f"{model.display_name} has no known price. Set {keys}, in dollars for a million tokens."


class Spending:
    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._budget = Budget(settings.budget_usd)
        self.models: list[CachedModel] = []

    def add(self, model: ModelSettings) -> CachedModel:
        settings = self._settings
        if settings.budget_usd is not None and not model.effective_price.known:
            raise InputError(f"budget_usd cannot be kept: {how_to_price(model, settings)}")
        backend = build_backend(model, settings.local_only, settings.ray)
        counted = PlaceholderModel(backend, model) if settings.dry_run else MeteredModel(backend, model, self._budget)
        self.models.append(CachedModel(counted, settings.cache_dir, read_only=settings.dry_run))
        return self.models[-1]

    @property
    def _meters(self) -> list[MeteredModel]:
        return [model.backend for model in self.models if isinstance(model.backend, MeteredModel)]

    def usage(self) -> dict[str, Any]:
        """Of this run's own calls. A total that lacks one model's cost is no total, so it is None."""
        counts = ("calls", "prompt_tokens", "completion_tokens", "estimated_calls")
        costs = [meter.cost for meter in self._meters]
        return {
            **{key: sum(getattr(meter, key) for meter in self._meters) for key in counts},
            "cached_calls": sum(model.cached_calls for model in self.models),
            "cost_usd": None if None in costs else round(sum(filter(None, costs)), 10),
        }

    def prices(self) -> dict[str, Any]:
        return {meter.settings.display_name: meter.price.model_dump() for meter in self._meters}

    def statement(self) -> str:
        if not self.models:
            return ""
        usage = self.usage()
        calls = f"{usage['calls']} calls made, {usage['cached_calls']} cached. "
        if not usage["calls"]:
            return calls
        unpriced = ", ".join(meter.settings.display_name for meter in self._meters if meter.cost is None)
        cost = f"cost unknown (no price for {unpriced})" if unpriced else f"cost {dollars(usage['cost_usd'])}"
        guessed = f", estimated for {usage['estimated_calls']} calls" if usage["estimated_calls"] else ""
        return f"{calls}{usage['prompt_tokens']:,} tokens in, {usage['completion_tokens']:,} out, {cost}{guessed}. "
