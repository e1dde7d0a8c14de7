"""Sends a model's calls through the provider's batches, unless they cannot wait."""

from collections.abc import Generator, Sequence
from contextlib import closing

from judgebench.messages import note
from judgebench.models.backends.openai.backend import ApiModel, api_key
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.cache import cache_key
from judgebench.models.interface import Model, Reply, Request


class BatchModel(ApiModel):
    def __init__(self, settings: OpenAIOptions, local_only: bool, ledger: Ledger) -> None:
        super().__init__(settings, local_only)
        self._ledger, self._fingerprint = ledger, self.fingerprint()
        if settings.batch:
            self.concurrency, self.waits_for_all = None, True

    def is_in_pending_batch(self, request: Request) -> bool:
        if not request.can_wait or not self._ledger.has(self._fingerprint, cache_key(self, request)):
            return False
        if not self.settings.batch:
            note("batch_left", model=self.settings.display_name, count=len(self._ledger.files(self._fingerprint)))
        return self.settings.batch

    async def reply(self, request: Request) -> Reply:
        if self.settings.batch and request.streamed:
            note("batch_not_streamed", model=self.settings.display_name)
        in_a_batch = self.settings.batch and request.can_wait
        return await (Model if in_a_batch else ApiModel).reply(self, request)

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        from judgebench.models.backends.openai.batches.job import BatchJob
        from judgebench.models.backends.openai.batches.service import BatchService

        for request in requests:
            self.check(request)
        # Identical requests have been merged already.
        wanted = {cache_key(self, request): request for request in requests}
        with closing(BatchService(self.settings, api_key(self.settings), self._local_only)) as service:
            yield from BatchJob(self.settings, self._fingerprint, service, self._ledger, wanted).replies()

    def close(self) -> None:
        super().close()
        self._ledger.close()
