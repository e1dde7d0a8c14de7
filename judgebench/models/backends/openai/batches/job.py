"""Gets one set of requests answered: from batches that were sent before, and from new ones for the rest."""

import time
from collections.abc import Iterator
from itertools import islice

from openai.types import Batch

from judgebench.credentials import printable
from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import inform, worded
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.batches.rows import Result, input_files, input_line, unbilled
from judgebench.models.backends.openai.batches.service import BatchService, NotFoundError, UnansweredError
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.interface import Attempts, Reply, Request
from judgebench.models.transport.redaction import redacted

# The account may queue only so many tokens at a time. Nothing of such a batch is run or billed.
_QUEUE_FULL = "token_limit_exceeded"
_ENDED = ("completed", "failed", "expired", "cancelled")
# In seconds.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.01, 60


class Job:
    def __init__(
        self, settings: OpenAIOptions, model: str, service: BatchService, ledger: Ledger, wanted: dict[str, Request]
    ) -> None:
        self._settings, self._model, self._service, self._ledger = settings, model, service, ledger
        self._system = settings.system_text()
        # By cache key, which is also each row's custom_id. A request leaves once it has its reply.
        self._wanted = wanted
        self._most_queued = len(wanted)
        self._fatal: JudgebenchError | None = None

    def replies(self) -> Iterator[Reply]:
        while self._wanted and not self._fatal:
            yield from self._kept()
            with self._ledger.submitting():
                batches = self._sent_before()
                unsent = self._send(batches)
            yield from unsent
            for file, batch_id in batches.items():
                yield from self._collect(file, batch_id)
        if self._fatal:
            raise self._fatal

    def _files(self) -> dict[str, str]:
        return {key: file for key, file in self._ledger.files(self._model).items() if key in self._wanted}

    def _kept(self) -> Iterator[Reply]:
        for key, file in self._files().items():
            if (line := self._ledger.result(self._model, key)) is None:
                continue
            if result := Result.read(line):
                yield self._reply(result)
            self._ledger.strike(self._model, key, file)

    def _sent_before(self) -> dict[str, str]:
        batches = {}
        for file in dict.fromkeys(self._files().values()):
            uploaded_at, batch_id = self._ledger.batch(file)
            # With no id, the run was killed while it created the batch, and only the provider knows if it exists.
            if batch_id := batch_id or self._service.find(file, uploaded_at):
                self._ledger.name(file, batch_id)
                batches[file] = batch_id
                inform("batch_resumed", model=self._settings.display_name, batch=printable(batch_id))
            else:
                self._ledger.settle(file)
        return batches

    def _send(self, batches: dict[str, str]) -> list[Reply]:
        """Adds the new batches, and returns the failures of requests that cannot be sent."""
        sent, unsent = self._files(), []

        def lines() -> Iterator[tuple[str, bytes]]:
            for key in [key for key in self._wanted if key not in sent]:
                try:
                    if not (self._wanted[key].attempts or Attempts()).covered():
                        raise ValueError(worded("row_over_budget"))
                    yield key, input_line(key, self._wanted[key], self._settings, self._system)
                except ValueError as error:
                    unsent.append(unbilled(self._wanted.pop(key), str(error)))

        for part in input_files(islice(lines(), self._most_queued)):
            file = self._service.upload(b"".join(part.values()))
            self._ledger.add(self._model, part, file.id, file.created_at)
            try:
                batch_id = self._service.create(file.id)
            except UnansweredError:
                if not (batch_id := self._service.find(file.id, file.created_at) or ""):
                    raise
            batches[file.id] = batch_id
            self._ledger.name(file.id, batch_id)
            inform("batch_sent", model=self._settings.display_name, batch=printable(batch_id), count=len(part))
        return unsent

    def _collect(self, file: str, batch_id: str) -> Iterator[Reply]:
        keys = {key for key, its_file in self._files().items() if its_file == file}
        try:
            batch = ended(batch_id, self._service, self._settings)
        except NotFoundError:
            raise InputError(
                worded(
                    "batch_unknown", server=self._settings.server, batch_id=printable(batch_id), path=self._ledger.path
                )
            ) from None
        errors = (batch.errors and batch.errors.data) or []
        cause = redacted(
            "; ".join(str(error.message) for error in errors) or worded("no_reason_given"), self._service.secrets
        )
        if batch.status == "failed" and any(error.code == _QUEUE_FULL for error in errors):
            self._send_fewer(len(keys), cause)
        else:
            yield from self._results(batch, file, keys)
            for request in [self._wanted.pop(key) for key in sorted(keys) if key in self._wanted]:
                if batch.status == "failed":
                    yield unbilled(request, worded("batch_failed", cause=cause))
                elif batch.status == "completed":
                    # It may have been billed, so the budget is not told otherwise.
                    yield Reply(id=request.id, error=worded("batch_gave_no_result"))
                else:
                    yield unbilled(request, worded("batch_ended_first", status=batch.status))
        self._ledger.settle(file)

    def _send_fewer(self, refused: int, cause: str) -> None:
        self._most_queued = min(self._most_queued, refused // 2)
        if self._most_queued:
            inform("batch_queue_full", model=self._settings.display_name, count=self._most_queued)
        else:
            self._fatal = CallsFailedError(
                worded("no_room_for_a_batch", model=self._settings.display_name, cause=cause)
            )

    def _results(self, batch: Batch, file: str, keys: set[str]) -> Iterator[Reply]:
        for line in self._lines(batch):
            if (result := Result.read(line)) is None:
                continue
            if result.key in keys and result.key in self._wanted:
                yield self._reply(result)
                # Only now, as the reader has saved the reply.
                self._ledger.strike(self._model, result.key, file)
            elif result.status == 200:
                self._ledger.keep(self._model, result.key, line)

    def _lines(self, batch: Batch) -> Iterator[bytes]:
        for file in filter(None, (batch.output_file_id, batch.error_file_id)):
            try:
                yield from self._service.lines(file)
            except NotFoundError:
                inform("batch_file_gone", batch=printable(batch.id))

    def _reply(self, result: Result) -> Reply:
        reply, fatal = result.reply(self._wanted.pop(result.key), self._settings, self._service.secrets)
        self._fatal = self._fatal or fatal
        return reply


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
