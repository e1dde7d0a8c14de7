"""What a dry run prints in place of results."""

from collections.abc import Sequence

from rich.console import Console

from judgebench.messages import Phrases
from judgebench.models.cache import CachedModel
from judgebench.models.placeholder import PlaceholderModel
from judgebench.models.prices import dollars
from judgebench.models.tokens import TYPICAL_REASONING, TYPICAL_REPLY
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.spending import how_to_price
from judgebench.report.text.terminal import plain, print_table


def _costs(model: PlaceholderModel) -> tuple[float | None, float | None]:
    if model.calls and not model.settings.effective_price.known:
        return None, None
    return model.typical_cost, model.most_cost


def _row(model: PlaceholderModel, cached: int, language: str) -> list[object]:
    typical, most = (dollars(cost, language) for cost in _costs(model))
    prompt, completion = model.prompt, model.completion
    usual = [f"{prompt.typical:,}", f"{completion.typical:,}", typical]
    return [model.settings.display_name, model.calls, cached, *usual, f"{prompt.most:,}", f"{completion.most:,}", most]


def _total(models: Sequence[PlaceholderModel], budget: float | None, say: Phrases) -> str:
    calls, costs = sum(model.calls for model in models), [_costs(model) for model in models]
    if any(None in pair for pair in costs):
        return say("total_unknown", calls=calls)
    typical, most = (sum(pair[end] or 0 for pair in costs) for end in (0, 1))
    total = say("total", calls=calls, typical=dollars(typical, say.language), most=dollars(most, say.language))
    if budget is None:
        return total
    outlook = "budget_covers" if most <= budget else "budget_may_stop" if typical <= budget else "budget_stops"
    return total + say(outlook, budget=budget)


def print_plan(models: Sequence[CachedModel], settings: RunSettings, console: Console, language: str = "en") -> None:
    say = Phrases(language, "spending")
    counted = {m.backend: m.cached_calls for m in models if isinstance(m.backend, PlaceholderModel)}
    print_table(console, say("plan"), say("columns").split("|"), (_row(*entry, language) for entry in counted.items()))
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
    if any(model.calls for model in counted):
        lines.append(say("assumptions", reply=TYPICAL_REPLY, reasoning=TYPICAL_REASONING))
    console.print(plain("\n".join(["", *lines, say("dry_run")])), soft_wrap=True)
