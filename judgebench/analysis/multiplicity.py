"""Decides whether a difference is significant.

Holm's correction applies, since among many comparisons one stands out by chance.
"""

from collections.abc import Sequence
from dataclasses import replace

from scipy.special import ndtr

from judgebench.records import Estimate, Spread
from judgebench.stats.intervals import LEVEL, Z


def p_value_of(estimate: Estimate, even: float = 0.0) -> float:
    """Gives the two-sided p value of the comparison's own test, or else the one that its interval implies."""
    if estimate.p_value is not None:
        return estimate.p_value
    if (near := estimate.low if estimate.value > even else estimate.high) is None:
        return 1.0
    return 2 * float(ndtr(-Z * abs(estimate.value - even) / max(abs(estimate.value - near), 1e-12)))


def holm(p_values: Sequence[float], family: int = 0) -> list[float]:
    """Adjusts p values for their number, or for `family` if they were picked from that many comparisons."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (max(family, len(p_values)) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def adjusted(differences: Sequence[Estimate], family: int = 0) -> list[Estimate]:
    """Gives each difference its `p_adjusted`, unless there is only one comparison or an early stop has given it one."""
    if (count := max(family, len(differences))) < 2:
        return list(differences)
    p_values = holm([p_value_of(difference) for difference in differences], family)
    return [
        among(e, count, p) if e.has_interval and e.p_adjusted is None else e
        for e, p in zip(differences, p_values, strict=True)
    ]


def among(difference: Estimate, comparisons: int, p_adjusted: float) -> Estimate:
    """Marks a difference as one of several comparisons."""
    spread = spread_of(difference)
    spread = spread and replace(spread, comparisons=spread.comparisons * comparisons)
    return replace(difference, p_adjusted=p_adjusted, spread=spread)


def spread_of(difference: Estimate) -> Spread | None:
    """Gives the comparison's own spread or, if it is no mean of differences, the one that its interval implies."""
    if difference.spread or difference.low is None or difference.high is None:
        return difference.spread
    return Spread(difference.questions * ((difference.high - difference.low) / 2 / Z) ** 2)


def pairs_of(models: int) -> int:
    """Counts the pairs among this many models."""
    return models * (models - 1) // 2


def is_shown(estimate: Estimate, even: float = 0.0) -> bool:
    """Whether the figure differs significantly from `even`. Every sentence, rank, order and gate goes by this."""
    return (p_value_of(estimate, even) if estimate.p_adjusted is None else estimate.p_adjusted) < LEVEL


def is_above(estimate: Estimate, even: float = 0.0) -> bool:
    """Whether the figure is significantly above `even`."""
    return estimate.value > even and is_shown(estimate, even)


def is_below(estimate: Estimate, even: float = 0.0) -> bool:
    """Whether the figure is significantly below `even`."""
    return estimate.value < even and is_shown(estimate, even)
