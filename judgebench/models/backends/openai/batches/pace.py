"""How many requests to queue at once. A refusal does not say whether the batch is too large or the queue is busy."""

import time

# In seconds.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 60


class Pace:
    """So each refusal both waits and halves the size, and batches that are taken double it again."""

    def __init__(self, size: int, first_pause: float, patience: float) -> None:
        self.size = size
        self._first_pause = self._pause = max(first_pause, SHORTEST_PAUSE)
        self._patience = patience
        self._full_since: float | None = None
        self._taken, self._taken_before_growing = 0, 1
        self._just_grown = False

    def taken(self) -> None:
        self._full_since, self._pause = None, self._first_pause
        if self._just_grown:
            self._taken_before_growing = 1
        self._taken += 1
        self._just_grown = self._taken >= self._taken_before_growing
        if self._just_grown:
            self.size, self._taken = 2 * self.size, 0

    def refused(self, size: int) -> float | None:
        """The seconds to wait, or None once the queue has had no room for one request for too long."""
        now = time.monotonic()
        self._full_since = self._full_since or now
        if size <= 1 and now - self._full_since > self._patience:
            return None
        if self._just_grown:
            # This may be the account's real limit, so it is tried less and less often.
            self._taken_before_growing *= 2
        self.size, self._taken, self._just_grown = max(1, min(self.size, size // 2)), 0, False
        pause, self._pause = self._pause, min(2 * self._pause, LONGEST_PAUSE)
        return pause
