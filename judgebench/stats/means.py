"""Intervals for a mean, a rate or a paired difference whose rows are grouped by question."""

import math
from dataclasses import dataclass, replace

import numpy as np

from judgebench.stats.bootstrap import (
    FEWEST_QUESTIONS,
    ROUGH_BELOW,
    Array,
    Interval,
    Z,
    interval_from_draws,
    p_value_of_zero,
    percentile_bounds,
    resampled_totals,
)

RATE_SCALE = (0.0, 1.0)
UNBOUNDED = (-math.inf, math.inf)
# With fewer than this many questions' worth of the rarer outcome, the bootstrap misses the long tail.
_RARE_OUTCOMES = 10
# With fewer than this many, a fit hardly moves from one draw to the next.
_FEW_LOSSES = 5


@dataclass(frozen=True, slots=True)
class QuestionTotals:
    """For each question, the sum and the number of its rows. `copies` counts identical questions."""

    sums: Array
    counts: Array
    copies: Array

    @property
    def questions(self) -> int:
        return int(self.copies.sum())

    @property
    def mean(self) -> float:
        return float(self.sums @ self.copies / (self.counts @ self.copies))

    @property
    def variance(self) -> float:
        """Of the mean."""
        residuals = self.sums - self.mean * self.counts
        return float(residuals**2 @ self.copies / (self.counts @ self.copies) ** 2)

    @property
    def constant(self) -> bool:
        return bool(np.ptp(self.sums / self.counts) < 1e-9)

    def draws(self, seed: int) -> Array:
        totals = resampled_totals(np.column_stack([self.sums, self.counts]), seed, self.copies)
        return totals[:, 0] / totals[:, 1]


def wilson(rate: float, trials: float) -> tuple[float, float]:
    centre = (rate + Z**2 / (2 * trials)) / (1 + Z**2 / trials)
    half = Z * float(np.sqrt(rate * (1 - rate) / trials + Z**2 / (4 * trials**2))) / (1 + Z**2 / trials)
    return centre - half, centre + half


def mean_interval(totals: QuestionTotals, scale: tuple[float, float], seed: int) -> Interval:
    """For a mean of values that lie on `scale`."""
    value, questions = totals.mean, totals.questions
    if questions < FEWEST_QUESTIONS:
        return Interval(value, None, None, questions)
    if scale == UNBOUNDED:
        return interval_from_draws(value, totals.draws(seed), questions)
    if totals.constant:
        return _unvarying(value, questions, scale)
    return _spanning_wilson(value, totals.draws(seed), totals.variance, questions, scale)


def interval_on_scale(value: float, draws: Array, questions: int, scale: tuple[float, float] = RATE_SCALE) -> Interval:
    """For a bounded figure that is not a plain mean of rows."""
    draws = draws[np.isfinite(draws)]
    if questions < FEWEST_QUESTIONS:
        return Interval(value, None, None, questions)
    if np.ptp(draws) < 1e-5:
        return _unvarying(value, questions, scale)
    return _spanning_wilson(value, draws, float(draws.var()), questions, scale)


def fitted_rate_interval(value: float, draws: Array, questions: int) -> Interval:
    """For a rate that a regression predicts.

    Near 0 or 1 the fit's penalty holds every draw in place, so there it is at least Wilson's on the questions.
    """
    interval = interval_on_scale(value, draws, questions)
    if interval.low is None or interval.high is None or questions * min(value, 1 - value) >= _FEW_LOSSES:
        return interval
    low, high = wilson(value, questions)
    return replace(interval, low=min(interval.low, max(low, 0.0)), high=max(interval.high, min(high, 1.0)))


def _unvarying(value: float, questions: int, scale: tuple[float, float]) -> Interval:
    unseen = wilson(0.0, questions)[1]
    return Interval(value, value - unseen * (value - scale[0]), value + unseen * (scale[1] - value), questions)


def _spanning_wilson(
    value: float, draws: Array, variance: float, questions: int, scale: tuple[float, float]
) -> Interval:
    bottom, top = scale
    low, high = percentile_bounds(value, draws, questions)
    share = (value - bottom) / (top - bottom)
    few = questions < ROUGH_BELOW and scale == RATE_SCALE
    if few or questions * min(share, 1 - share) < _RARE_OUTCOMES:
        effective = share * (1 - share) * (top - bottom) ** 2 / variance or questions
        lowest, highest = wilson(share, min(effective, questions) if few else effective)
        low, high = min(low, bottom + lowest * (top - bottom)), max(high, bottom + highest * (top - bottom))
    return Interval(value, max(low, bottom), min(high, top), questions)


def difference_interval(totals: QuestionTotals, widest: float, seed: int) -> Interval:
    """For a mean of paired differences, none larger than `widest`, with the p-value of no difference."""
    value, questions = totals.mean, totals.questions
    if questions < FEWEST_QUESTIONS:
        return Interval(value, None, None, questions)
    if totals.constant:
        # The sign test: this share of questions could have gone the other way without one being seen.
        unseen = 1 - 0.025 ** (1 / questions)
        moved = abs(value) > 1e-9
        if not moved and math.isinf(widest):
            return Interval(value, None, None, questions)
        half = unseen * (2 * abs(value) if moved else widest)
        low, high, p_value = value - half, value + half, 2.0 ** (1 - questions) if moved else 1.0
    else:
        draws = totals.draws(seed)
        low, high = percentile_bounds(value, draws, questions)
        p_value = p_value_of_zero(value, draws, questions)
    return Interval(value, max(low, -widest), min(high, widest), questions, p_value)
