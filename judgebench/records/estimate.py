"""A figure, as measured."""

from dataclasses import dataclass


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
