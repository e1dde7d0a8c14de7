"""How figures and settings are written."""

from collections.abc import Mapping

from judgebench.analysis.figures import unit_of
from judgebench.records import Estimate


def number(estimate: Estimate, value: float) -> str:
    """Writes a value in the estimate's own unit."""
    return unit_of(estimate).written(value)


def span(estimate: Estimate) -> str:
    """Writes the interval. An end that the data do not bound is shown as open."""
    if not estimate.has_interval:
        return ""
    low = "(-∞" if estimate.low is None else f"[{number(estimate, estimate.low)}"
    return f"{low}, " + ("∞)" if estimate.high is None else f"{number(estimate, estimate.high)}]")


def figure(estimate: Estimate) -> str:
    return f"{number(estimate, estimate.value)} {span(estimate)}".rstrip()


def marked_figure(estimate: Estimate) -> str:
    """Writes a figure for a table, with ~ after a rough interval."""
    return figure(estimate) + "~" * (estimate.rough and estimate.has_interval)


def p_text(p_value: float | None) -> str:
    return "-" if p_value is None else "≤0.001" if p_value <= 0.001 else f"{p_value:.3f}"


def flattened(values: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Turns nested settings into texts under dotted keys, and leaves out those that are None."""
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        elif value is not None:
            flat[f"{prefix}{key}"] = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return flat
