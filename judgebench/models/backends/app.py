"""Defines what the back ends for a user's own app share: its settings, and calls that are timed and tried again."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, Self, cast

from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from judgebench.credentials import maskable_secrets, masked
from judgebench.data.questions.chat_logs import read_steps
from judgebench.data.questions.unread import calls_in_text
from judgebench.errors import CallsFailedError, InputError
from judgebench.identity import content_hash, plain_json
from judgebench.messages import note, some_of, worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import wait_for
from judgebench.models.settings import ModelSettings
from judgebench.models.transport import ReplyTooLargeError, Retries, TransientError, redacted
from judgebench.records import LATENCY, Step, Traits, Unread

# Where a call gives its tools' calls, the parts of its reply that were not read, and whether that was cut off.
# No key of an app's own is spelled so.
STEPS, UNREAD, CUT_OFF = "<steps>", "<unread>", "<cut off>"
_LONGEST_WAIT = 60
_NOT_FOR_APPS = ("system_prompt", "system_prompt_file", "chat_template", "stop", "reasoning_tokens")


def is_unset(value: object) -> bool:
    """Leaves a key out of dumps, so that the fingerprints of settings that do not use it stay as they are stored."""
    return value is None or value is False


def refuse_soft_failure(answer: object, reply: Mapping[str, object]) -> None:
    """Raises AppError if an app sent an error with an empty answer, which is its way of failing."""
    error = reply.get("error") or reply.get("errors")
    if error and (answer is None or (isinstance(answer, str) and not answer.strip())):
        raise AppError(worded("app_reported_error", error=error))


class AppError(Exception):
    """An attempt gave no answer, and is not worth repeating."""


class TurnedAwayError(TransientError):
    """The app did not take the message in, so it can be sent again within a session."""


class Connection(ABC):
    """Carries the calls to an app, from the first until the model is closed."""

    @abstractmethod
    async def call(self, request: Request, session: Any = None) -> Mapping[str, object]:
        """Makes one attempt, and gives `answer` with whatever came with it."""

    async def room(self) -> None:  # noqa: B027
        """Waits until the app can take another call. This is not timed."""

    async def close(self) -> None:  # noqa: B027
        """Frees what the calls shared."""


class AppSettings(ModelSettings):
    """Holds the keys that every kind of app has."""

    is_app = True
    speed_only: ClassVar[tuple[str, ...]] = ("concurrency", "timeout", "max_retries", "retry_wait")
    # The keys that stored fingerprints are made of.
    hashed: ClassVar[tuple[str, ...]] = ("backend", "version", *_NOT_FOR_APPS)

    # The user's word that the app is unchanged. Without it, no reply is stored or reused.
    version: str | None = Field(default=None, min_length=1)
    concurrency: PositiveInt = 4
    timeout: PositiveFloat = 60
    max_retries: NonNegativeInt = 2
    retry_wait: NonNegativeFloat = 0.5

    @field_validator("version", mode="before")
    @classmethod
    def _not_a_decimal(cls, version: object) -> object:
        if isinstance(version, float):
            raise ValueError(worded("version_needs_quotes"))
        return version

    @model_validator(mode="after")
    def _only_what_an_app_takes(self) -> Self:
        if unused := [name for name in _NOT_FOR_APPS if getattr(self, name)]:
            raise ValueError(worded("app_makes_own_prompts", unused=unused[0]))
        if self.price.input or self.price.output:
            raise ValueError(worded("app_has_no_tokens"))
        return self

    @property
    def reusable(self) -> bool:
        """Says whether the app's replies may be cached and used again.

        They may if the app has a `version` and keeps no session.
        """
        # A stored turn has no live session for the next one to go on in.
        return self.version is not None and not self.keeps_session

    @property
    def keeps_session(self) -> bool:
        return False

    @property
    @abstractmethod
    def takes_history(self) -> bool: ...

    @property
    def takes_messages(self) -> bool:
        """Whether it can be sent messages that it never heard: a system message, or a fixed history."""
        return self.takes_history

    @abstractmethod
    def secrets(self) -> set[str]:
        """Gives what must be hidden wherever the app repeats it."""

    @abstractmethod
    def check(self) -> None:
        """Raises InputError if no call can work."""

    @abstractmethod
    def connect(self) -> Connection: ...

    def origin(self) -> str | None:
        """Gives a hash of where the app lies, if two apps can have the same settings."""
        return None

    def environment_choices(self) -> list[object]:
        """Gives the values that it sends from the environment that are no secrets, as they may choose the server."""
        return []

    def hashed_values(self) -> dict[str, object]:
        """Gives the settings that go into the fingerprint.

        Every key of a user's own class counts, unless it is for speed only.
        """
        builtin_class = next(kind for kind in type(self).__mro__ if kind.__module__.startswith("judgebench."))
        users_fields = type(self).model_fields.keys() - cast(type[AppSettings], builtin_class).model_fields.keys()
        return self.model_dump(include={*self.hashed, *users_fields}, exclude=set(self.speed_only))

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        return AppModel(self)

    def _own_traits(self) -> Traits:
        return {"version": self.version or ""}


def as_chat(request: Request) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in request.messages]


class AppModel(Model):
    """Calls a user's app as a model: times each attempt, retries, and hides secrets."""

    def __init__(self, settings: AppSettings) -> None:
        self.settings, self.concurrency = settings, settings.concurrency
        self._retries = Retries(settings.max_retries, self._wait)
        self._connection: Connection | None = None
        self._reached, self._retried = False, 0

    def fingerprint(self) -> str:
        settings = self.settings
        return content_hash(
            [plain_json(settings.hashed_values()), *settings.users_code(), *settings.environment_choices()]
        )

    def extra_cache_key(self, request: Request) -> object:
        # Otherwise two cases that open alike would share one call, and any session.
        return None if self.settings.reusable else request.conversation

    def is_outdated(self, cached: Reply) -> bool:
        """Whether a cached reply came from another app, as two projects may each have a `bot:reply` at version 1."""
        return self._origin is not None and cached.sent.get("origin") not in (None, self._origin)

    @cached_property
    def _origin(self) -> str | None:
        return self.settings.origin()

    def secrets(self) -> set[str]:
        return self.settings.secrets()

    def check(self, example: Request) -> None:
        if example.symbols:
            raise InputError(worded("model_gives_no_probabilities", model=self.settings.display_name))
        # A system message may reach it as a column instead.
        unsent = [message for message in example.messages[:-1] if message.content not in example.fields.values()]
        if unsent and not self.settings.takes_messages:
            raise InputError(worded("app_takes_no_context", model=self.settings.display_name))
        if not self.settings.reusable:
            note(
                "session_not_cached" if self.settings.keeps_session else "app_not_cached",
                model=self.settings.display_name,
            )
        self.settings.check()

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            wait_for(connection.close())
        if self._retried:
            note("app_retried", model=self.settings.display_name, count=self._retried)
        self._retried = 0

    async def reply(self, request: Request) -> Reply:
        if self._connection is None:
            self.settings.check()
            self._connection = self.settings.connect()
        reply = await self._ask(self._connection, self.secrets(), request)
        self._retried += reply.error is None and "attempts" in reply.sent
        if request.on_piece and reply.text:
            request.on_piece(masked(reply.text, maskable_secrets(reply.secrets)))
        return reply

    async def _ask(self, connection: Connection, secrets: set[str], request: Request) -> Reply:
        sent: dict[str, object] = {"origin": self._origin} if self._origin and self.settings.reusable else {}
        attempts = count(1)

        async def attempt() -> Reply:
            if (number := next(attempts)) > 1:
                sent["attempts"] = number
            try:
                reply = await self._attempt(connection, request, secrets)
            except (AppError, TransientError) as error:
                self._reached |= not (isinstance(error, TransientError) and error.unreachable)
                raise
            self._reached = True
            return replace(reply, sent=sent, secrets=frozenset(secrets))

        try:
            return await self._retries.reply(attempt)
        except (AppError, TransientError) as error:
            cause = redacted(str(error), secrets)
        if not self._reached:
            raise CallsFailedError(worded("app_unreachable", weights=self.settings.weights, cause=cause))
        return Reply(id=request.id, error=cause, sent=sent)

    def _wait(self, error: TransientError, failures: int) -> float:
        """Gives the number of seconds to wait before the next attempt.

        That is the wait that the error asks for, or else `retry_wait`, doubled for each failure after the first. It is
        at most 60.
        """
        return min(error.wait or self.settings.retry_wait * 2 ** (failures - 1), _LONGEST_WAIT)

    async def _attempt(self, connection: Connection, request: Request, secrets: set[str], session: Any = None) -> Reply:
        await connection.room()
        started, limit = time.perf_counter(), self.settings.timeout
        try:
            async with asyncio.timeout(limit):
                returned = await connection.call(request, session)
        except ReplyTooLargeError as error:
            raise AppError(str(error)) from None
        except TimeoutError:
            raise TransientError(worded("app_timeout", limit=limit)) from None
        latency = f"{(time.perf_counter() - started) * 1000:.1f}"
        refuse_soft_failure(returned.get("answer"), returned)
        if "answer" not in returned:
            raise AppError(worded("app_gave_no_answer", given=some_of(map(str, returned))))
        if not isinstance(returned["answer"], str | int | float | list | dict):
            raise AppError(worded("app_answer_not_text", name=type(returned["answer"]).__name__))
        texts = _as_texts({name: value for name, value in returned.items() if name not in (STEPS, UNREAD, CUT_OFF)})
        steps, unread = _as_steps(returned[STEPS]) if STEPS in returned else (None, ())
        unread += cast(tuple[Unread, ...], returned.get(UNREAD, ()))
        if self.settings.returns_steps:
            unread += tuple(calls_in_text(texts["answer"]))
        return Reply(
            id=request.id,
            text=texts.pop("answer"),
            extras=texts | {LATENCY: latency},
            steps=steps,
            unread=unread,
            truncated=bool(returned.get(CUT_OFF)),
        )


def _as_steps(calls: object) -> tuple[tuple[Step, ...], tuple[Unread, ...]]:
    try:
        # Through JSON, so that a function may return its SDK's own objects.
        listed = json.loads(json.dumps(calls, default=_as_json))
        return read_steps([] if listed is None else listed if isinstance(listed, list) else [listed])
    except (TypeError, ValueError, RecursionError) as error:
        raise AppError(worded("app_steps_unreadable", error=error)) from None


def _as_json(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Step):
        outcome = {"error": value.result or True} if value.error else {"result": value.result}
        return {"name": value.name, "arguments": value.arguments, **outcome}
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


def _as_texts(returned: Mapping[str, object]) -> dict[str, str]:
    try:
        if not isinstance(returned["answer"], str):
            returned = {**returned, "answer": json.dumps(returned["answer"], ensure_ascii=False)}
        return {str(name): _text(value) for name, value in returned.items()}
    except (TypeError, ValueError, RecursionError) as error:
        raise AppError(worded("app_reply_not_json", error=error)) from None


def _text(value: object) -> str:
    """Writes a value as text: a list of passages as paragraphs, and any other structure as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
