"""Chooses a judge, and cross-validates the choice on questions that it never saw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from judgebench.stats.bootstrap import resampled_totals, widening
from judgebench.stats.intervals import RATE_SCALE, Array, Interval, Z
from judgebench.stats.means import QuestionTotals, mean_interval
from judgebench.tasks.select.combinations import Mask, Method, Scored
from judgebench.tasks.select.gold import AnswerKey

FOLDS = 5
_ONE_SIDED = float(ndtri(0.95))
# Two judges that never differed on n labels may still differ on 3 in n.
_UNSEEN = (3 / _ONE_SIDED) ** 2


class Gap(NamedTuple):
    """How far one candidate is behind another."""

    size: float
    error: float

    def within(self, tolerance: float) -> bool:
        """Whether the gap is shown to be no larger than the tolerance."""
        return self.size + _ONE_SIDED * self.error <= tolerance

    def beyond(self, tolerance: float) -> bool:
        """Whether the gap is shown to be larger than the tolerance."""
        return self.size - _ONE_SIDED * self.error > tolerance

    def more_labels(self, tolerance: float, labels: float) -> int:
        """Gives how many more labels would settle the gap against the tolerance, if the gap stays as it is.

        A gap right at the tolerance would need labels without end, so it counts as half a tolerance away.
        """
        room = max(abs(tolerance - self.size), tolerance / 2)
        return max(math.ceil(labels * ((_ONE_SIDED * self.error / room) ** 2 - 1)), 1)


def totals(credit: Array, gold: AnswerKey) -> QuestionTotals:
    sums, counts = (
        np.bincount(gold.question, weights).astype(float) for weights in (credit * gold.counts, gold.counts)
    )
    return QuestionTotals(sums, counts, np.ones(len(sums)))


def gap(ahead: Scored, behind: Scored, gold: AnswerKey, items: Mask | None = None) -> Gap:
    counts = gold.counts if items is None else gold.counts * items
    apart = ahead.credit - behind.credit
    size = float(apart @ counts / counts.sum())
    residuals = np.bincount(gold.question, (apart - size) * counts)
    questions = int(np.count_nonzero(np.bincount(gold.question, counts)))
    return Gap(size, widening(questions) * math.sqrt(residuals @ residuals + _UNSEEN) / counts.sum())


class Ruling(NamedTuple):
    """The best and the chosen candidate, as places in the list of candidates."""

    best: int
    chosen: int


def rule(field: Sequence[Scored], gold: AnswerKey, items: Mask, tolerance: float) -> Ruling:
    """Chooses the best untuned candidate, unless a tuned one is shown to be better, or a cheaper one to be as good."""
    counts = gold.counts * items
    ranked = sorted(range(len(field)), key=lambda n: (-round(float(field[n].credit @ counts), 9), field[n].cost or 0))
    chosen = next(n for n in ranked if not field[n].tuned and field[n].escalated is None)
    tuned = [n for n in ranked if field[n].tuned]
    for challenger in tuned:
        lead = gap(field[challenger], field[chosen], gold, items)
        if lead.size > float(ndtri(1 - 0.025 / len(tuned))) * lead.error:
            chosen = challenger
            break
    best, most = ranked[0], field[chosen].cost or 0
    cheaper = [n for n in ranked if (cost := field[n].cost) is not None and cost < most and not field[n].tuned]
    as_good = [n for n in cheaper if n == best or gap(field[best], field[n], gold, items).within(tolerance)]
    return Ruling(best, min(as_good, key=lambda n: field[n].cost or 0, default=chosen))


@dataclass(frozen=True)
class Choice:
    """The chosen candidate among all, and the agreement that choosing this way reaches on held-out questions."""

    # Each as it is fitted to all labels, with the credit that it earned on folds that it was not fitted to.
    field: Sequence[Scored]
    ruling: Ruling
    held_out: Interval
    # In how many folds the rule chose the same.
    steady: int
    # For each item, what the choice that never saw it earned.
    credit: Array

    @property
    def chosen(self) -> Scored:
        return self.field[self.ruling.chosen]

    @property
    def best(self) -> Scored:
        return self.field[self.ruling.best]


def choose(methods: Sequence[Method], gold: AnswerKey, tolerance: float, seed: int) -> Choice:
    """Applies the rule to all the labels, and measures it by nested cross-validation."""
    question_fold = np.random.default_rng(seed).permutation(len(gold.questions)) % FOLDS
    fold = question_fold[gold.question]

    @cache
    def fitted(without: frozenset[int]) -> list[Scored]:
        items = ~np.isin(fold, list(without))
        return [method(items) for method in methods]

    def cross_fitted(*without: int) -> list[Scored]:
        apart = [fitted(frozenset({*without, held})) for held in range(FOLDS)]

        def spliced(parts: Sequence[Array]) -> Array:
            return np.stack(parts)[fold, np.arange(len(fold))]

        return [
            replace(
                whole,
                credit=spliced([part.credit for part in parts]),
                escalated=None if whole.escalated is None else spliced([np.asarray(p.escalated) for p in parts]),
            )
            for whole, *parts in zip(fitted(frozenset(without)), *apart, strict=True)
        ]

    field = cross_fitted()
    picks = [rule(cross_fitted(held), gold, fold != held, tolerance).chosen for held in range(FOLDS)]
    credit = np.stack([scored.credit for scored in field])[np.array(picks)[fold], np.arange(len(fold))]
    plain = mean_interval(totals(credit, gold), RATE_SCALE)
    ruling = rule(field, gold, np.ones(len(fold), dtype=bool), tolerance)
    half = Z * widening(plain.questions) * _spread_with_choosing(field, gold, question_fold, seed)
    low, high = min(plain.low or 0, plain.value - half), max(plain.high or 0, plain.value + half)
    return Choice(field, ruling, replace(plain, low=max(low, 0), high=min(high, 1)), picks.count(ruling.chosen), credit)


def _spread_with_choosing(
    field: Sequence[Scored], gold: AnswerKey, question_fold: NDArray[np.int64], seed: int
) -> float:
    """Gives the bootstrap standard error of the held-out agreement, choosing again in every resample.

    Each fold helps to choose for the others, so the folds are not independent.
    """
    candidate_totals = [totals(scored.credit, gold) for scored in field]
    columns = np.column_stack([*(candidate.sums for candidate in candidate_totals), candidate_totals[0].counts])
    drawn = np.stack([resampled_totals(columns[question_fold == held], seed + held) for held in range(FOLDS)])
    sums, counts = drawn[..., :-1], drawn[..., -1]
    picks = (sums.sum(axis=0) - sums).argmax(axis=-1)
    return float((np.take_along_axis(sums, picks[..., None], -1).sum(axis=(0, 2)) / counts.sum(axis=0)).std())
