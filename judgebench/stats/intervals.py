"""Defines what every interval and test shares: its level, its limits and its record."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from judgebench.records import Spread

Array = NDArray[np.float64]

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))
FEWEST_QUESTIONS = 5
ROUGH_BELOW = 30
RATE_SCALE = (0.0, 1.0)
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Interval:
    """Holds a value with its 95% interval.

    An end that the data do not bound is None. If both are, there is no interval.
    """

    value: float
    low: float | None
    high: float | None
    questions: int
    p_value: float | None = None
    spread: Spread | None = None

    @property
    def rough(self) -> bool:
        return self.questions < ROUGH_BELOW


def unseen_share(questions: float) -> float:
    """Gives how common a kind of question can be though none of it was drawn. It is Wilson's upper limit for none."""
    return Z**2 / (questions + Z**2)
