"""Computes AlpacaEval's length-controlled win rate (Dubois et al. 2024): the rate predicted for equal lengths."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from judgebench.stats.bootstrap import interval_on_scale, question_weights
from judgebench.stats.intervals import Array, Interval

_GAMED_WEIGHT = 0.1
# Only keeps the fit finite where a model wins or loses everything.
_RIDGE = 1e-4
_MOST_STEPS, _TOLERANCE = 60, 1e-4


@dataclass(frozen=True)
class Rows:
    # The chance that the model's answer is the better one. NaN where the verdict is missing.
    preference: Array
    # The baseline's length less the model's. In the gamed rows it is already in standard deviations.
    length_gap: Array
    difficulty: Array


def controlled_win_rate(own: Rows, questions: NDArray[np.intp], gamed: Rows, seed: int) -> Interval:
    """Gives the length-controlled win rate of the `own` rows, with a bootstrap interval.

    `questions` numbers each row's question from 0. Each draw refits. The gamed rows are part of the figure's
    definition, so they are not resampled.
    """
    # A question weighs the same however many samples it has.
    share = 1 / np.bincount(questions)[questions]
    value, start = _fitted(own, gamed, share[None], np.zeros(3))
    draws, _ = _fitted(own, gamed, question_weights(int(questions.max()) + 1, seed)[:, questions] * share, start[0])
    return interval_on_scale(float(value[0]), draws, len(np.unique(questions[~np.isnan(own.preference)])))


def _fitted(own: Rows, gamed: Rows, weights: Array, start: Array) -> tuple[Array, Array]:
    """Gives the rate and the coefficients of length, difficulty and the model, for each row of `weights`."""
    total = weights.sum(axis=1, keepdims=True)
    centred = own.length_gap - weights @ own.length_gap[:, None] / total
    spread = np.sqrt((weights * centred**2).sum(axis=1, keepdims=True) / np.maximum(total - 1, 1))
    length = np.tanh(own.length_gap / np.where(spread > 1e-9, spread, np.inf))
    design = np.stack(np.broadcast_arrays(length, own.difficulty, 1.0), axis=-1)
    fixed = np.stack(np.broadcast_arrays(np.tanh(gamed.length_gap), gamed.difficulty, 0.0), axis=-1)
    fixed_squares = (fixed[:, :, None] * fixed[:, None, :]).reshape(-1, 9)
    judged, preference = weights * ~np.isnan(own.preference), np.nan_to_num(own.preference)

    coefficients, moving = np.tile(start, (len(weights), 1)), np.arange(len(weights))
    for _ in range(_MOST_STEPS):
        now, x, w = coefficients[moving], design[moving], judged[moving]
        p, q = expit((x @ now[:, :, None])[..., 0]), expit(now @ fixed.T)
        slope = ((w * (preference - p))[:, None] @ x)[:, 0] + _GAMED_WEIGHT * (gamed.preference - q) @ fixed
        curvature = (x * (w * p * (1 - p))[..., None]).transpose(0, 2, 1) @ x
        curvature += _GAMED_WEIGHT * ((q * (1 - q)) @ fixed_squares).reshape(-1, 3, 3) + _RIDGE * np.eye(3)
        step = np.linalg.solve(curvature, (slope - _RIDGE * now)[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        # Newton's full step overshoots far from the optimum.
        coefficients[moving] += step / np.maximum(size, 1)
        if not len(moving := moving[size[:, 0] > _TOLERANCE]):
            break
    predicted = expit(coefficients[:, 1:2] * own.difficulty + coefficients[:, 2:])
    return (weights * predicted).sum(axis=1) / total[:, 0], coefficients
