"""What a dry run prints in place of results."""

from collections.abc import Sequence

from rich.console import Console

from judgebench.models.cache import CachedModel
from judgebench.models.placeholder import PlaceholderModel
from judgebench.models.prices import dollars
from judgebench.models.tokens import TYPICAL_REASONING, TYPICAL_REPLY
from judgebench.report.terminal import plain, print_table
from judgebench.run.settings import RunSettings
from judgebench.run.spending import how_to_price

_COLUMNS = ("model", "calls", "reused", "tokens in", "tokens out", "typical cost", "most in", "most out", "most cost")
_ASSUMPTIONS = (
    f"Typical assumes replies of {TYPICAL_REPLY} tokens, {TYPICAL_REASONING} more from a model that reasons, and a "
    "token for 4 ASCII characters or 1 other. The most assumes that every reply and its reasoning reach their limit, "
    "and a token for every byte. Calls that depend on what a reply says may differ."
)


def _costs(model: PlaceholderModel) -> tuple[float | None, float | None]:
    if not model.calls:
        return 0.0, 0.0
    price, prompt, completion = model.settings.effective_price, model.prompt, model.completion
    return price.of(prompt.typical, completion.typical), price.of(prompt.most, completion.most)


def _row(model: PlaceholderModel, cached: int) -> list[object]:
    typical, most = map(dollars, _costs(model))
    prompt, completion = model.prompt, model.completion
    usual = [f"{prompt.typical:,}", f"{completion.typical:,}", typical]
    return [model.settings.display_name, model.calls, cached, *usual, f"{prompt.most:,}", f"{completion.most:,}", most]


def _total(models: Sequence[PlaceholderModel], budget: float | None) -> str:
    calls = f"{sum(model.calls for model in models)} calls to make"
    costs = [_costs(model) for model in models]
    if any(None in pair for pair in costs):
        return f"{calls}, at an unknown cost."
    typical, most = (sum(pair[end] or 0 for pair in costs) for end in (0, 1))
    total = f"{calls}: typically {dollars(typical)}, at most {dollars(most)}."
    if budget is None:
        return total
    outlook = "covers it" if most <= budget else "may stop it" if typical <= budget else "is likely to stop it"
    return f"{total} budget_usd={budget:g} {outlook}."


def print_plan(models: Sequence[CachedModel], settings: RunSettings, console: Console) -> None:
    counted = {m.backend: m.cached_calls for m in models if isinstance(m.backend, PlaceholderModel)}
    print_table(
        console, "Estimates, less what is cached or asked twice", _COLUMNS, (_row(*entry) for entry in counted.items())
    )
    lines = [_total(list(counted), settings.budget_usd)]
    for model in (model for model in counted if model.calls):
        label, price = model.settings.display_name, model.settings.effective_price
        if not price.known:
            lines.append(how_to_price(model.settings, settings))
        elif price.of(1, 1):
            dated = f", as of {price.date}" if price.date else ""
            lines.append(f"{label} costs ${price.input:g} in and ${price.output:g} out for a million tokens{dated}.")
        if model.lacks_key:
            lines.append(f"{label} will need its API key, which is not set.")
    if any(model.calls for model in counted):
        lines.append(_ASSUMPTIONS)
    console.print(plain("\n".join(["", *lines, "Dry run: nothing was called or saved."])), soft_wrap=True)
