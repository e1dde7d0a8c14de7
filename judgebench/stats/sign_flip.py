"""Computes the sign-flip test of paired differences. On passes and fails it is McNemar's exact test."""

import numpy as np
from scipy.special import bdtr, ndtr

from judgebench.stats.intervals import Array

# With more differences than this, of several sizes, the normal limit serves.
_MOST_COUNTED = 300
# The sizes are whole steps of a grid with at most this many in all.
_MOST_STEPS = 60_000
# Every number of turns, criteria or tries up to 16 divides it.
_COMMON_DENOMINATOR = 720_720


def sign_flip_p(differences: Array, copies: Array) -> float:
    """Gives the two-sided chance of a total as far from zero, if each difference were as likely to go either way."""
    moved = np.abs(differences) > 1e-9
    if not moved.any():
        return 1.0
    steps, times = _in_steps(differences[moved], copies[moved].sum()), copies[moved].astype(int)
    sizes = np.abs(steps)
    # The total of those that go the rarer way.
    against = min(int(sizes[steps > 0] @ times[steps > 0]), int(sizes[steps < 0] @ times[steps < 0]))
    if sizes.max() == 1:
        tail = bdtr(against, int(sizes @ times), 0.5)
    elif times.sum() > _MOST_COUNTED:
        tail = ndtr((2 * against + 1 - sizes @ times) / np.sqrt(sizes**2 @ times))
    else:
        chances = np.zeros(against + 1)
        chances[0] = 1.0
        for size in np.sort(np.repeat(sizes, times)):
            chances[size:] += chances[: max(against + 1 - size, 0)]
            chances /= 2
        tail = chances.sum()
    return min(1.0, 2 * float(tail))


def _in_steps(differences: Array, count: float) -> np.ndarray:
    """Writes the differences as whole numbers, exactly where they share a unit. Rounding them keeps the test valid."""
    steps = np.rint(differences * _COMMON_DENOMINATOR).astype(np.int64)
    steps //= max(np.gcd.reduce(steps), 1)
    most = _MOST_STEPS // min(count, _MOST_COUNTED)
    if 0 < np.abs(steps).max() <= most:
        return steps
    return np.rint(differences / np.abs(differences).max() * most).astype(np.int64)
