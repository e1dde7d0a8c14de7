"""How figures are written."""

from judgebench.records import Estimate

_DECIMALS = {
    "score": 2,
    "score_spread": 2,
    "score_range": 2,
    "rating": 0,
    "rating_gap": 0,
    "rank": 0,
    "kappa": 2,
    "alpha": 2,
    "spearman": 2,
    "kendall": 2,
}


def number(estimate: Estimate, value: float) -> str:
    """A value in the estimate's own unit."""
    name = estimate.name.removeprefix("calibrated_")
    decimals = _DECIMALS.get(str(estimate.by["of"]) if name == "difference" else name)
    return f"{value:.1%}" if decimals is None else f"{value:.{decimals}f}"


def span(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"[{number(estimate, estimate.low)}, {number(estimate, estimate.high)}]"


def figure(estimate: Estimate) -> str:
    return f"{number(estimate, estimate.value)} {span(estimate)}".rstrip()
