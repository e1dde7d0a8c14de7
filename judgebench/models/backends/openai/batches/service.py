"""The provider's files and batches, through the SDK. Its errors become ours, with no key in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import openai
from openai.types import Batch, FileObject

from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import worded
from judgebench.models.backends.openai.client_options import client_options
from judgebench.models.backends.openai.failures import Refusal
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.hosts import refuse_elsewhere, route
from judgebench.models.transport.redaction import redacted

# In seconds: how far the clocks of the provider's machines may differ.
_CLOCK_SLACK = 3600


class UnansweredError(CallsFailedError):
    """The server failed or was out of reach, so it may or may not have done what was asked."""


class NotFoundError(InputError):
    """The server has no such route, batch or file."""


class BatchService:
    def __init__(self, settings: OpenAIOptions, key: str | None, local_only: bool) -> None:
        self._settings = settings
        self.secrets = settings.secrets_in_settings() | ({key} if key else set())
        http = openai.DefaultHttpxClient(event_hooks={"request": [self._stay_local] if local_only else []})
        self._once = openai.OpenAI(base_url=settings.endpoint, http_client=http, **client_options(settings, key))
        self._client = self._once.with_options(max_retries=settings.max_retries)

    def close(self) -> None:
        self._once.close()

    def upload(self, content: bytes) -> FileObject:
        with self._translated():
            return self._client.files.create(file=("judgebench.jsonl", content), purpose="batch")

    def create(self, file: str) -> str:
        """Never retried: a second attempt could make a second batch."""
        with self._translated():
            return self._once.batches.create(
                input_file_id=file, endpoint="/v1/chat/completions", completion_window="24h"
            ).id

    def find(self, file: str, uploaded_at: int) -> str | None:
        """The batch that was made of this file, if one was. The newest are listed first."""
        with self._translated():
            for batch in self._client.batches.list(limit=100):
                if batch.input_file_id == file:
                    return batch.id
                if batch.created_at < uploaded_at - _CLOCK_SLACK:
                    break
        return None

    def retrieve(self, batch_id: str) -> Batch:
        with self._translated():
            batch = self._client.batches.retrieve(batch_id)
        # The SDK hands on a gateway's page as it is.
        if not getattr(batch, "status", None):
            raise self._unanswered(worded("not_a_batch"))
        return batch

    def delete(self, file: str) -> bool:
        """Whether the file is gone."""
        try:
            with self._translated():
                self._client.files.delete(file)
        except JudgebenchError as error:
            return isinstance(error, NotFoundError)
        return True

    def lines(self, file: str) -> Iterator[bytes]:
        """As they arrive, since replies with log-probabilities can fill gigabytes."""
        with self._translated(), self._client.files.with_streaming_response.content(file) as response:
            held = b""
            # Not iter_lines, which also splits at line breaks that JSON allows inside a string.
            for data in response.iter_bytes():
                *whole, held = (held + data).split(b"\n")
                yield from whole
            yield held

    def _stay_local(self, request: Any) -> None:
        refuse_elsewhere(worded("redirect_from", server=self._settings.server), route(str(request.url)))

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            raise self._refused(Refusal.read(error.status_code, error.body, self.secrets)) from None
        except (openai.APIError, httpx2.HTTPError, ValueError) as error:
            if isinstance(error.__cause__, InputError):
                raise error.__cause__ from None
            raise self._unanswered(redacted(str(error.__cause__ or "") or str(error), self.secrets)) from None

    def _unanswered(self, cause: object) -> UnansweredError:
        return UnansweredError(worded("batch_api_failed", server=self._settings.server, cause=cause))

    def _refused(self, refusal: Refusal) -> JudgebenchError:
        server = self._settings.server
        if refusal.status in (404, 405, 501):
            return NotFoundError(worded("no_batch_api", server=server, refusal=refusal))
        try:
            refusal.raise_if_fatal(self._settings, ())
        except JudgebenchError as error:
            return error
        if refusal.transient:
            return self._unanswered(refusal)
        return CallsFailedError(worded("batch_api_refused", server=server, refusal=refusal))
