"""Computes how many questions would detect a difference, and what difference a run could have detected."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from judgebench.analysis.estimator import By, grouped
from judgebench.analysis.figures import COST_NEEDED, QUESTIONS_NEEDED, Figure
from judgebench.analysis.multiplicity import spread_of
from judgebench.analysis.raters import Rater
from judgebench.records import Estimate, Spread
from judgebench.stats.intervals import FEWEST_QUESTIONS, LEVEL, ROUGH_BELOW, Array, Z
from judgebench.stats.means import QuestionTotals, mean_interval

POWER = 0.8
_Z_OF_POWER = float(ndtri(POWER))


def questions_needed(spread: Spread, difference: float) -> int:
    """Gives the questions that show a true difference with 80% power, by Connor's (1987) formula for paired data."""
    level = LEVEL / spread.comparisons
    # Questions that differ by a step or not at all cannot give the difference with a smaller mean square.
    square = max(spread.mean_square, difference * max(spread.step, difference))
    reach = ndtri(1 - level / 2) * math.sqrt(square) + _Z_OF_POWER * math.sqrt(square - difference**2)
    # The second term is the correction for continuity, as the exact test moves in whole steps.
    count = (reach / difference) ** 2 + 2 * spread.step / difference
    # With fewer, the exact test cannot reach its level even if every question goes one way.
    return math.ceil(max(count, 1 - math.log2(level)))


def detectable(estimate: Estimate) -> float | None:
    """Gives the least true difference that this many questions show with 80% power. None if they say nothing of it."""
    if (spread := spread_of(estimate)) is None or not spread.mean_square:
        return None
    too_small, enough = 0.0, math.sqrt(spread.mean_square * estimate.questions)
    if questions_needed(spread, enough) > estimate.questions:
        return None
    for _ in range(40):
        middle = (too_small + enough) / 2
        too_small, enough = (
            (too_small, middle) if questions_needed(spread, middle) <= estimate.questions else (middle, enough)
        )
    return enough


def noise_margin(estimate: Estimate) -> float | None:
    """Gives the margin by which an unchanged model falls further only 1 time in 40."""
    spread = spread_of(estimate)
    return None if spread is None else Z * math.sqrt(spread.mean_square / estimate.questions)


class Noise(NamedTuple):
    """The parts of a question's variance that come from sampling the answer and from the judge. None means unknown."""

    sampling: float | None
    judge: float | None

    def plus(self, other: "Noise") -> "Noise":
        return Noise(*(None if a is None or b is None else a + b for a, b in zip(self, other, strict=True)))


def noise_of(rater: Rater, figure: Figure, model: str) -> Noise:
    """Estimates the variance that sampling and the judge add to a model's figure.

    With no repeats, `sampling` holds the judge's part too.
    """
    values: dict[str | None, dict[object, list[float]]] = {}
    for rows in grouped(rater.judgments, lambda judgment: judgment.repeat).values():
        values_seen = Rater(rater.name, rater.mode, rows).observations(figure).get(model, ())
        usable = (row for row in values_seen if row.value is not None)
        for (question, sample), turns in grouped(usable, lambda row: (row.question, row.samples)).items():
            values.setdefault(question, {}).setdefault(sample, []).append(fmean(row.value or 0 for row in turns))
    questions = [list(samples.values()) for samples in values.values()]
    repeated = [
        variance(values_seen) / len(values_seen) / len(samples)
        for samples in questions
        for values_seen in samples
        if len(values_seen) > 1
    ]
    judge = fmean(repeated) if repeated else None
    if not any(len(samples) > 1 for samples in questions):
        return Noise(None, judge)
    drawn = [variance(map(fmean, samples)) / len(samples) if len(samples) > 1 else 0.0 for samples in questions]
    return Noise(max(fmean(drawn) - (judge or 0), 0.0), judge)


def plan_estimates(differences: Array, noise: Noise, detect: float, by: By, comparisons: int = 1) -> list[Estimate]:
    """Gives `questions_needed`, and what twice the samples and a judge with no noise would bring it to.

    Two models that are far apart agree on their order, so their differences vary little. Two that are only `detect`
    apart would differ as often but both ways, so the plan goes by the mean square. It is empty if nothing differs.
    """
    count, spread = len(differences), QuestionTotals.of_values(differences).spread if len(differences) else None
    if count < FEWEST_QUESTIONS or spread is None or spread.mean_square < 1e-12:
        return []

    def needed_with(mean_square: float | None) -> int:
        return questions_needed(Spread(mean_square or 0.0, spread.step, comparisons), detect)

    squares = mean_interval(QuestionTotals.of_values(differences**2), (0.0, float(np.max(differences**2))))
    value, low, high = map(needed_with, (squares.value, squares.low, squares.high))
    needed = Estimate(
        name=QUESTIONS_NEEDED.name,
        by=by,
        value=value,
        low=low,
        high=high,
        n=count,
        questions=count,
        rough=count < ROUGH_BELOW,
        spread=replace(spread, comparisons=comparisons),
    )
    gains = {
        "more_samples": None if noise.sampling is None else (noise.sampling + (noise.judge or 0)) / 2,
        "steady_judge": noise.judge,
    }
    return [needed] + [
        replace(
            needed,
            by=by | {"variant": name},
            value=needed_with(max(spread.mean_square - gain, 0)),
            low=None,
            high=None,
        )
        for name, gain in gains.items()
        if gain is not None
    ]


def with_cost(estimates: Sequence[Estimate], cost_of_a_question: float | None) -> list[Estimate]:
    """Adds what the needed questions would cost, if the cost of one is known."""
    if not estimates or cost_of_a_question is None:
        return list(estimates)
    needed = estimates[0]
    value, low, high = ((count or 0) * cost_of_a_question for count in (needed.value, needed.low, needed.high))
    return [*estimates, replace(needed, name=COST_NEEDED.name, value=value, low=low, high=high)]
