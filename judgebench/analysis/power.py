"""How many questions would show a difference, and what difference a run could have shown."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, variance
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from judgebench.analysis.estimator import By, grouped
from judgebench.analysis.figures import COST_NEEDED, QUESTIONS_NEEDED, Figure
from judgebench.analysis.multiplicity import LEVEL
from judgebench.analysis.raters import Rater
from judgebench.records import Estimate
from judgebench.stats.bootstrap import FEWEST_QUESTIONS, ROUGH_BELOW, Array, Z

POWER = 0.8
_Z_OF_POWER = float(ndtri(POWER))


def _reach(comparisons: int) -> float:
    """In standard errors, the difference that is found with 80% power."""
    return float(ndtri(1 - LEVEL / 2 / comparisons)) + _Z_OF_POWER


def questions_needed(spread: float, difference: float, comparisons: int = 1) -> int:
    """`spread` is the variance of one question's paired difference. Two more allow for estimating it."""
    return max(math.ceil(spread * (_reach(comparisons) / difference) ** 2) + 2, FEWEST_QUESTIONS)


def detectable(estimate: Estimate, comparisons: int = 1) -> float | None:
    """The least true difference that a run like this one would show four times in five."""
    if estimate.low is None or estimate.high is None:
        return None
    return (estimate.high - estimate.low) / 2 / Z * _reach(comparisons)


class Noise(NamedTuple):
    """The parts of a question's variance that come from drawing the answer and from the judge. None is not known."""

    sampling: float | None
    judge: float | None

    def plus(self, other: "Noise") -> "Noise":
        return Noise(*(None if a is None or b is None else a + b for a, b in zip(self, other, strict=True)))


def noise_of(rater: Rater, figure: Figure, model: str) -> Noise:
    """With no repeats, `sampling` holds the judge's part too."""
    values: dict[str | None, dict[object, list[float]]] = {}
    for rows in grouped(rater.judgments, lambda judgment: judgment.repeat).values():
        own = Rater(rater.name, rater.mode, rows).observations(figure).get(model, ())
        usable = (row for row in own if row.value is not None)
        for (question, sample), turns in grouped(usable, lambda row: (row.question, row.samples)).items():
            values.setdefault(question, {}).setdefault(sample, []).append(fmean(row.value or 0 for row in turns))
    questions = [list(samples.values()) for samples in values.values()]
    repeated = [variance(own) / len(own) / len(samples) for samples in questions for own in samples if len(own) > 1]
    judge = fmean(repeated) if repeated else None
    if not any(len(samples) > 1 for samples in questions):
        return Noise(None, judge)
    drawn = [variance(map(fmean, samples)) / len(samples) if len(samples) > 1 else 0.0 for samples in questions]
    return Noise(max(fmean(drawn) - (judge or 0), 0.0), judge)


def plan_estimates(differences: Array, noise: Noise, detect: float, by: By, comparisons: int = 1) -> list[Estimate]:
    """`questions_needed`, and what twice the samples and a judge with no noise would bring it to.

    Empty if the differences are too few or all alike, since they then say nothing of their spread.
    """
    count = len(differences)
    if count < FEWEST_QUESTIONS or (spread := float(differences.var(ddof=1))) < 1e-12:
        return []
    # The spread is itself an estimate, and the less sure the heavier its tails.
    kurtosis = float(np.mean((differences - differences.mean()) ** 4) / differences.var() ** 2)
    doubt = math.exp(Z * math.sqrt(max(kurtosis - 1, 2 / count) / count))
    value, low, high = (questions_needed(spread * factor, detect, comparisons) for factor in (1, 1 / doubt, doubt))
    needed = Estimate(
        name=QUESTIONS_NEEDED.name,
        by=by,
        value=value,
        low=low,
        high=high,
        n=count,
        questions=count,
        rough=count < ROUGH_BELOW,
    )
    gains = {
        "more_samples": None if noise.sampling is None else (noise.sampling + (noise.judge or 0)) / 2,
        "steady_judge": noise.judge,
    }
    return [needed] + [
        replace(
            needed,
            by=by | {"variant": name},
            value=questions_needed(max(spread - gain, 0), detect, comparisons),
            low=None,
            high=None,
        )
        for name, gain in gains.items()
        if gain is not None
    ]


def with_cost(estimates: Sequence[Estimate], cost_of_a_question: float | None) -> list[Estimate]:
    if not estimates or cost_of_a_question is None:
        return list(estimates)
    needed = estimates[0]
    value, low, high = ((count or 0) * cost_of_a_question for count in (needed.value, needed.low, needed.high))
    return [*estimates, replace(needed, name=COST_NEEDED.name, value=value, low=low, high=high)]
