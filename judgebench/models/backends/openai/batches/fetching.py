"""Waits for a batch to end and reads its results, through outages and gateways' pages."""

import time
from collections.abc import Generator, Iterator

from openai.types import Batch

from judgebench.credentials import printable
from judgebench.errors import CallsFailedError
from judgebench.messages import inform, worded
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.batches.service import BatchService, NotFoundError, Result, UnansweredError
from judgebench.models.backends.openai.options import OpenAIOptions

# In seconds.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 60
_ENDED = ("completed", "failed", "expired", "cancelled")
# In seconds: until then, a file of results that is not found is only out of reach.
_RESULTS_KEPT = 30 * 24 * 3600
Line = tuple[Result, bytes]


class Pace:
    """Decides how many requests to queue at once.

    A refusal does not say whether the batch is too large or the queue is busy. So each refusal both waits and halves
    the size, and batches that are taken double it again.
    """

    def __init__(self, size: int, first_pause: float, patience: float) -> None:
        self.size = size
        self._first_pause = self._pause = max(first_pause, SHORTEST_PAUSE)
        self._patience = patience
        self._full_since: float | None = None
        self._taken, self._taken_before_growing = 0, 1
        self._just_grown = False

    def taken(self) -> None:
        """Records that a batch was accepted, which may double the size."""
        self._full_since, self._pause = None, self._first_pause
        if self._just_grown:
            self._taken_before_growing = 1
        self._taken += 1
        self._just_grown = self._taken >= self._taken_before_growing
        if self._just_grown:
            self.size, self._taken = 2 * self.size, 0

    def refused(self, size: int) -> float | None:
        """Records a refusal, and gives the seconds to wait.

        It gives None once the queue has had no room for one request for too long.
        """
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


def ended(batch_id: str, service: BatchService, settings: OpenAIOptions) -> Batch:
    """Polls a batch until it has ended, and gives it."""
    pause, heard_at, said = max(settings.retry_wait, SHORTEST_PAUSE), time.monotonic(), None
    while True:
        try:
            batch = service.retrieve(batch_id)
        except UnansweredError:
            # A short outage should not end a wait of hours.
            if time.monotonic() - heard_at > settings.timeout:
                raise
        else:
            heard_at, counts = time.monotonic(), batch.request_counts
            done, total = (counts.completed + counts.failed, counts.total) if counts else (0, 0)
            if said != (said := (batch.status, done)):
                status = printable(str(batch.status))
                inform("batch_progress", batch=printable(batch_id), status=status, done=done, total=total or "?")
            if batch.status in _ENDED:
                return batch
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)


def results_of(batch: Batch, service: BatchService, settings: OpenAIOptions, ledger: Ledger) -> Iterator[Line]:
    """Gives each result of a batch, with its line.

    A result may come twice. Raises unless all were read, so that the batch stays pending.
    """
    completed = batch.request_counts.completed if batch.request_counts else 0
    for file, least in ((batch.output_file_id, completed), (batch.error_file_id, 0)):
        failures = 0
        while file and not (yield from _read(batch, file, least, service)):
            if failures == settings.max_retries:
                raise CallsFailedError(worded("batch_unread", batch=printable(batch.id), path=ledger.path))
            time.sleep(min(settings.retry_wait * 2**failures, LONGEST_PAUSE))
            failures += 1


def _read(batch: Batch, file: str, least: int, service: BatchService) -> Generator[Line, None, bool]:
    """Gives the results in one file, and returns whether there is no more to be had of it."""
    count, damaged = 0, False
    try:
        for line in filter(bytes.strip, service.lines(file)):
            if result := Result.read(line):
                count += 1
                yield result, line
            else:
                damaged = True
    except NotFoundError:
        if gone := time.time() - (batch.completed_at or batch.created_at) > _RESULTS_KEPT:
            inform("batch_file_gone", batch=printable(batch.id))
        return gone
    return count >= least and not damaged
