"""Calls the provider's files and batches through the SDK, and reads their rows.

Errors become ours, with no key in them.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import httpx2
import openai
from openai.types import Batch, FileObject

from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import worded
from judgebench.models.backends.openai.client_options import client_options
from judgebench.models.backends.openai.failures import Refusal
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.backends.openai.wire import parameters, read_reply
from judgebench.models.hosts import refuse_remote_hosts, route
from judgebench.models.interface import Attempts, Reply, Request, with_system_prompt
from judgebench.models.transport import TransientError, redacted

# In seconds: how far the clocks of the provider's machines may differ.
_CLOCK_SLACK = 3600
# The documented limits of one input file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000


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
        """Creates a batch from an uploaded file. It is never retried, as a second attempt could make a second batch."""
        with self._translated():
            return self._once.batches.create(
                input_file_id=file, endpoint="/v1/chat/completions", completion_window="24h"
            ).id

    def find(self, file: str, uploaded_at: int) -> str | None:
        """Finds the batch that was made of this file, if one was. The newest are listed first."""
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
        """Deletes a file, and says whether it is gone."""
        try:
            with self._translated():
                self._client.files.delete(file)
        except JudgebenchError as error:
            return isinstance(error, NotFoundError)
        return True

    def lines(self, file: str) -> Iterator[bytes]:
        """Gives a file's lines as they arrive, since replies with log-probabilities can fill gigabytes."""
        with self._translated(), self._client.files.with_streaming_response.content(file) as response:
            held = b""
            # Not iter_lines, which also splits at line breaks that JSON allows inside a string.
            for data in response.iter_bytes():
                *whole, held = (held + data).split(b"\n")
                yield from whole
            yield held

    def _stay_local(self, request: Any) -> None:
        refuse_remote_hosts(worded("redirect_from", server=self._settings.server), route(str(request.url)))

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


def input_line(key: str, request: Request, settings: OpenAIOptions, system: str | None) -> bytes:
    """Writes a request as a line of an input file. Raises ValueError for a request that no batch can hold."""
    messages = [{"role": m.role, "content": m.content} for m in with_system_prompt(request.messages, system)]
    body = {"model": settings.name, "messages": messages} | parameters(request, settings)
    row = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
    try:
        line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    except UnicodeEncodeError:
        raise ValueError(worded("prompt_not_unicode")) from None
    if len(line) > MOST_BYTES:
        raise ValueError(worded("prompt_over_batch_limit"))
    return line


def input_files(lines: Iterable[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    """Groups lines into files that keep to the provider's limits."""
    part: dict[str, bytes] = {}
    size = 0
    for key, line in lines:
        if len(part) == MOST_REQUESTS or size + len(line) > MOST_BYTES:
            yield part
            part, size = {}, 0
        part[key] = line
        size += len(line)
    if part:
        yield part


def unbilled(request: Request, error: str) -> Reply:
    """Gives a failed reply, and tells the budget that the request cost nothing."""
    (request.attempts or Attempts()).refused()
    return Reply(id=request.id, error=error, code="refused")


@dataclass(frozen=True)
class Result:
    """Holds one row of a batch's output or error file."""

    key: str
    # 0 for a request that was never run.
    status: int
    body: Any

    @classmethod
    def read(cls, line: bytes) -> Self | None:
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
            if response := row.get("response"):
                return cls(str(row["custom_id"]), int(response["status_code"]), response["body"])
            return cls(str(row["custom_id"]), 0, row["error"]["message"])
        except (ValueError, KeyError, TypeError, AttributeError):
            return None

    def worth_repeating(self, settings: OpenAIOptions) -> bool:
        if self.status in (0, 200):
            return False
        refusal = Refusal.read(self.status, self.body, ())
        try:
            refusal.raise_if_fatal(settings, ())
        except JudgebenchError:
            return False
        return refusal.transient

    def reply(
        self, request: Request, settings: OpenAIOptions, secrets: Collection[str]
    ) -> tuple[Reply, JudgebenchError | None]:
        """Gives the row's reply, and any error that ends the run.

        The error is returned because it must wait until the replies that were paid for are saved.
        """
        if not self.status:
            return unbilled(request, redacted(worded("batch_skipped_row", body=self.body), secrets)), None
        sent = parameters(request, settings)
        try:
            if self.status == 200:
                return read_reply(json.dumps(self.body).encode(), request, sent, settings, secrets), None
            refusal = Refusal.read(self.status, self.body, secrets)
            refusal.raise_if_fatal(settings, sent)
        except TransientError as error:
            return error.reply or Reply(id=request.id, error=str(error), sent=sent), None
        except JudgebenchError as error:
            failed = Reply(id=request.id, error=str(error)) if self.status == 200 else unbilled(request, str(error))
            return failed, error
        return unbilled(request, str(refusal)), None
