"""From a difference to a verdict and a gate."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy.special import ndtri

from judgebench.records import Estimate
from judgebench.stats.bootstrap import Z

Verdict = Literal["worse", "cannot_tell", "better"]
# A question count that only brings the interval's end to zero would settle it half of the time.
_POWER = 0.8


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    failed: bool = False
    # None unless the verdict is open and there is a difference, with an interval, to plan for.
    questions_needed: int | None = None


def decide(difference: Estimate, margin: float) -> Decision:
    low, high = difference.low, difference.high
    if low is None or high is None:
        return Decision("cannot_tell")
    # Rounding must not carry an interval that ends on a line across it.
    if round(high, 9) < 0:
        return Decision("worse", failed=round(high, 9) < -margin)
    if round(low, 9) > 0:
        return Decision("better")
    if abs(difference.value) < 1e-9:
        return Decision("cannot_tell")
    reach = (high - low) / 2 * (Z + float(ndtri(_POWER))) / Z
    needed = math.ceil(difference.questions * (reach / difference.value) ** 2)
    return Decision("cannot_tell", questions_needed=max(needed, difference.questions + 1))
