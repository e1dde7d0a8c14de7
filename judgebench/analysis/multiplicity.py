"""Among many comparisons one stands out by chance, so Holm's correction decides who beats whom."""

from collections.abc import Sequence
from dataclasses import replace

from scipy.special import stdtr, stdtrit

from judgebench.records import Estimate

LEVEL = 0.05
# Those of 2,000 and 1,000 rounds when no round crosses zero.
_FLOORS = (0.001, 0.002)


def p_against(estimate: Estimate, even: float = 0.0) -> float:
    """Two-sided. The bootstrap's far tail is a handful of rounds, so Student's is read off the interval too."""
    if estimate.low is None or estimate.high is None:
        return 1.0
    reach = estimate.value - estimate.low if estimate.value > even else estimate.high - estimate.value
    freedom = estimate.questions - 1
    tail = 2 * stdtr(freedom, -abs(estimate.value - even) / max(reach, 1e-12) * stdtrit(freedom, 0.975))
    counted = estimate.p_value if even == 0 and estimate.p_value not in _FLOORS else None
    return max(float(tail), counted or 0.0)


def holm(p_values: Sequence[float], family: int = 0) -> list[float]:
    """`family` is larger where these were picked from more comparisons."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (max(family, len(p_values)) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def adjusted(differences: Sequence[Estimate], family: int = 0) -> list[Estimate]:
    """With `p_adjusted`, unless there is only one comparison."""
    if max(family, len(differences)) < 2:
        return list(differences)
    p_values = holm([p_against(difference) for difference in differences], family)
    return [e if e.low is None else replace(e, p_adjusted=p) for e, p in zip(differences, p_values, strict=True)]


def pairs_of(models: int) -> int:
    return models * (models - 1) // 2


def is_above(estimate: Estimate, even: float = 0.0) -> bool:
    return estimate.low is not None and estimate.low > even and (estimate.p_adjusted or 0) < LEVEL


def is_below(estimate: Estimate, even: float = 0.0) -> bool:
    return estimate.high is not None and estimate.high < even and (estimate.p_adjusted or 0) < LEVEL
