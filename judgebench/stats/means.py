"""Computes intervals for a mean, a rate or a paired difference whose rows are grouped by question.

They are score intervals (Lang 2008), which need no resampling. For a share of cases that is Wilson's interval, and for
a difference of two shares it is Tango's.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, stdtrit

from judgebench.records import Spread
from judgebench.stats.intervals import FEWEST_QUESTIONS, LEVEL, UNBOUNDED, Array, Interval, Z
from judgebench.stats.sign_flip import sign_flip_p

# Each pass narrows the search for an end to one step of this grid.
_GRID, _PASSES = np.arange(1, 32) / 32, 7


@dataclass(frozen=True, slots=True)
class QuestionTotals:
    """Holds the sum and the number of each question's rows. `copies` counts identical questions."""

    sums: Array
    counts: Array
    copies: Array

    @classmethod
    def of_values(cls, values: Array) -> "QuestionTotals":
        """Builds the totals from one value for each question."""
        return cls(values, np.ones(len(values)), np.ones(len(values)))

    @property
    def questions(self) -> int:
        return round(self.copies.sum())

    @property
    def mean(self) -> float:
        return float(self.sums @ self.copies / (self.counts @ self.copies))

    @property
    def spread(self) -> Spread:
        """Gives how much one question's paired difference would vary if the true difference were small."""
        sizes = np.abs(self.sums) / np.average(self.counts, weights=self.copies)
        step = min(sizes[sizes > 1e-9], default=0.0)
        return Spread(float(np.average(sizes**2, weights=self.copies)), float(step))

    def distinct(self) -> "QuestionTotals":
        """Sorts the questions and counts equal ones together, so that no trace of their ids is left."""
        rows, row_of = np.unique(self.sums.round(10) + 1j * self.counts.round(10), return_inverse=True)
        return QuestionTotals(rows.real, rows.imag, np.bincount(row_of, self.copies).astype(float))

    def less(self, amount: float) -> "QuestionTotals":
        """Gives the totals with `amount` subtracted from every row."""
        return replace(self, sums=self.sums - amount * self.counts)


def _reach(totals: QuestionTotals, end: float) -> float:
    """Finds how far from the mean, towards `end` of the scale, the score test first rejects.

    The likeliest distribution whose mean lies d away weighs a question by 1 / (1 + t * residual), and puts any weight
    that is left at the end of the scale. The score statistic is then questions * t * d.
    """
    mean, size = totals.mean, np.average(totals.counts, weights=totals.copies)
    room = abs(end - mean)
    if room < 1e-9:
        return 0.0
    residuals, counts = math.copysign(1, mean - end) * totals.less(mean).sums / size, totals.counts / size
    accepted, width = 0.0, room
    for _ in range(_PASSES):
        distance = accepted + width * _GRID
        tilt = Z**2 / (totals.questions * distance)
        shifted = residuals + distance[:, None] * counts
        divisors = 1 + tilt[:, None] * shifted
        possible = (tilt * (room - distance) < 1) & (divisors.min(axis=1) > 0)
        rejected = possible & ((shifted / np.maximum(divisors, 1e-12)) @ totals.copies > 0)
        accepted = max(distance[~rejected], default=accepted)
        width /= len(_GRID) + 1
    return float(accepted)


def _score_interval(totals: QuestionTotals, scale: tuple[float, float]) -> Interval:
    value, distinct = totals.mean, totals.distinct()
    return Interval(value, value - _reach(distinct, scale[0]), value + _reach(distinct, scale[1]), totals.questions)


def mean_interval(totals: QuestionTotals, scale: tuple[float, float], fewest: int = FEWEST_QUESTIONS) -> Interval:
    """Gives the interval of a mean of values that lie on `scale`. On a scale with no ends it is Student's."""
    value, questions = totals.mean, totals.questions
    if questions < fewest:
        return Interval(value, None, None, questions)
    if scale != UNBOUNDED:
        return _score_interval(totals, scale)
    half = float(stdtrit(questions - 1, 1 - LEVEL / 2)) * math.sqrt(
        totals.less(value).spread.mean_square / (questions - 1)
    )
    return (
        Interval(value, value - half, value + half, questions)
        if half > 1e-9
        else Interval(value, None, None, questions)
    )


def difference_interval(totals: QuestionTotals, widest: float) -> Interval:
    """Gives the interval of a mean of paired differences, none larger than `widest`, and the test of no difference."""
    value, questions = totals.mean, totals.questions
    if questions < FEWEST_QUESTIONS:
        return Interval(value, None, None, questions)
    largest = float(np.abs(totals.sums / totals.counts).max())
    if math.isinf(largest := largest if largest > 1e-9 else widest):
        return Interval(value, None, None, questions, 1.0)
    # A question that was not drawn may lie as far from zero, or from the mean, as any that was lies from zero.
    interval = _score_interval(totals, (max(min(value, 0) - largest, -widest), min(max(value, 0) + largest, widest)))
    return with_exact_test(interval, totals, widest)


def with_exact_test(interval: Interval, differences: QuestionTotals, widest: float = math.inf) -> Interval:
    """Adds the sign-flip test of `differences`, and makes the interval exclude zero just when that test does.

    Where the two disagree, the end nearer zero becomes the limit that the p value implies (Miettinen 1976).
    """
    value, p_value = interval.value, sign_flip_p(differences.sums, differences.copies)
    tested = replace(interval, p_value=p_value, spread=differences.spread)
    near = interval.low if value > 0 else interval.high
    if (near is not None and near * value > 0) == (p_value < LEVEL):
        return tested
    limit = float(np.clip(value * (1 + Z / ndtri(min(p_value, 0.99) / 2)), -widest, widest))
    return replace(tested, low=limit) if value > 0 else replace(tested, high=limit)
