"""Defines what a verdict and an estimate keep of a run that could stop early."""

from dataclasses import dataclass
from typing import Literal

Goal = Literal["best", "order"]


@dataclass(frozen=True, slots=True)
class Look:
    """Says which round a verdict is from, so that whatever reads the verdict later can allow for the repeated tests."""

    goal: Goal
    margin: float
    # How many questions each round brings the total to.
    sizes: tuple[int, ...]
    round: int


@dataclass(frozen=True, slots=True)
class Standing:
    """Ranks a model, since its figure may be from other questions than its rivals'."""

    # From 1, by comparisons on shared questions.
    place: int
    # Whether it is shown not to be the best. None for a rater that did not decide the race.
    beaten: bool | None
    # Whether it was asked only some of the questions.
    partial: bool
    # Whether it had the same questions and opponents as the leader.
    comparable: bool = True
