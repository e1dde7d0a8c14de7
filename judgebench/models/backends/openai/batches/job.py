"""Gets one set of requests answered: from batches that were sent before, and from new ones for the rest."""

import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice

from openai.types import Batch

from judgebench.credentials import printable
from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import inform, note, worded
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.batches.service import (
    BatchService,
    NotFoundError,
    Result,
    UnansweredError,
    input_files,
    input_line,
    unbilled,
)
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.interface import Attempts, Reply, Request
from judgebench.models.store import ReplyStore
from judgebench.models.transport import redacted

# In seconds.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 60
_ENDED = ("completed", "failed", "expired", "cancelled")
# In seconds: until then, a file of results that is not found is only out of reach.
_RESULTS_KEPT = 30 * 24 * 3600
Line = tuple[Result, bytes]
# The account may queue only so many tokens at a time. Nothing of such a batch is run or billed.
_QUEUE_FULL = "token_limit_exceeded"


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


class BatchJob:
    """Sends, awaits and collects batches until every wanted request has a reply."""

    def __init__(
        self, settings: OpenAIOptions, model: str, service: BatchService, ledger: Ledger, wanted: dict[str, Request]
    ) -> None:
        self._settings, self._model, self._service, self._ledger = settings, model, service, ledger
        self._system = settings.system_text()
        # By cache key, which is also each row's custom_id. A request leaves once it has its reply.
        self._wanted = wanted
        self._pace = Pace(len(wanted), settings.retry_wait, settings.timeout)
        self._retries: Counter[str] = Counter()
        self._fatal: JudgebenchError | None = None

    def replies(self) -> Iterator[Reply]:
        while self._wanted and not self._fatal:
            yield from self._kept()
            with self._ledger.submitting():
                # Read once, and before the cache: another run may strike a request out at any moment.
                files = self._files()
                shared = self._cached_meanwhile(self._wanted.keys() - files.keys())
                batches = self._sent_before(files.values())
                unsent = self._send(batches, {key for key, file in files.items() if file in batches})
            yield from shared + unsent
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
                yield from self._reply(result)
            self._ledger.strike(self._model, key, file)

    def _cached_meanwhile(self, keys: set[str]) -> list[Reply]:
        """Takes the replies that another run has collected meanwhile, and has counted the cost of."""
        if self._ledger.path is None:
            return []
        with closing(ReplyStore(self._ledger.path.parent)) as store:
            replies = {key: reply for key in keys if (reply := store.get(self._model, key, self._wanted[key].id))}
        for key in replies:
            (self._wanted.pop(key).attempts or Attempts()).refused()
        return list(replies.values())

    def _sent_before(self, files: Iterable[str]) -> dict[str, str]:
        batches = {}
        for file in dict.fromkeys(files):
            uploaded_at, batch_id = self._ledger.batch(file)
            # With no id, the run was killed while it created the batch, and only the provider knows if it exists.
            if batch_id := batch_id or self._service.find(file, uploaded_at):
                self._ledger.name(file, batch_id)
                batches[file] = batch_id
                inform("batch_resumed", model=self._settings.display_name, batch=printable(batch_id))
            else:
                self._settle(file)
        return batches

    def _send(self, batches: dict[str, str], sent: set[str]) -> list[Reply]:
        """Adds the new batches, and returns the failures of requests that cannot be sent."""
        unsent = []

        def lines() -> Iterator[tuple[str, bytes]]:
            for key in [key for key in self._wanted if key not in sent]:
                if not (self._wanted[key].attempts or Attempts()).covered():
                    unsent.append(
                        Reply(id=self._wanted.pop(key).id, error=worded("row_over_budget"), code="over_budget")
                    )
                    continue
                try:
                    yield key, input_line(key, self._wanted[key], self._settings, self._system)
                except ValueError as error:
                    unsent.append(unbilled(self._wanted.pop(key), str(error)))

        for part in input_files(islice(lines(), self._pace.size)):
            file = self._service.upload(b"".join(part.values()))
            self._ledger.add(self._model, part, file.id, file.created_at)
            for key in part:
                (self._wanted[key].attempts or Attempts()).committed()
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
        queue_full = batch.status == "failed" and any(error.code == _QUEUE_FULL for error in errors)
        with self._ledger.collecting():
            if not self._ledger.is_pending(file):
                return
            keys = {key for key, its_file in self._files().items() if its_file == file}
            if not queue_full:
                unanswered = set(keys)
                yield from self._results(batch, file, unanswered)
                yield from (_without_result(self._wanted.pop(key), batch, cause) for key in sorted(unanswered))
            self._settle(file, batch.output_file_id, batch.error_file_id)
        if queue_full:
            self._wait_for_room(len(keys), cause)
        else:
            self._pace.taken()

    def _settle(self, file: str, *results: str | None) -> None:
        self._ledger.settle(file)
        if left := [file_id for file_id in (file, *results) if file_id and not self._service.delete(file_id)]:
            note("batch_files_left", server=self._settings.server, files=printable(", ".join(left)))

    def _wait_for_room(self, refused: int, cause: str) -> None:
        name = self._settings.display_name
        if (pause := self._pace.refused(refused)) is None:
            self._fatal = CallsFailedError(worded("no_room_for_a_batch", model=name, cause=cause))
        else:
            inform("batch_queue_full", model=name, seconds=pause, count=self._pace.size)
            time.sleep(pause)

    def _results(self, batch: Batch, file: str, unanswered: set[str]) -> Iterator[Reply]:
        """Gives the replies in a batch's results, and takes each key that has a result out of `unanswered`."""
        for result, line in results_of(batch, self._service, self._settings, self._ledger):
            if result.key in unanswered:
                unanswered.remove(result.key)
                if self._retries[result.key] < self._settings.max_retries and result.worth_repeating(self._settings):
                    self._retries[result.key] += 1
                else:
                    yield from self._reply(result)
                # Only now, as the reader has saved the reply.
                self._ledger.strike(self._model, result.key, file)
            elif result.status == 200:
                self._ledger.keep(self._model, result.key, line)

    def _reply(self, result: Result) -> list[Reply]:
        """Gives a result's reply. A row that ends the run gives none, since its request is to get that error."""
        reply, fatal = result.reply(self._wanted.pop(result.key), self._settings, self._service.secrets)
        self._fatal = self._fatal or fatal
        return [] if fatal else [reply]


def _without_result(request: Request, batch: Batch, cause: str) -> Reply:
    if batch.status == "failed":
        return unbilled(request, worded("batch_failed", cause=cause))
    if batch.status == "completed":
        # It may have been billed, so the budget is not told otherwise.
        return Reply(id=request.id, error=worded("batch_gave_no_result"))
    return unbilled(request, worded("batch_ended_first", status=batch.status))
