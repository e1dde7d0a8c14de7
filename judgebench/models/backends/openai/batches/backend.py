"""A model whose calls go through the provider's batches, unless they cannot wait."""

from collections.abc import Generator, Sequence
from contextlib import closing

from judgebench.messages import note
from judgebench.models.backends.openai.backend import api_key
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.cache import cache_key
from judgebench.models.feed import Serve, serve_of
from judgebench.models.held import HeldReplies
from judgebench.models.interface import Model, Reply, Request, Wrapper


class BatchModel(Wrapper):
    def __init__(self, backend: Model, settings: OpenAIOptions, local_only: bool, ledger: Ledger) -> None:
        self.backend, self._settings, self._local_only, self._ledger = backend, settings, local_only, ledger
        self._said_streamed = False

    def hold(self, replies: HeldReplies) -> None:
        """These are kept with each batch until it is collected."""
        self._ledger.held = replies
        replies.keepers.append(self._ledger.held_for)

    def ordered(self, requests: Sequence[Request]) -> set[int]:
        """The requests that an earlier run sent, and that this one will collect."""
        sent = self._in_ledger(requests)
        if sent and not self._settings.batch:
            note("batch_left", model=self._settings.display_name, count=len(sent))
            return set()
        return sent

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        batch = self._settings.batch
        if batch and not self._said_streamed and any(request.streamed for request in requests):
            self._said_streamed = True
            note("batch_not_streamed", model=self._settings.display_name)
        if at_once := [request for request in requests if not (batch and request.can_wait)]:
            yield from self.backend.complete(at_once)
        if len(at_once) < len(requests):
            yield from self._in_batches([request for request in requests if request.can_wait])

    @property
    def serve(self) -> Serve | None:
        """A batch needs all its requests at once."""
        in_batches = self._settings.batch or self._ledger.files(self.fingerprint())
        return None if in_batches else serve_of(self.backend)

    def close(self) -> None:
        self.backend.close()
        self._ledger.close()

    def _in_ledger(self, requests: Sequence[Request]) -> set[int]:
        patient = [request for request in requests if request.can_wait]
        files = self._ledger.files(self.fingerprint()) if patient else {}
        return {request.id for request in patient if files and cache_key(self, request) in files}

    def _in_batches(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        from judgebench.models.backends.openai.batches.job import Job
        from judgebench.models.backends.openai.batches.service import BatchService

        for request in requests:
            self.check(request)
        # The cache above has already merged identical requests.
        wanted = {cache_key(self, request): request for request in requests}
        with closing(BatchService(self._settings, api_key(self._settings), self._local_only)) as service:
            yield from Job(self._settings, self.fingerprint(), service, self._ledger, wanted).replies()
