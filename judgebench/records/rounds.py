"""What a verdict and an estimate keep of a run that could stop early."""

from dataclasses import dataclass
from typing import Literal

Goal = Literal["best", "order"]


@dataclass(frozen=True, slots=True)
class Look:
    """The round that a verdict is from. With it, whatever reads the verdict later can allow for the looks."""

    goal: Goal
    margin: float
    # How many questions each round brings the total to.
    sizes: tuple[int, ...]
    round: int


@dataclass(frozen=True, slots=True)
class Standing:
    """A model's figure may be from other questions than its rivals', so it is this that ranks it."""

    # From 1, by comparisons on shared questions.
    place: int
    # Whether it is shown not to be the best. None for a rater that did not decide the race.
    beaten: bool | None
    # Whether it was asked only some of the questions.
    partial: bool
    # Whether it had the same questions and opponents as the leader.
    comparable: bool = True
