"""Figures, as measured."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from judgebench.records.rounds import Standing

_BREAKDOWNS = frozenset({"turn", "category", "opponent", "criterion", "variant"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A figure with its 95% interval. (`name`, `by`) is unique within a run."""

    name: str
    by: dict[str, str | int]
    value: float
    low: float | None = None
    high: float | None = None
    n: int
    questions: int
    failed: int = 0
    # From under 30 questions: the interval is widened, and still only a guide.
    rough: bool = False
    p_value: float | None = None
    # Corrected for the other comparisons of its family, where there are any.
    p_adjusted: float | None = None
    # The lowest and highest value that the failures allow.
    bounds: tuple[float, float] | None = None
    # Of the grades behind it, where that is not 1 to 10.
    scale: tuple[float, float] | None = None
    # For agreement: what raters who pick at random would reach.
    chance: float | None = None
    # For one model's figure in a run that could stop early.
    standing: Standing | None = None


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class Estimates(tuple[Estimate, ...]):
    """A run's estimates, which can be looked up."""

    @cached_property
    def _index(self) -> dict[tuple[str, frozenset[str]], list[Estimate]]:
        index = defaultdict(list)
        for estimate in self:
            index[estimate.name, _BREAKDOWNS.intersection(estimate.by)].append(estimate)
        return index

    def find(self, figure: _Named | str, *breakdowns: str, **by: str | int) -> list[Estimate]:
        """The estimates that match `by` and have just these breakdowns, besides those that `by` names."""
        name = figure if isinstance(figure, str) else figure.name
        alike = self._index.get((name, _BREAKDOWNS & {*breakdowns, *by}), ())
        return [estimate for estimate in alike if by.items() <= estimate.by.items()]
