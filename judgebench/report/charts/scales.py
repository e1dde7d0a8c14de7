"""Where values and labels go on a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from judgebench.analysis.figures import Figure, unit_of
from judgebench.records import Estimate

_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    percent: bool = False

    def share(self, value: float) -> float:
        """From 0 at the first tick to 1 at the last."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0.0), 1.0)

    def at(self, value: float) -> str:
        """As an SVG length, with room at both ends for a tick's label."""
        return f"{7 + 86 * self.share(value):.1f}%"

    def label(self, tick: float) -> str:
        return f"{tick:.0%}" if self.percent else f"{tick:.10g}"


RATE_AXIS = Axis((0.0, 0.25, 0.5, 0.75, 1.0), percent=True)


def fitted(values: Iterable[float], *, percent: bool = False, least_span: float = 1.0) -> Axis:
    """Round ticks that take in every value."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    rough_step = max(high - low, least_span) / _MOST_STEPS
    power = 10 ** math.floor(math.log10(rough_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis(tuple(round(index * step, 10) for index in range(first, last + 1)), percent)


def axis_for(estimates: list[Estimate]) -> Axis:
    """Grades and rates get their whole scale, so that a small gap looks small. Ratings have no ends."""
    figure = unit_of(estimates[0])
    if figure.scale is None or not figure.has_ends:
        ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None]
        return fitted(ends, least_span=100 / 10 ** (figure.decimals or 0))
    lowest, highest = figure.scale
    steps = 4 if (highest - lowest) % 3 else 3
    return Axis(
        tuple(round(lowest + (highest - lowest) * n / steps, 4) for n in range(steps + 1)), figure.decimals is None
    )


def around(estimates: list[Estimate], unit: Figure, *also: float) -> Axis:
    """Just wide enough for the intervals, where the differences matter more than the level."""
    ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None]
    return fitted([*ends, *also], percent=unit.decimals is None, least_span=0.05 if unit.decimals != 0 else 5)
