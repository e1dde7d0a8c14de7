"""How figures are written."""

from judgebench.analysis.figures import unit_of
from judgebench.records import Estimate


def number(estimate: Estimate, value: float) -> str:
    """A value in the estimate's own unit."""
    return unit_of(estimate).written(value)


def span(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"[{number(estimate, estimate.low)}, {number(estimate, estimate.high)}]"


def figure(estimate: Estimate) -> str:
    return f"{number(estimate, estimate.value)} {span(estimate)}".rstrip()


def p_text(p_value: float | None) -> str:
    return "-" if p_value is None else "≤0.001" if p_value <= 0.001 else f"{p_value:.3f}"
