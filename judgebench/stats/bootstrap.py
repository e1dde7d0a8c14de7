"""Bootstraps over questions, for figures that have no interval or test of their own."""

from functools import lru_cache

import numpy as np
from scipy.special import stdtrit

from judgebench.stats.intervals import FEWEST_QUESTIONS, RATE_SCALE, UNBOUNDED, Array, Interval, Z, unseen_share

ROUNDS = 2000
# Above this the bootstrap of a total is its normal limit, which is far cheaper to draw.
_NORMAL_LIMIT_ABOVE = 500


@lru_cache(maxsize=8)
def question_weights(questions: int, seed: int, rounds: int = ROUNDS) -> Array:
    """Gives how often each question is drawn in each round: rounds by questions."""
    drawn = np.random.default_rng(seed).integers(questions, size=(rounds, questions))
    drawn += np.arange(rounds)[:, None] * questions
    return np.bincount(drawn.ravel(), minlength=rounds * questions).reshape(rounds, questions).astype(float)


def resampled_totals(per_question: Array, seed: int) -> Array:
    """Draws the column totals of each round. The rows are sorted first, so their ids and order play no part."""
    per_question = per_question[np.lexsort(per_question.round(9).T)]
    if len(per_question) <= _NORMAL_LIMIT_ABOVE:
        return question_weights(len(per_question), seed) @ per_question
    centred = per_question - per_question.mean(axis=0)
    return np.random.default_rng(seed).multivariate_normal(
        per_question.sum(axis=0), centred.T @ centred, size=ROUNDS, method="eigh", check_valid="ignore"
    )


def widening(questions: int) -> float:
    """Gives the factor that widens a plain bootstrap to Student's interval, as it is too narrow on few questions."""
    return float(np.sqrt(questions / (questions - 1)) * stdtrit(questions - 1, 0.975) / Z)


def percentile_bounds(value: float, draws: Array, questions: int) -> tuple[float, float]:
    """Gives the widened middle 95% of the draws, or the bounds that span it for each row of them."""
    ends = [
        np.quantile(row[np.isfinite(row)], [0.025, 0.975]) for row in np.atleast_2d(draws) if np.isfinite(row).any()
    ]
    low, high = np.min(ends, initial=value), np.max(ends, initial=value)
    factor = widening(questions)
    return value - factor * float(value - low), value + factor * float(high - value)


def interval_from_draws(
    value: float, draws: Array, questions: int, limits: tuple[float, float] = UNBOUNDED, fewest: int = FEWEST_QUESTIONS
) -> Interval:
    """Gives the percentile interval, or none if resampling never moves the figure, which would claim certainty."""
    if questions < fewest:
        return Interval(value, None, None, questions)
    low, high = percentile_bounds(value, draws, questions)
    if high - low < 1e-4:
        return Interval(value, None, None, questions)
    return Interval(value, max(low, limits[0]), min(high, limits[1]), questions)


def interval_on_scale(value: float, draws: Array, questions: int, scale: tuple[float, float] = RATE_SCALE) -> Interval:
    """Gives the interval of a fitted or corrected mean, allowing for a kind of question too rare to be drawn."""
    if questions < FEWEST_QUESTIONS:
        return Interval(value, None, None, questions)
    (bottom, top), unseen = scale, unseen_share(questions)
    low, high = percentile_bounds(value, draws, questions)
    low, high = min(low, value - unseen * (value - bottom)), max(high, value + unseen * (top - value))
    return Interval(value, max(low, bottom), min(high, top), questions)
