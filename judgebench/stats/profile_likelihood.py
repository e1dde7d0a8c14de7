"""Computes intervals and tests for Bradley-Terry strengths, from the profile likelihood.

Votes on one question may move together, so the deviance is divided by their design effect (Rao and Scott 1984).
"""

import math

import numpy as np
from scipy.special import expit, stdtr, stdtrit

from judgebench.stats.bradley_terry import BradleyTerry, Fit
from judgebench.stats.intervals import FEWEST_QUESTIONS, LEVEL, Array, Interval

# In log-odds. An end that lies further than this from the best fit is open.
_FURTHEST = 24.0
_LONGEST_STEP = 4.0
# Only keeps the fit finite where a model never loses.
_RIDGE = 1e-6
# With a smaller standard error than this, the deviance is a parabola for all purposes.
_PARABOLIC_BELOW = 0.12


class Profile:
    """Gives intervals and tests for contrasts.

    A contrast is a weight for each model, and its weights add up to zero.
    """

    def __init__(self, solver: BradleyTerry, fit: Fit) -> None:
        self._first, self._second, self._models = solver.first, solver.second, fit.models
        self._won, self._played, self._strengths = fit.pair_won[0], fit.pair_played[0], fit.strengths[0]
        self._covariance = np.linalg.inv(fit.curvature)
        self._sandwich = self._covariance @ solver.score_covariance(fit) @ self._covariance
        self._votes_together = solver.votes_per_meeting
        self._best = self._maximised(self._strengths)
        self._least_deviance = self._deviance(self._best)

    def interval(self, contrast: Array, questions: int) -> Interval:
        """Gives the contrast's value and interval, in log-odds."""
        value = float(contrast @ self._strengths)
        if questions < FEWEST_QUESTIONS:
            return Interval(value, None, None, questions)
        cutoff = self._design_effect(contrast) * float(stdtrit(questions - 1, 1 - LEVEL / 2)) ** 2
        low, high = self._upper_end(-contrast, cutoff), self._upper_end(contrast, cutoff)
        # The tie that keeps a lopsided fit finite can take its value outside.
        return Interval(value, low and min(-low, value), high and max(high, value), questions)

    def p_value(self, contrast: Array, questions: int, quick: bool = False) -> float:
        """Tests that the contrast is zero. The `quick` test is Wald's, which is more cautious on lopsided votes."""
        if questions < FEWEST_QUESTIONS:
            return 1.0
        if quick or self._variance(contrast) < _PARABOLIC_BELOW**2:
            deviance = (contrast @ self._strengths) ** 2 / self._variance(contrast)
        else:
            level = self._maximised(self._moved(self._strengths, contrast, 0.0), contrast)
            deviance = max(self._deviance(level) - self._least_deviance, 0.0)
        return 2 * float(stdtr(questions - 1, -math.sqrt(deviance / self._design_effect(contrast))))

    def _variance(self, contrast: Array) -> float:
        return float(contrast @ self._covariance @ contrast)

    def _design_effect(self, contrast: Array) -> float:
        """Gives the variance over questions as a multiple of that of independent votes.

        Few or lopsided votes say little of it, so it is shrunk towards a prior worth sixteen evenly matched meetings,
        in each of which all votes agree.
        """
        information, together = 1 / self._variance(contrast), self._votes_together
        seen, assumed = float(contrast @ self._sandwich @ contrast) * information, 16 / 4 * together
        return (seen * information + together * assumed) / (information + assumed)

    def _upper_end(self, contrast: Array, cutoff: float) -> float | None:
        strengths, best = self._best, float(contrast @ self._best)
        step = math.sqrt(cutoff * self._variance(contrast))
        if self._variance(contrast) < _PARABOLIC_BELOW**2:
            return best + step
        at = best
        # The deviance is convex, so Newton's method settles on the end from the outside.
        while abs(step) > 1e-4:
            at += min(step, _LONGEST_STEP)
            if at > best + _FURTHEST:
                return None
            strengths = self._maximised(self._moved(strengths, contrast, at), contrast)
            slope = float(-2 * contrast @ self._gradient(strengths) / (contrast @ contrast))
            step = (cutoff + self._least_deviance - self._deviance(strengths)) / max(slope, 1e-9)
            step = max(step, (best - at) / 2)
        return at

    def _moved(self, strengths: Array, contrast: Array, to: float) -> Array:
        return strengths + (to - contrast @ strengths) * self._covariance @ contrast / self._variance(contrast)

    def _deviance(self, strengths: Array) -> float:
        lead = strengths[self._first] - strengths[self._second]
        loss = self._won @ np.logaddexp(0, -lead) + (self._played - self._won) @ np.logaddexp(0, lead)
        return float(2 * loss + _RIDGE * strengths @ strengths)

    def _gradient(self, strengths: Array) -> Array:
        surprise = self._won - self._played * expit(strengths[self._first] - strengths[self._second])
        first, second = (np.bincount(side, surprise, self._models) for side in (self._first, self._second))
        return first - second - _RIDGE * strengths

    def _maximised(self, strengths: Array, held: Array | None = None) -> Array:
        """Finds the likeliest strengths by Newton's method, keeping the contrast `held` as it is at the start."""
        for _ in range(100):
            chance = expit(strengths[self._first] - strengths[self._second])
            links = np.zeros((self._models, self._models))
            links[self._first, self._second] = links[self._second, self._first] = self._played * chance * (1 - chance)
            # The ones fix the strengths' mean, which the votes leave free.
            curvature, gradient = np.diag(links.sum(axis=1) + _RIDGE) - links + 1, self._gradient(strengths)
            if held is None:
                step = np.linalg.solve(curvature, gradient)
            else:
                free, along = np.linalg.solve(curvature, np.column_stack([gradient, held])).T
                step = free - along * (held @ free) / (held @ along)
            if gradient @ step < 1e-8:
                break
            step, deviance = step / max(1.0, np.abs(step).max() / _LONGEST_STEP), self._deviance(strengths)
            while self._deviance(strengths + step) > deviance + 1e-9:
                step = step / 2
            strengths = strengths + step
        return strengths
