"""Waits for a batch to end, and says how far it has got."""

import time

from openai.types import Batch

from judgebench.credentials import printable
from judgebench.messages import inform
from judgebench.models.backends.openai.batches.service import BatchService, UnansweredError
from judgebench.models.backends.openai.options import OpenAIOptions

_ENDED = ("completed", "failed", "expired", "cancelled")
# In seconds.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 60


def ended(batch_id: str, service: BatchService, settings: OpenAIOptions) -> Batch:
    pause, heard_at, said = max(settings.retry_wait, _SHORTEST_PAUSE), time.monotonic(), None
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
        pause = min(pause * 1.5, _LONGEST_PAUSE)
