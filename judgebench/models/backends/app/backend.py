"""Calls an app concurrently, with time-outs and retries, and times each answer."""

import asyncio
import json
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing

from judgebench.credentials import masked
from judgebench.errors import CallsFailedError, InputError
from judgebench.identity import content_hash
from judgebench.messages import note, some_of, worded
from judgebench.models.backends.app.settings import AppError, AppSettings, Call
from judgebench.models.backends.openai.failures import redacted
from judgebench.models.backends.openai.thread import Emit, stream_from_thread
from judgebench.models.backends.openai.wire import hidden_in_replies
from judgebench.models.interface import Reply, Request
from judgebench.records import LATENCY

_LONGEST_WAIT = 60


class AppModel:
    def __init__(self, settings: AppSettings) -> None:
        self.settings = settings
        self._reached = False

    def fingerprint(self) -> str:
        settings = self.settings
        return content_hash([settings.model_dump(exclude={"label", *settings.speed_only}), *settings.users_code()])

    def check(self, example: Request) -> None:
        if example.symbols:
            raise InputError(worded("model_gives_no_probabilities", model=self.settings.display_name))
        if not self.settings.reusable:
            note("app_not_cached", model=self.settings.display_name)
        self.settings.check()

    def close(self) -> None:
        """Connections last only as long as one `complete`."""

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        name, retried = self.settings.display_name, 0
        self.settings.check()
        if not self.settings.takes_history and any(len(request.messages) > 1 for request in requests):
            note("app_without_history", model=name)
        streamed = {request.id for request in requests if request.streamed}
        cancelled = requests[0].cancelled if requests else None
        with closing(stream_from_thread(lambda emit: self._run(requests, emit), cancelled)) as replies:
            for reply in replies:
                retried += reply.error is None and "attempts" in reply.sent
                if reply.id in streamed and reply.text:
                    yield Reply(id=reply.id, text=reply.text, partial=True)
                yield reply
        if retried:
            note("app_retried", model=name, count=retried)

    async def _run(self, requests: Sequence[Request], emit: Emit) -> None:
        waiting, secrets = iter(requests), self.settings.secrets()

        async def work(call: Call) -> None:
            for request in waiting:
                reply = await self._with_retries(call, request, secrets)
                if request.on_arrival:
                    request.on_arrival(reply)
                await emit(reply)

        try:
            async with self.settings.connect() as call, asyncio.TaskGroup() as workers:
                for _ in range(min(self.settings.concurrency, len(requests))):
                    workers.create_task(work(call))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _with_retries(self, call: Call, request: Request, secrets: set[str]) -> Reply:
        settings, attempts = self.settings, 0
        while True:
            attempts += 1
            sent = {"attempts": attempts} if attempts > 1 else {}
            try:
                text, extras = await self._attempt(call, request, secrets)
            except AppError as error:
                self._reached |= not error.unreachable
                if error.retry and attempts <= settings.max_retries:
                    await asyncio.sleep(min(error.wait or settings.retry_wait * 2 ** (attempts - 1), _LONGEST_WAIT))
                    continue
                cause = redacted(str(error), secrets)
                if not self._reached:
                    raise CallsFailedError(worded("app_unreachable", weights=settings.weights, cause=cause)) from None
                return Reply(id=request.id, error=cause, sent=sent)
            self._reached = True
            return Reply(id=request.id, text=text, extras=extras, sent=sent)

    async def _attempt(self, call: Call, request: Request, secrets: set[str]) -> tuple[str, dict[str, str]]:
        started, limit = time.perf_counter(), self.settings.timeout
        try:
            async with asyncio.timeout(limit):
                given = await call(request)
        except TimeoutError:
            raise AppError(worded("app_timeout", limit=limit), retry=True) from None
        latency = f"{(time.perf_counter() - started) * 1000:.1f}"
        if "answer" not in given:
            raise AppError(worded("app_gave_no_answer", given=some_of(map(str, given))))
        if not isinstance(given["answer"], str):
            raise AppError(worded("app_answer_not_text", name=type(given["answer"]).__name__))
        texts = _as_texts(given, secrets)
        return texts.pop("answer"), texts | {LATENCY: latency}


def _as_texts(given: Mapping[str, object], secrets: set[str]) -> dict[str, str]:
    hidden = hidden_in_replies(secrets)
    try:
        return {str(name): masked(_text(value), hidden) for name, value in given.items()}
    except (TypeError, ValueError, RecursionError) as error:
        raise AppError(worded("app_reply_not_json", error=error)) from None


def _text(value: object) -> str:
    """Passages become paragraphs, and anything else JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
