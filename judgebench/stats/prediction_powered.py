"""PPI++ (Angelopoulos, Duchi and Zrnic 2023): predictions' mean, corrected by a random sample of labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from judgebench.stats.bootstrap import (
    ROUGH_BELOW,
    Array,
    Interval,
    p_value_of_zero,
    percentile_bounds,
    resampled_totals,
)
from judgebench.stats.means import interval_on_scale, wilson

FEWEST_LABELLED = ROUGH_BELOW


@dataclass(frozen=True)
class Labelled:
    """A row for each label, and for each item that has none, where `people` is NaN. Questions count from 0."""

    question: NDArray[np.intp]
    predicted: Array
    people: Array

    @property
    def has_label(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.people)

    @property
    def labelled_questions(self) -> int:
        return len(np.unique(self.question[self.has_label]))

    @property
    def trust(self) -> float:
        """How much weight on the predictions gives the least variance: 0 if they are useless, or all are labelled."""
        labelled, unlabelled = self.has_label.sum(), (~self.has_label).sum()
        if not unlabelled or np.ptp(self.predicted) == 0:
            return 0.0
        covariance = np.cov(self.people[self.has_label], self.predicted[self.has_label], ddof=0)[0, 1]
        return float(np.clip(covariance / ((1 + labelled / unlabelled) * self.predicted.var(ddof=1)), 0, 1))

    def totals(self, questions: int) -> Array:
        """For each question: the sum and count of its corrections, then of its unlabelled predictions."""
        labelled, weighted = self.has_label, self.trust * self.predicted
        columns = (np.where(labelled, self.people - weighted, 0), labelled, np.where(labelled, 0, weighted), ~labelled)
        return np.column_stack([np.bincount(self.question, column, questions) for column in columns])

    def unseen(self, span: float) -> float:
        """A judge that matched every label may still err on a share of items too small to have been drawn."""
        return span * wilson(0.0, self.labelled_questions)[1] / 2 * float((~self.has_label).mean())


def _value_and_draws(samples: Sequence[Labelled], seed: int) -> tuple[Array, Array]:
    """Each sample's figure and its draws. Labelled and unlabelled items, and all samples, move with their question."""
    questions = max(int(sample.question.max()) for sample in samples) + 1
    totals = np.hstack([sample.totals(questions) for sample in samples])
    sums, counts = totals[:, 0::2], totals[:, 1::2]
    rows = np.maximum(counts.sum(axis=0), 1)
    means = sums.sum(axis=0) / rows
    # Each question's pull on each mean. Resampling that keeps the number of labels fixed, as it is by design.
    draws = means + resampled_totals((sums - means * counts) / rows, seed)
    return means.reshape(-1, 2).sum(axis=1), draws.reshape(len(draws), -1, 2).sum(axis=2)


def _at_least(interval: Interval, half_width: float, limits: tuple[float, float]) -> Interval:
    assert interval.low is not None and interval.high is not None
    low, high = min(interval.low, interval.value - half_width), max(interval.high, interval.value + half_width)
    return replace(interval, low=max(low, limits[0]), high=min(high, limits[1]))


def corrected_mean(sample: Labelled, scale: tuple[float, float], seed: int) -> Interval:
    values, draws = _value_and_draws([sample], seed)
    value, questions = float(np.clip(values[0], *scale)), sample.labelled_questions
    if questions < FEWEST_LABELLED:
        return Interval(value, None, None, questions)
    interval = interval_on_scale(value, np.clip(draws[:, 0], *scale), questions, scale)
    return _at_least(interval, sample.unseen(scale[1] - scale[0]), scale)


def corrected_difference(first: Labelled, second: Labelled, widest: float, seed: int) -> Interval:
    values, draws = _value_and_draws([first, second], seed)
    value, gaps = float(np.clip(values[0] - values[1], -widest, widest)), draws[:, 0] - draws[:, 1]
    questions = min(first.labelled_questions, second.labelled_questions)
    if questions < FEWEST_LABELLED:
        return Interval(value, None, None, questions)
    floor = float(np.hypot(first.unseen(widest), second.unseen(widest)))
    # The p-value comes from the draws, so it is left out where the floor alone decides whether zero is excluded.
    p_value = p_value_of_zero(value, gaps, questions)
    interval = Interval(
        value,
        *percentile_bounds(value, gaps, questions),
        questions,
        None if p_value < 0.05 and abs(value) <= floor else p_value,
    )
    return _at_least(interval, floor, (-widest, widest))


def labels_for_width(wanted: float, width: float, floor: float, labels: int, items: int) -> int | None:
    """In all, or None if no number will do. The squared width falls with 1/labels, to `floor` at every item."""
    if wanted >= width:
        return labels
    if wanted <= floor or labels >= items or floor >= width:
        return None
    slope = (width**2 - floor**2) / (1 / labels - 1 / items)
    return int(np.ceil(1 / ((wanted**2 - floor**2) / slope + 1 / items)))
