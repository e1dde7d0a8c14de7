"""`model=http`: defines its keys, and posts each request to the app as they describe."""

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, Self

from pydantic import Field, PositiveFloat, model_validator

from judgebench.credentials import bare, hidden_url_parts, secret_settings, secrets_in
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.app import (
    CUT_OFF,
    STEPS,
    UNREAD,
    AppError,
    AppSettings,
    Connection,
    TurnedAwayError,
    as_chat,
    is_unset,
    refuse_soft_failure,
)
from judgebench.models.backends.http.paths import (
    at_path,
    check_path,
    filled,
    has_filter,
    in_event,
    slots_in,
    unread_parts,
    without_slot,
)
from judgebench.models.backends.http.replies import chunks_of, is_cut_off, text_of
from judgebench.models.backends.http.sessions import Session, SessionModel
from judgebench.models.backends.http.streams import DONE, Stream, events_in
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.hosts import UNKNOWN_HOST, host_of
from judgebench.models.interface import MissingKeyError, Model, Request
from judgebench.models.transport import MOST_MEGABYTES, TransientError, retry_after
from judgebench.records import FIRST_PIECE, Traits

_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie|passw", re.IGNORECASE)
_KNOWN_SLOT = re.compile(r"question|history|messages|session|(fields|env)\..+")
_WHERE_SET = ("steps_path", "stream_path", "stream_end", "cookies", "session_path")


class HttpSettings(AppSettings):
    speed_only = (*AppSettings.speed_only, "max_reply_mb")
    hashed = (*AppSettings.hashed, "url", "headers", "body", "answer_path", "context_path", "extra_paths", *_WHERE_SET)

    url: str = ""
    headers: dict[str, str] = Field(default_factory=dict)
    # Empty is {"question": the question}.
    body: dict[str, Any] = Field(default_factory=dict)
    # None takes the whole reply as text.
    answer_path: str | None = "answer"
    context_path: str | None = None
    extra_paths: dict[str, str] = Field(default_factory=dict)
    steps_path: str | None = Field(default=None, min_length=1, exclude_if=is_unset)
    # The path to each piece of a streamed reply. It takes the place of `answer_path`.
    stream_path: str | None = Field(default=None, min_length=1, exclude_if=is_unset)
    # [DONE], a path that only the last event fills, or `close`.
    stream_end: str | None = Field(default=None, min_length=1, exclude_if=is_unset)
    cookies: bool = Field(default=False, exclude_if=is_unset)
    # The path to the id that later turns send as {{ session }}.
    session_path: str | None = Field(default=None, min_length=1, exclude_if=is_unset)
    max_reply_mb: PositiveFloat = MOST_MEGABYTES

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
            if not all(slot.startswith("env.") or slot == "session" for slot in slots):
                raise ValueError(worded("header_slots", name=name))
            if _SECRET_HEADER.search(name) and not slots:
                raise ValueError(worded("header_holds_secret", name=name))
        return self

    @model_validator(mode="after")
    def _readable(self) -> Self:
        beside = [path for path in (*self._paths.values(), self.steps_path, self.session_path) if path is not None]
        if "answer" in self.extra_paths or (beside and self.answer_path is None and not self.stream_path):
            raise ValueError(worded("answer_path_needed"))
        if self.stream_end and not self.stream_path:
            raise ValueError(worded("stream_end_without_path"))
        if self.stream_path and self.answer_path not in ("answer", None):
            raise ValueError(worded("two_answer_paths"))
        if bool(self.session_path) != ("session" in slots_in([self._body, self.headers])):
            raise ValueError(worded("session_needs_both"))
        for path in filter(None, [*beside, self.answer_path, self.stream_path, self.stream_end]):
            check_path(path)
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
        return dict.fromkeys([*self._paths, *([FIRST_PIECE] if self.stream_path else [])], True)

    @property
    def returns_steps(self) -> bool:
        return self.steps_path is not None

    @property
    def searches_for_steps(self) -> bool:
        path = self.steps_path or ""
        # OpenAI's replies leave `tool_calls` out where there are none.
        return bool(path and (has_filter(path) or self.stream_path or path.endswith("message.tool_calls")))

    @property
    def keeps_session(self) -> bool:
        return self.cookies or self.session_path is not None

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        return SessionModel(self) if self.keeps_session else super().model(local_only, ray)

    @property
    def takes_history(self) -> bool:
        return self.keeps_session or self.takes_messages

    @property
    def takes_messages(self) -> bool:
        return bool(slots_in(self._body) & {"history", "messages"})

    def _environment(self) -> dict[str, str]:
        values = {name: os.environ.get(name, "").strip() for name in self._named("env.")}
        if unset := [name for name, value in values.items() if not value]:
            raise MissingKeyError(worded("variable_needed", model=self.display_name, unset=unset[0]))
        return {f"env.{name}": value for name, value in values.items()}

    def secrets(self) -> set[str]:
        in_settings = (
            secrets_in(self.url) | secret_settings(self.body, "body") | secret_settings(self.headers, "headers")
        )
        return in_settings | {os.environ.get(name, "").strip() for name in self._named("env.")} - {""}

    def origin(self) -> str | None:
        """Gives a hash of its keys, as one address may serve several apps that only the key tells apart."""
        keys = [os.environ.get(name, "").strip() for name in sorted(self._named("env."))]
        return content_hash(keys)[:8] if keys and all(keys) else None

    def environment_choices(self) -> list[object]:
        in_secret_headers = slots_in([value for name, value in self.headers.items() if _SECRET_HEADER.search(name)])
        names = (name for name in self._named("env.") if f"env.{name}" not in in_secret_headers)
        return [os.environ.get(name, "").strip() for name in names if not _SECRET_HEADER.search(name)]

    def _own_traits(self) -> Traits:
        unshown = hidden_url_parts(self.url)
        return super()._own_traits() | {"address": content_hash(unshown)[:8] if unshown else ""}

    def check(self) -> None:
        # The HTTP library would quote such a header in its own error.
        for name, value in filled(without_slot(self.headers, "session"), self._environment()).items():
            if not ((name + value).isascii() and (name + value).isprintable()):
                raise InputError(worded("header_characters", name=name))

    def connect(self) -> Connection:
        return _HttpConnection(self)

    def _outgoing(self, request: Request, session: Session) -> dict[str, Any]:
        import httpx2

        chat = as_chat(request)
        values: dict[str, object] = {"question": chat[-1]["content"], "history": chat[:-1], "messages": chat}
        values |= {f"fields.{name}": request.fields.get(name, "") for name in self.columns_read}
        values |= {"session": session.id, **self._environment()}
        body, named = self._body, self.headers
        if session.id is None:
            body, named = without_slot(body, "session"), without_slot(named, "session")
        named = {name: str(value) for name, value in filled(named, values).items()}
        if unfit := [name for name, value in named.items() if not (value.isascii() and value.isprintable())]:
            raise AppError(worded("header_characters", name=unfit[0]))
        headers = httpx2.Headers({"Content-Type": "application/json"})
        headers.update(named)
        if cookie := session.cookie_header(self.url) if self.cookies else "":
            headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), cookie]))
        # Without them the app would start afresh, and be blamed for forgetting.
        if session.answered and self.cookies and not cookie:
            raise AppError(worded("no_cookie_given"))
        if session.answered and self.session_path and session.id is None:
            raise AppError(worded("no_session_given", path=self.session_path))
        return {"headers": headers, "content": json.dumps(filled(body, values))}

    def _take_session(self, session: Session, event: object) -> None:
        if self.session_path:
            session.take_id(in_event(event, self.session_path))

    async def post(self, client: Any, request: Request, session: Session | None = None) -> Mapping[str, object]:
        """Sends one request, and gives `answer` with whatever came with it."""
        import httpx2

        session = session or Session()
        stream = Stream(self.stream_path or "", self.stream_end or DONE, self.steps_path, self._paths)
        try:
            async with client.stream("POST", self.url, **self._outgoing(request, session)) as response:
                if self.cookies:
                    session.take_cookies(response)
                if self.stream_path and response.is_success:
                    events = events_in(chunks_of(response, self.max_reply_mb), response.encoding or "utf-8")
                    return await stream.read(events, partial(self._take_session, session))
                text = await text_of(response, self.max_reply_mb)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            unreachable = isinstance(error, httpx2.ConnectError | httpx2.ProxyError | httpx2.InvalidURL)
            raise TransientError(f"{type(error).__name__}: {error}", unreachable=unreachable) from None
        except UnicodeDecodeError as error:
            # Garbled text would pass any check for banned words.
            raise AppError(worded("reply_undecodable", encoding=error.encoding)) from None
        if self.session_path:
            # Before any error quotes the reply, so that the id is hidden there.
            with suppress(ValueError, RecursionError, LookupError):
                session.take_id(at_path(json.loads(text.removeprefix("\ufeff")), self.session_path))
        status = response.status_code
        if 300 <= status < 400:
            target = bare(response.headers.get("location", ""))
            raise AppError(worded("redirect_not_followed", status=status, target=target))
        if status in (408, 429) or status >= 500:
            kind = TurnedAwayError if status < 500 else TransientError
            raise kind(f"HTTP {status}: {text}", wait=retry_after(response.headers))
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
        values[CUT_OFF] = is_cut_off(document)
        if self.steps_path:
            with suppress(LookupError):
                values[STEPS] = at_path(document, self.steps_path)
            values[UNREAD] = unread_parts([document], values["answer"], values.get(STEPS))
        return values


class _HttpConnection(Connection):
    def __init__(self, settings: HttpSettings) -> None:
        import httpx2

        # It logs a line for every request.
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        limits = httpx2.Limits(max_connections=None)
        # The client is shared, so a cookie in it would carry one case's conversation into the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        # A redirect could take the text and the headers to any host.
        self._client = httpx2.AsyncClient(cookies=no_cookies, timeout=None, limits=limits, follow_redirects=False)
        self._settings = settings

    async def call(self, request: Request, session: Session | None = None) -> Mapping[str, object]:
        return await self._settings.post(self._client, request, session)

    async def close(self) -> None:
        await self._client.aclose()
