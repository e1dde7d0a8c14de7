"""`model=http`."""

import json
import logging
import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, Self

from pydantic import Field, PositiveFloat, model_validator

from judgebench.credentials import bare, secrets_in
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.app import AppError, AppSettings, Call, as_chat, refuse_soft_failure
from judgebench.models.backends.http.documents import at_path, filled, slots_in
from judgebench.models.backends.http.replies import text_of
from judgebench.models.hosts import UNKNOWN_HOST, host_of
from judgebench.models.interface import MissingKeyError, Request
from judgebench.models.transport.retries import TransientError, retry_after

_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie|passw", re.IGNORECASE)
_KNOWN_SLOT = re.compile(r"question|history|messages|(fields|env)\..+")


class HttpSettings(AppSettings):
    speed_only = (*AppSettings.speed_only, "max_reply_mb")
    hashed = (*AppSettings.hashed, "url", "headers", "body", "answer_path", "context_path", "extra_paths")

    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict)
    # Empty is {"question": the question}.
    body: dict[str, Any] = Field(default_factory=dict)
    # None takes the whole reply as text.
    answer_path: str | None = "answer"
    context_path: str | None = None
    extra_paths: dict[str, str] = Field(default_factory=dict)
    max_reply_mb: PositiveFloat = 10

    @model_validator(mode="after")
    def _sendable(self) -> Self:
        if not self.url.startswith(("http://", "https://")) or host_of(self.url) == UNKNOWN_HOST or slots_in(self.url):
            raise ValueError(worded("url_needed"))
        if unknown := sorted(slot for slot in slots_in(self._body) if not _KNOWN_SLOT.fullmatch(slot)):
            raise ValueError(worded("body_slots_unknown", unknown=unknown[0]))
        if not slots_in(self._body) & {"question", "messages"}:
            raise ValueError(worded("body_lacks_question"))
        for name, value in self.headers.items():
            slots = slots_in(value)
            if not all(slot.startswith("env.") for slot in slots):
                raise ValueError(worded("header_slots", name=name))
            if _SECRET_HEADER.search(name) and not slots:
                raise ValueError(worded("header_holds_secret", name=name))
        if "answer" in self.extra_paths or (self._paths and self.answer_path is None):
            raise ValueError(worded("answer_path_needed"))
        return self

    @property
    def _body(self) -> dict[str, Any]:
        return self.body or {"question": "{{ question }}"}

    @property
    def _paths(self) -> dict[str, str]:
        return ({"context": self.context_path} if self.context_path else {}) | self.extra_paths

    def _named(self, kind: str) -> list[str]:
        slots = slots_in([self._body, self.headers])
        return sorted(slot.removeprefix(kind) for slot in slots if slot.startswith(kind))

    @property
    def weights(self) -> str:
        return bare(self.url).partition("://")[2]

    @property
    def destinations(self) -> list[str]:
        return [self.url]

    @property
    def columns_read(self) -> tuple[str, ...]:
        return tuple(self._named("fields."))

    @property
    def extras(self) -> dict[str, bool]:
        return dict.fromkeys(self._paths, True)

    @property
    def takes_history(self) -> bool:
        return bool(slots_in(self._body) & {"history", "messages"})

    def _environment(self) -> dict[str, str]:
        values = {name: os.environ.get(name, "").strip() for name in self._named("env.")}
        if unset := [name for name, value in values.items() if not value]:
            raise MissingKeyError(worded("variable_needed", model=self.display_name, unset=unset[0]))
        return {f"env.{name}": value for name, value in values.items()}

    def secrets(self) -> set[str]:
        return secrets_in(self.url) | set(self._environment().values())

    def check(self) -> None:
        # The HTTP library would quote such a header in its own error.
        for name, value in filled(self.headers, self._environment()).items():
            if not ((name + value).isascii() and (name + value).isprintable()):
                raise InputError(worded("header_characters", name=name))

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Call]:
        import httpx2

        # It logs a line for every request.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        headers = httpx2.Headers({"Content-Type": "application/json"})
        headers.update(filled(self.headers, self._environment()))
        limits = httpx2.Limits(max_connections=None)
        # A session's cookie would carry one case's conversation into the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        # A redirect could take the text and the headers to any host.
        async with httpx2.AsyncClient(
            headers=headers, cookies=no_cookies, timeout=None, limits=limits, follow_redirects=False
        ) as client:
            yield partial(self._post, client)

    async def _post(self, client: Any, request: Request) -> Mapping[str, object]:
        import httpx2

        chat = as_chat(request)
        values = {"question": chat[-1]["content"], "history": chat[:-1], "messages": chat, **self._environment()}
        values |= {f"fields.{name}": request.fields.get(name, "") for name in self.columns_read}
        try:
            async with client.stream("POST", self.url, content=json.dumps(filled(self._body, values))) as response:
                text = await text_of(response, self.max_reply_mb)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            unreachable = isinstance(error, httpx2.ConnectError | httpx2.ProxyError | httpx2.InvalidURL)
            raise TransientError(f"{type(error).__name__}: {error}", unreachable=unreachable) from None
        status = response.status_code
        if 300 <= status < 400:
            target = bare(response.headers.get("location", ""))
            raise AppError(worded("redirect_not_followed", status=status, target=target))
        if status in (408, 429) or status >= 500:
            raise TransientError(f"HTTP {status}: {text}", wait=retry_after(response.headers))
        if status >= 400:
            raise AppError(f"HTTP {status}: {text}")
        return self._read(text)

    def _read(self, text: str) -> dict[str, object]:
        if self.answer_path is None:
            return {"answer": text}
        try:
            document = json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            raise AppError(worded("reply_not_json", text=text)) from None
        try:
            values = {"answer": at_path(document, self.answer_path)}
        except LookupError:
            shown = json.dumps(document, ensure_ascii=False)
            raise AppError(worded("nothing_at_answer_path", answer_path=self.answer_path, shown=shown)) from None
        if isinstance(document, dict):
            refuse_soft_failure(values["answer"], document)
        for name, path in self._paths.items():
            values[name] = None
            with suppress(LookupError):
                values[name] = at_path(document, path)
        return values
