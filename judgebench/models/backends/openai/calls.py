"""Makes one call to an OpenAI-compatible server: its attempts, what each costs, and when to give up."""

import asyncio
import random
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2
import openai

from judgebench.credentials import maskable_secrets
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import worded
from judgebench.models.backends.ollama.client import OllamaAwareClient
from judgebench.models.backends.openai.client_options import client_options
from judgebench.models.backends.openai.failures import Refusal
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.backends.openai.wire import (
    SchemaSupport,
    error_inside,
    limit_key,
    parameters,
    read_reply,
    read_stream,
)
from judgebench.models.hosts import refuse_remote_hosts, route
from judgebench.models.interface import Attempts, Reply, Request, with_system_prompt
from judgebench.models.transport import ReplyTooLargeError, Retries, TransientError, bounded, redacted, retry_after

_LONGEST_BACKOFF = 30
_LONGEST_RETRY_AFTER = 300
# A server that fails this many requests in a row, retries and all, is down.
_MOST_GIVEN_UP = 32


class ChatCalls:
    """Makes one model's chat completions, with retries."""

    def __init__(
        self, settings: OpenAIOptions, key: str | None, secrets: set[str], schemas: SchemaSupport, local_only: bool
    ) -> None:
        self._settings, self._secrets, self._schemas, self._system = settings, secrets, schemas, settings.system_text()
        self._retries = Retries(settings.max_retries, self._wait)
        self._given_up = 0
        options = client_options(settings, key)
        hooks = {"request": [self._stay_local] if local_only else [], "response": [self._bound_size]}
        options["http_client"] = OllamaAwareClient(settings, event_hooks=hooks)
        self._client = (
            openai.AsyncAzureOpenAI(azure_endpoint=settings.endpoint, api_version=settings.api_version, **options)
            if settings.dated_azure
            else openai.AsyncOpenAI(base_url=settings.endpoint, **options)
        )

    async def close(self) -> None:
        await self._client.close()

    async def _stay_local(self, request: Any) -> None:
        """Refuses a request to another machine.

        It runs before every connection, those that follow a redirect included.
        """
        refuse_remote_hosts(worded("redirect_from", server=self._settings.server), route(str(request.url)))

    async def _bound_size(self, response: Any) -> None:
        """Limits the size of a body before it is read.

        The SDK reads every body, whole or streamed, through `aiter_bytes`.
        """
        chunks = response.aiter_bytes
        response.aiter_bytes = lambda *sizes: bounded(chunks(*sizes), self._settings.max_reply_mb)

    async def reply(self, request: Request) -> Reply:
        sent = parameters(request, self._settings)
        try:
            reply = await self._retries.reply(partial(self._attempt, request, sent))
        except TransientError as error:
            return self._give_up(request, sent, error)
        self._given_up = 0
        return reply

    def _wait(self, error: TransientError, failures: int) -> float:
        if error.wait is None:
            backoff = self._settings.retry_wait * 2 ** max(0, failures - 1)
            return min(backoff, _LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
        if error.wait > _LONGEST_RETRY_AFTER:
            raise CallsFailedError(worded("wait_too_long", server=self._settings.server, wait=error.wait, error=error))
        return error.wait

    def _give_up(self, request: Request, sent: dict[str, Any], error: TransientError) -> Reply:
        who = worded("model_at_server", model=self._settings.display_name, server=self._settings.server)
        self._given_up += 1
        if error.unreachable:
            raise CallsFailedError(worded("server_unreachable", who=who, error=error))
        if self._given_up >= _MOST_GIVEN_UP:
            raise CallsFailedError(worded("calls_keep_failing", given_up=self._given_up, who=who, error=error))
        return Reply(id=request.id, error=str(error), sent=sent)

    async def _attempt(self, request: Request, sent: dict[str, Any]) -> Reply:
        with_schema = "response_format" in sent and "response_format" not in self._settings.extra_body
        if with_schema and self._schemas.accepted is False:
            return await self._without_schema(request, sent)
        attempts = request.attempts or Attempts()
        await attempts.begin()
        try:
            outcome = await self._send(request, sent)
        except TransientError as error:
            if error.unreachable:
                attempts.refused()
            else:
                attempts.lost(error.reply)
            raise
        except ReplyTooLargeError as error:
            attempts.lost()
            return Reply(id=request.id, error=str(error), code="too_large", sent=sent)
        except UnicodeEncodeError:
            attempts.refused()
            return Reply(id=request.id, error=worded("prompt_not_unicode"), sent=sent)
        if isinstance(outcome, Reply):
            if with_schema:
                self._schemas.accepted = True
            return outcome
        refusal = outcome
        if refusal.may_be_billed:
            attempts.lost()
        else:
            attempts.refused()
        limit = limit_key(self._settings)
        if 0 < (room := refusal.room(sent[limit]) or 0) < sent[limit]:
            return await self._attempt(request, sent | {limit: room})
        if with_schema and not self._schemas.accepted and refusal.may_be_about_schema:
            reply = await self._without_schema(request, sent)
            # The schema was the cause only if the request works without it.
            if reply.error is None:
                self._schemas.accepted = False
            return reply
        refusal.raise_if_fatal(self._settings, sent)
        if refusal.transient:
            raise TransientError(str(refusal), wait=refusal.wait, rate_limited=refusal.status == 429)
        return Reply(id=request.id, error=str(refusal), code="refused", sent=sent)

    async def _send(self, request: Request, sent: dict[str, Any]) -> Reply | Refusal:
        conversation = with_system_prompt(request.messages, self._system)
        messages: list[Any] = [{"role": message.role, "content": message.content} for message in conversation]
        # The HTTP library's own timeout starts afresh with every byte.
        deadline = asyncio.get_running_loop().time() + self._settings.timeout
        try:
            if request.streamed:
                return await self._streamed(request, messages, sent, deadline)
            async with asyncio.timeout_at(deadline):
                response = await self._client.chat.completions.with_raw_response.create(
                    model=self._settings.name, messages=messages, extra_body=sent
                )
        except TimeoutError:
            raise TransientError(self._too_slow) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, InputError | ReplyTooLargeError):
                raise error.__cause__ from None
            kind = type(error.__cause__ or error).__name__
            message = redacted(f"{kind}: {str(error.__cause__ or '') or error}", self._secrets)
            unreachable = kind in ("ConnectError", "ConnectTimeout", "ProxyError", "UnsupportedProtocol")
            raise TransientError(message, unreachable=unreachable) from None
        except openai.APIStatusError as error:
            # Returned, so that no traceback carries the SDK's error, which may quote the key.
            return Refusal.read(error.status_code, error.body, self._secrets, retry_after(error.response.headers))
        if inside := error_inside(response.content):
            return Refusal.read(response.status_code, inside, self._secrets, retry_after(response.headers))
        return read_reply(response.content, request, sent, self._settings, self._secrets)

    @property
    def _too_slow(self) -> str:
        return worded("reply_timeout", timeout=self._settings.timeout)

    async def _streamed(self, request: Request, messages: list[Any], sent: dict[str, Any], deadline: float) -> Reply:
        async with asyncio.timeout_at(deadline):
            chunks = await self._client.chat.completions.create(
                model=self._settings.name,
                messages=messages,
                stream=True,
                stream_options={"include_usage": True},
                extra_body=sent,
            )
        try:
            async with chunks, asyncio.timeout_at(deadline):
                body = await read_stream(chunks, request.on_piece or str, maskable_secrets(self._secrets))
            return read_reply(body, request, sent, self._settings, self._secrets)
        # Not retried, as the reader already has the start of this reply.
        except (openai.APIError, httpx2.HTTPError, ValueError, TimeoutError, TransientError) as error:
            cause = self._too_slow if isinstance(error, TimeoutError) else error
            return Reply(
                id=request.id, error=redacted(worded("stream_broke_off", cause=cause), self._secrets), sent=sent
            )

    async def _without_schema(self, request: Request, sent: dict[str, Any]) -> Reply:
        reply = await self._attempt(request, {k: v for k, v in sent.items() if k != "response_format"})
        return replace(reply, sent=reply.sent | {"response_format": "refused by the server"})
