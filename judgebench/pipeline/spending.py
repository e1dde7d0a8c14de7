"""A run's models, under one budget, and what they used."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from rich.console import Console

from judgebench.errors import InputError
from judgebench.messages import Phrases, some_of, worded
from judgebench.models.budget import Budget, Meter
from judgebench.models.client import Client, build_backend
from judgebench.models.held import HeldReplies
from judgebench.models.placeholder import PlaceholderModel
from judgebench.models.prices import dollars
from judgebench.models.settings import ModelSettings
from judgebench.models.store import ReplyStore, Scratch, ScratchStore
from judgebench.models.tokens import TYPICAL_REASONING, TYPICAL_REPLY
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Usage
from judgebench.report.text.terminal import print_table


def how_to_price(model: ModelSettings, settings: RunSettings, language: str = "en") -> str:
    values = dict(settings) | {f"{settings.task}.{name}": value for name, value in settings.options}
    key = next((name for name, value in values.items() if value is model), None)
    say = Phrases(language, "spending")
    return say("unpriced", model=model.display_name, keys=say("price_keys" if key else "price_keys_in_preset", key=key))


class Spending:
    def __init__(
        self, settings: RunSettings, sweep: "SweepSpending | None" = None, *, keeps_models: bool = False
    ) -> None:
        """Starts counting a run's calls.

        With `keeps_models`, it outlives its runs, and loads each model once for them all.
        """
        self._settings, self.sweep = settings, sweep or SweepSpending()
        self._keeps_models = keeps_models
        self.budget = Budget(settings.budget_usd)
        if (whole := settings.sweep_budget_usd) is not None:
            left = max(round(whole - self.sweep.spent, 10), 0.0)
            if settings.budget_usd is None or left < settings.budget_usd:
                self.budget = Budget(left, whole_sweep=whole)
        self.sweep.jobs.append(self)
        self.models: list[Client] = []
        self.held = HeldReplies()

    def add(self, model: ModelSettings) -> Client:
        settings = self._settings
        if self._keeps_models and (kept := next((client for client in self.models if client.settings is model), None)):
            return kept
        if self.budget.limit is not None and not model.effective_price.known:
            raise InputError(worded("budget_needs_price", model=how_to_price(model, settings)))
        backend = build_backend(model, settings.local_only, settings.ray, settings.cache_dir, self.held)
        if settings.dry_run:
            scratch = ScratchStore(settings.cache_dir, self.sweep.scratch) if model.reusable else self.held
            client = Client(PlaceholderModel(backend, model), model, scratch)
        else:
            client = Client(
                backend, model, ReplyStore(settings.cache_dir) if model.reusable else self.held, self.budget
            )
        client.stays_loaded = self._keeps_models
        self.models.append(client)
        return client

    def close(self) -> None:
        for model in self.models:
            model.unload()

    @property
    def has_batches(self) -> bool:
        return any(model.backend.waits_for_all for model in self.models)

    @property
    def _meters(self) -> list[Meter]:
        return [model.meter for model in self.models]

    def usage(self) -> Usage:
        """Adds up the tokens and cost of this run's own calls. The cost is None if any model's is unknown."""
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
        unpriced = ", ".join({meter.settings.display_name: 0 for meter in self._meters if meter.cost is None})
        cost = say("cost_unknown" if unpriced else "cost", models=unpriced, amount=dollars(usage["cost_usd"], language))
        guessed = say("guessed", **usage) if usage["estimated_calls"] else ""
        return say("calls", **usage) + say("tokens", **usage, cost=cost, guessed=guessed)


@dataclass
class SweepSpending:
    """Adds up what the jobs of one command have spent, or in a dry run would spend."""

    jobs: list[Spending] = field(default_factory=list)
    # A dry run's placeholders, so that a call which two jobs share is counted once.
    scratch: Scratch = field(default_factory=dict)
    # Lines that a job has printed, and that no other need repeat.
    said: set[str] = field(default_factory=set)

    @property
    def spent(self) -> float:
        """Counts what has been billed, and the most that pending batches will be."""
        return sum(job.budget.spent + job.budget.committed for job in self.jobs)

    def together(self) -> Spending:
        """Returns the spending of all the jobs as if one job had made every call."""
        whole = copy(self.jobs[0])
        whole.models = [model for job in self.jobs for model in job.models]
        return whole

    def planned(self, language: str) -> str:
        """Words the total of a sweep's dry run."""
        say, limits = Phrases(language, "spending"), {job._settings.sweep_budget_usd for job in self.jobs}
        models = [m.backend for job in self.jobs for m in job.models if isinstance(m.backend, PlaceholderModel)]
        total = _total(models, limits.pop() if len(limits) == 1 else None, say, "sweep_budget_usd")
        return say("sweep_total", jobs=len(self.jobs), total=total)


def typical_cost(models: Sequence[Client]) -> float | None:
    """Estimates the typical cost of a dry run's calls. Cached calls are taken to cost what the others do."""
    counted = [(model.backend, model.cached_calls) for model in models if isinstance(model.backend, PlaceholderModel)]
    if any(
        _costs(model)[0] is None or (cached and not model.calls and not model.settings.free)
        for model, cached in counted
    ):
        return None
    return sum(model.typical_cost * (1 + cached / model.calls) for model, cached in counted if model.calls)


def _costs(model: PlaceholderModel) -> tuple[float | None, float | None]:
    if model.calls and not model.settings.effective_price.known:
        return None, None
    return model.typical_cost, model.most_cost


def _row(model: PlaceholderModel, cached: int, language: str) -> list[object]:
    typical, most = (dollars(cost, language) for cost in _costs(model))
    prompt, completion = model.prompt, model.completion
    usual = [f"{prompt.typical:,}", f"{completion.typical:,}", typical]
    return [model.settings.display_name, model.calls, cached, *usual, f"{prompt.most:,}", f"{completion.most:,}", most]


def _total(models: Sequence[PlaceholderModel], budget: float | None, say: Phrases, key: str = "budget_usd") -> str:
    calls, costs = sum(model.calls for model in models), [_costs(model) for model in models]
    if any(None in pair for pair in costs):
        return say("total_unknown", calls=calls)
    typical, most = (sum(pair[end] or 0 for pair in costs) for end in (0, 1))
    total = say("total", calls=calls, typical=dollars(typical, say.language), most=dollars(most, say.language))
    if budget is None:
        return total
    outlook = "budget_covers" if most <= budget else "budget_may_stop" if typical <= budget else "budget_stops"
    return total + say(outlook, budget=budget, key=key)


def _counted(models: Sequence[Client]) -> dict[PlaceholderModel, int]:
    return {m.backend: m.cached_calls for m in models if isinstance(m.backend, PlaceholderModel)}


def print_plan_table(models: Sequence[Client], console: Console, language: str) -> None:
    say, rows = Phrases(language, "spending"), (_row(*entry, language) for entry in _counted(models).items())
    print_table(console, say("plan"), say("columns").split("|"), rows)


def plan_lines(models: Sequence[Client], settings: RunSettings, language: str, more: Sequence[str]) -> list[str]:
    """Words a dry run's total, and then the prices and assumptions behind it."""
    say, counted = Phrases(language, "spending"), _counted(models)
    lines = [_total(list(counted), settings.budget_usd, say)]
    for model in (model for model in counted if model.calls):
        name, price = model.settings.display_name, model.settings.effective_price
        if not price.known:
            lines.append(how_to_price(model.settings, settings, language))
        elif price.of(1, 1):
            dated = say("dated", date=price.date) if price.date else ""
            lines.append(say("price", model=name, input=price.input, output=price.output, dated=dated))
        if model.settings.batched:
            lines.append(say("batched", model=name))
        if model.lacks_key:
            lines.append(say("needs_key", model=name))
    if downloads := [path for model in counted if model.calls for path in model.settings.downloads]:
        lines.append(Phrases(language)("downloads_in_dry_run", models=some_of(downloads)))
    if any(model.calls for model in counted):
        lines.append(say("assumptions", reply=TYPICAL_REPLY, reasoning=TYPICAL_REASONING))
    return [*lines, *more, say("dry_run")]
