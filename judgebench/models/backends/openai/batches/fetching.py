"""Waits for a batch to end and reads its results, through outages and gateways' pages."""

import time
from collections.abc import Generator, Iterator

from openai.types import Batch

from judgebench.credentials import printable
from judgebench.errors import CallsFailedError
from judgebench.messages import inform, worded
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.batches.pace import LONGEST_PAUSE, SHORTEST_PAUSE
from judgebench.models.backends.openai.batches.rows import Result
from judgebench.models.backends.openai.batches.service import BatchService, NotFoundError, UnansweredError
from judgebench.models.backends.openai.options import OpenAIOptions

_ENDED = ("completed", "failed", "expired", "cancelled")
# In seconds: until then, a file of results that is not found is only out of reach.
_RESULTS_KEPT = 30 * 24 * 3600
Line = tuple[Result, bytes]


def ended(batch_id: str, service: BatchService, settings: OpenAIOptions) -> Batch:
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
    """A result may come twice. Raises unless all were read, so that the batch stays pending."""
    completed = batch.request_counts.completed if batch.request_counts else 0
    for file, least in ((batch.output_file_id, completed), (batch.error_file_id, 0)):
        failures = 0
        while file and not (yield from _read(batch, file, least, service)):
            if failures == settings.max_retries:
                raise CallsFailedError(worded("batch_unread", batch=printable(batch.id), path=ledger.path))
            time.sleep(min(settings.retry_wait * 2**failures, LONGEST_PAUSE))
            failures += 1


def _read(batch: Batch, file: str, least: int, service: BatchService) -> Generator[Line, None, bool]:
    """Returns whether there is no more to be had of this file."""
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
