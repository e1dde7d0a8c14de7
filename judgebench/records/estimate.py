"""Defines a measured figure with its interval, and the collection in which a run's figures are looked up."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from judgebench.records.rounds import Standing

_BREAKDOWNS = frozenset({"turn", "category", "opponent", "criterion", "variant", "kind"})


@dataclass(frozen=True, slots=True)
class Spread:
    """Holds what the power of a paired comparison depends on."""

    # The mean square of one question's difference: the variance that it would have if its mean were zero.
    mean_square: float
    # The smallest difference that one question showed.
    step: float = 0.0
    # How many comparisons and looks share the 5% of error.
    comparisons: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """Holds a figure with its 95% interval. (`name`, `by`) is unique within a run.

    An end of the interval that the data do not bound is None. If both are, there is no interval.
    """

    name: str
    by: dict[str, str | int]
    value: float
    low: float | None = None
    high: float | None = None
    n: int
    questions: int
    failed: int = 0
    # From under 30 questions: the interval is only a guide.
    rough: bool = False
    p_value: float | None = None
    # Corrected for the other comparisons of its family, where there are any.
    p_adjusted: float | None = None
    # The lowest and highest value that the failures allow.
    bounds: tuple[float, float] | None = None
    # The scale of the grades behind it, where that is not 1 to 10.
    scale: tuple[float, float] | None = None
    # For agreement: what raters who pick at random would reach.
    chance: float | None = None
    # For one model's figure, where models had different questions and so their figures do not give their order.
    standing: Standing | None = None
    # For a comparison that was tested.
    spread: Spread | None = None

    @property
    def has_interval(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def is_comparable(self) -> bool:
        """Whether a view may set this figure beside the leader's. It may not if the model had other questions."""
        return self.standing is None or self.standing.comparable


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class Estimates(tuple[Estimate, ...]):
    """Holds a run's estimates, which can be looked up."""

    @cached_property
    def _index(self) -> dict[tuple[str, frozenset[str]], list[Estimate]]:
        index = defaultdict(list)
        for estimate in self:
            index[estimate.name, _BREAKDOWNS.intersection(estimate.by)].append(estimate)
        return index

    def find(self, figure: _Named | str, *breakdowns: str, **by: str | int) -> list[Estimate]:
        """Finds the estimates that match `by` and have just these breakdowns, besides those that `by` names."""
        name = figure if isinstance(figure, str) else figure.name
        alike = self._index.get((name, _BREAKDOWNS & {*breakdowns, *by}), ())
        return [estimate for estimate in alike if by.items() <= estimate.by.items()]
