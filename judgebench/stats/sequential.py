"""Decides a race between models, with repeated confidence intervals (Jennison and Turnbull 1989).

The 5% of error is spent evenly over the looks and the pairs of models by Bonferroni's inequality, so every interval
holds whenever the race stops.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from judgebench.stats.bradley_terry import BradleyTerry, Games
from judgebench.stats.intervals import LEVEL, Array

FEWEST_IN_A_ROUND = 16
_USUAL_ROUNDS, _MOST_ROUNDS, _ENOUGH_FOR_MORE_ROUNDS = 6, 8, 50


def round_sizes(questions: int) -> tuple[int, ...]:
    """Gives how many questions have been asked by the end of each round. Each round doubles them."""
    sizes = [questions]
    while len(sizes) < _MOST_ROUNDS:
        if sizes[0] // 2 < (FEWEST_IN_A_ROUND if len(sizes) < _USUAL_ROUNDS else _ENOUGH_FOR_MORE_ROUNDS):
            break
        sizes.insert(0, sizes[0] // 2)
    return tuple(sizes)


@dataclass(frozen=True)
class Scores:
    """Holds the sums of the values and their weights, by model, opponent and question."""

    sums: Array
    weights: Array
    # If not, there is one opponent, which is nobody. If so, the first opponents are the models themselves.
    in_pairs: bool
    # The largest difference that there can be.
    widest: float

    def differences(self, one: int, other: int) -> Array:
        """Gives one term for each question that two models share, such that the mean is their difference."""
        sums, weights = self.sums, self.weights
        if not self.in_pairs:
            shared = (weights[one, 0] > 0) & (weights[other, 0] > 0)
            ours, theirs = (pulls(sums[model, 0, shared], weights[model, 0, shared]) for model in (one, other))
            return ours - theirs
        # Against each opponent that both met; and head to head, as if each had tied with itself.
        met = np.minimum(weights[one], weights[other])
        rates = sums[[one, other]] / np.maximum(weights[[one, other]], 1e-12)
        lead = (met * (rates[0] - rates[1])).sum(axis=0) + 2 * sums[one, other] - weights[one, other]
        weight = met.sum(axis=0) + 2 * weights[one, other]
        return pulls(lead[weight > 0], weight[weight > 0])


def pulls(sums: Array, weights: Array) -> Array:
    """Writes a ratio of totals as a mean of one term for each question."""
    if not len(sums):
        return sums
    mean = sums.sum() / weights.sum()
    return mean + (sums - mean * weights) / weights.mean()


@dataclass(frozen=True)
class Gap:
    """Holds the difference between two models, with an interval that allows for repeated tests."""

    value: float
    low: float | None
    high: float | None
    questions: int
    # Two-sided, and as at a single look at a single pair.
    p_value: float
    # The significance level of this comparison.
    error: float
    # The most that it can be either way, allowing for a large difference too rare to have been seen.
    reach: float

    @property
    def is_lead(self) -> bool:
        return self.low is not None and self.low > 0


def gap_of(differences: Array, error: float, widest: float) -> Gap:
    """Gives the interval that inverts the score test, which unlike Student's holds its level on a few wins and losses.

    It also allows for questions that go the other way by `widest`, and are too rare to have been drawn yet.
    """
    count, z = len(differences), float(ndtri(1 - error / 2))
    value = float(differences.mean()) if count else 0.0
    if count <= z**2:
        return Gap(value, None, None, count, 1.0, error, math.inf)
    variance = float(differences.var())
    widest = widest if math.isfinite(widest) else 2 * float(np.abs(differences).max())
    p_value = 2 * float(ndtr(-abs(value) * math.sqrt(count / max(variance + value**2, 1e-18))))
    half = z * math.sqrt(variance / (count - z**2))
    if variance < 1e-18:
        half = abs(value) * z / math.sqrt(count) if abs(value) > 1e-9 else widest * z**2 / (count + z**2)
    cautious = z * math.sqrt((variance + z**2 * widest**2 / 2 / count) / count)
    reach = abs(value) + max(half, cautious)
    unseen = 1 - (error / 2) ** (1 / count)
    low = min(value - half, value - unseen * (widest + value))
    high = max(value + half, value + unseen * (widest - value))
    p_unseen = 2 * (widest / (widest + abs(value))) ** count if widest else 1.0
    p_value = min(max(p_value, p_unseen), 1.0)
    return Gap(value, max(low, -widest), min(high, widest), count, p_value, error, max(reach, high, -low))


class Race:
    """Works out where a race stands after some round. Models are numbers."""

    def __init__(
        self, scores: Scores, played: NDArray[np.bool_], looks: int, *, for_best: bool, margin: float = 0.0
    ) -> None:
        """Takes the scores so far.

        `played` is by model and round so far. Without `for_best`, the race is for the whole order.
        """
        self.scores, self._looks, self._for_best, self._margin = scores, looks, for_best, margin
        self.models, self.round = played.shape
        self.last_round: list[int] = (played * np.arange(1, self.round + 1)).max(axis=1).tolist()
        self._gaps: dict[tuple[int, int], Gap] = {}

    def alpha_for(self, models: int) -> float:
        """Gives the significance level for a figure about none, one or two of the models.

        The overall level is divided among the looks, and among the figures of that kind.
        """
        return LEVEL / self._looks / math.comb(self.models, models)

    def gap(self, one: int, other: int) -> Gap:
        if (one, other) not in self._gaps:
            differences = self.scores.differences(one, other)
            self._gaps[one, other] = gap_of(differences, self.alpha_for(2), self.scores.widest)
        return self._gaps[one, other]

    @cached_property
    def order(self) -> list[int]:
        """Lists the models, best first. In a race for the best, a model stands above all that left before it."""
        strengths = np.round(self._strengths(), 9)
        return sorted(range(self.models), key=lambda m: (-self.last_round[m] * self._for_best, -strengths[m]))

    def _strengths(self) -> Array:
        if self.scores.in_pairs and (ratings := self._ratings()) is not None:
            return ratings
        # Least squares on the differences, so that no model gains by having had easier questions.
        meetings, leads = np.zeros((self.models, self.models)), np.zeros(self.models)
        for one, other in combinations(range(self.models), 2):
            if not self._for_best or self.last_round[one] == self.last_round[other]:
                gap = self.gap(one, other)
                meetings[one, other] = meetings[other, one] = gap.questions
                leads[[one, other]] += np.array([1, -1]) * gap.questions * gap.value
        strengths = np.linalg.lstsq(np.diag(meetings.sum(axis=1)) - meetings, leads)[0]
        # A model whose every verdict failed cannot lead.
        return np.where(self.scores.weights.any(axis=(1, 2)), strengths, -np.inf)

    def _ratings(self) -> Array | None:
        """Gives the Bradley-Terry strengths, or None unless all the models met, directly or through others."""
        won, played = (totals[:, : self.models].sum(axis=2) for totals in (self.scores.sums, self.scores.weights))
        first, second = np.nonzero(np.triu(played))
        if not len(first):
            return None
        weight, units = played[first, second], np.arange(len(first))
        games = Games(self.models, first, second, won[first, second] / weight, weight, units, np.ones(len(first)))
        solver = BradleyTerry(games)
        return None if solver.groups().any() else solver.fit().strengths[0, : self.models]

    @cached_property
    def unbeaten(self) -> list[int]:
        """Lists the models that may still be the best, in order."""
        if self._for_best:
            leader, *rest = (model for model in self.order if self.last_round[model] == self.round)
            return [leader, *(model for model in rest if not self.gap(leader, model).is_lead)]
        leader, *rest = self.order
        return [leader, *(m for m in rest if not any(self.gap(o, m).is_lead for o in self.order if o != m))]

    @cached_property
    def unsettled(self) -> list[tuple[int, int]]:
        """Lists the pairs that another round could settle. There are none when the race is over."""
        if not self._for_best:
            return [pair for pair in pairwise(self.order) if not self.gap(*pair).is_lead and not self._is_close(*pair)]
        leader, *rivals = self.unbeaten
        over = all(self._is_close(leader, rival) for rival in rivals)
        return [] if over else list(combinations(self.unbeaten, 2))

    def _is_close(self, one: int, other: int) -> bool:
        return 0 < self.gap(one, other).reach < self._margin
