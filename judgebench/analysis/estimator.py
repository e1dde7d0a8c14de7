"""Turns observations into estimates, with their intervals, counts and failures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from judgebench.analysis.figures import DIFFERENCE, Figure, on_its_scale
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Estimate
from judgebench.stats.intervals import FEWEST_QUESTIONS, UNBOUNDED, Interval
from judgebench.stats.means import QuestionTotals, difference_interval, mean_interval

By = dict[str, str | int]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
# In place of a turn, for what is said of a whole conversation.
WHOLE = 0


class Observation(NamedTuple):
    """One value that goes into a mean.

    A value of None is a failure. With no question, each of the `weight` rows is a question of its own.
    """

    question: str | None
    value: float | None
    turn: int = 1
    category: str | None = None
    opponent: str | None = None
    weight: int = 1
    criterion: str | None = None
    # The sample numbers of the answer and of the opponent's answer.
    samples: tuple[int, int] = (0, 0)

    @property
    def meeting(self) -> tuple[str | None, str | None]:
        """Gives the question and opponent that all tries of one case share. The tries need not have the same turns."""
        return self.question, self.opponent

    @property
    def item(self) -> tuple[str | None, int, str | None, str | None]:
        return self.question, self.turn, self.opponent, self.criterion


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def breakdowns(items: Sequence[Item], *fields: str) -> Iterator[tuple[By, Sequence[Item]]]:
    """Yields all the items, and then the items with each value of each field."""
    yield {}, items
    for field in fields:
        groups: dict[Any, list[Item]] = defaultdict(list)
        for item in items:
            groups[getattr(item, field)].append(item)
        groups.pop(None, None)
        if field == "turn":
            groups.pop(WHOLE, None)
        for value in sorted(groups):
            yield {field: value}, groups[value]


def _sample_counts(observations: Sequence[Observation]) -> Counter[Hashable]:
    if all(observation.samples == (0, 0) for observation in observations):
        return Counter()
    return Counter(
        meeting for meeting, _ in {(observation.meeting, observation.samples) for observation in observations}
    )


def weighted(observations: Sequence[Observation]) -> Iterator[tuple[Observation, float]]:
    """Weights the observations that did not fail, so that a question counts the same however many tries it has."""
    samples = _sample_counts(observations)
    for observation in observations:
        if observation.value is not None:
            yield observation, observation.weight / samples[observation.meeting] if samples else observation.weight


def question_totals(observations: Iterable[Observation]) -> QuestionTotals:
    """Adds up each question's observations. Failures are left out."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    loose: Counter[float] = Counter()
    for observation, weight in weighted(list(observations)):
        value = float(observation.value or 0)
        if observation.question is None:
            loose[value] += observation.weight
        else:
            total = totals[observation.question]
            total[0] += value * weight
            total[1] += weight
    rows = [(*totals[question], 1) for question in sorted(totals)]
    rows += [(value, 1, copies) for value, copies in sorted(loose.items())]
    return QuestionTotals(*np.array(rows, dtype=float).reshape(-1, 3).T)


def to_estimate(
    figure: Figure, by: By, interval: Interval, n: int, failed: int = 0, bounds: tuple[float, float] | None = None
) -> Estimate:
    return Estimate(
        name=figure.name,
        by=by,
        value=interval.value,
        low=interval.low,
        high=interval.high,
        n=n,
        questions=interval.questions,
        failed=failed,
        rough=interval.rough,
        p_value=interval.p_value,
        spread=interval.spread,
        bounds=bounds,
    )


@dataclass(frozen=True)
class Estimator:
    """Computes means and paired differences of observations, with intervals that treat each question as one unit."""

    seed: int = 0

    def means(
        self,
        figure: Figure,
        by: By,
        observations: Sequence[Observation],
        *fields: str,
        scale: tuple[float, float] | None = None,
        fewest: int = FEWEST_QUESTIONS,
    ) -> Iterator[Estimate]:
        """Gives the mean overall and broken down by `fields`. Where everything failed there is no estimate."""
        if (scale := scale or figure.scale) is None:
            raise InputError(worded("figure_needs_scale", name=figure.name))
        for breakdown, part in breakdowns(observations, *fields):
            totals = question_totals(part)
            if totals.questions:
                interval = mean_interval(totals, scale, fewest)
                yield on_its_scale(_with_counts(figure, by | breakdown, interval, part, scale), scale)

    def differences(
        self, by: By, observations: Sequence[Observation], *fields: str, widest: float
    ) -> Iterator[Estimate]:
        """Gives the mean of observations that are paired differences, overall and broken down by `fields`."""
        for breakdown, part in breakdowns(observations, *fields):
            totals = question_totals(part)
            if totals.questions:
                interval = difference_interval(totals, widest)
                yield _with_counts(DIFFERENCE, by | breakdown, interval, part, (-widest, widest))


def _with_counts(
    figure: Figure, by: By, interval: Interval, observations: Sequence[Observation], scale: tuple[float, float]
) -> Estimate:
    """Builds an estimate with its counts, and with the bounds that the failures could move it to."""
    used = sum(o.weight for o in observations if o.value is not None)
    failed = sum(o.weight for o in observations if o.value is None)
    lowest, highest = ((interval.value * used + end * failed) / (used + failed) for end in scale)
    return to_estimate(figure, by, interval, used, failed, (lowest, highest) if failed and scale != UNBOUNDED else None)
