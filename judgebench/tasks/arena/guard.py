"""Decides who may ask the site for what, and how often."""

import os
import re
import secrets
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.tasks.arena.settings import ArenaSettings

SHORTEST_TOKEN = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _is_address(host: str, loopback: bool) -> bool:
    """Says whether the host is `localhost` or an IP address.

    If `loopback` is set, an IP address counts only if it is a loopback address.
    """
    try:
        return ip_address(host).is_loopback or not loopback
    except ValueError:
        return host == "localhost"


def is_exposed(settings: ArenaSettings) -> bool:
    return not _is_address(settings.host, loopback=True) or bool(settings.allowed_hosts)


def access_token(settings: ArenaSettings) -> str | None:
    token = os.environ.get(settings.token_env, "").strip()
    if not token and (is_exposed(settings) or settings.token_env != ArenaSettings().token_env):
        raise InputError(worded("token_needed", token_env=settings.token_env))
    if token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise InputError(worded("token_too_short", token_env=settings.token_env, shortest_token=SHORTEST_TOKEN))
    return token or None


class RateLimit:
    """Counts each client's requests, and starts again every minute. Used from the event loop only."""

    def __init__(self, per_minute: int) -> None:
        self._most, self._since = per_minute, time.monotonic()
        self._counts: dict[str, int] = {}

    def count(self, scope: Scope) -> None:
        """Counts a request, and raises RefusedError (429) if its client is over this minute's limit."""
        if time.monotonic() - self._since >= 60:
            self._since, self._counts = time.monotonic(), {}
        client = (scope.get("client") or [""])[0]
        self._counts[client] = self._counts.get(client, 0) + 1
        if self._counts[client] > self._most:
            raise RefusedError(429, "too_fast")


class Guard:
    def __init__(self, app: ASGIApp, settings: ArenaSettings, token: str | None) -> None:
        self._app, self._token, self._exposed = app, token, is_exposed(settings)
        self._hosts = {name.lower() for name in (settings.host, *settings.allowed_hosts)}
        self._rate = RateLimit(settings.requests_per_minute)
        # JSON may spell one character with twelve bytes.
        self._most_bytes = 12 * settings.max_prompt_chars + 4096

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        try:
            self._check(scope, Headers(scope=scope))
        except RefusedError as refusal:
            app = JSONResponse({"error": refusal.code}, refusal.status)
        await app(scope, receive, send_with_headers)

    def _check(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        # Another site can point a name of its own at this machine, but not a bare address.
        if name not in self._hosts and not _is_address(name, loopback=not self._exposed):
            raise RefusedError(403, "foreign_host")
        if not scope["path"].startswith("/api/"):
            return
        origins = (None, f"http://{host}", f"https://{host}")
        if headers.get("origin") not in origins or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise RefusedError(403, "cross_site")
        self._rate.count(scope)
        authorization = headers.get("authorization", "").encode()
        if self._token and not secrets.compare_digest(authorization, f"Bearer {self._token}".encode()):
            raise RefusedError(401, "token")
        if scope["method"] == "POST":
            # A form on another site cannot send this type.
            if headers.get("content-type", "").partition(";")[0] != "application/json":
                raise RefusedError(415, "bad_request")
            if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > self._most_bytes:
                raise RefusedError(413, "too_long")


class RefusedError(Exception):
    """Refuses a request. Only the code reaches the browser, since a free text might hold a model's name."""

    def __init__(self, status: int, code: str) -> None:
        super().__init__(code)
        self.status, self.code = status, code
