"""Keeps the ids and cookies by which an app knows a conversation: in memory only, and apart for each conversation."""

from dataclasses import dataclass, field
from http.cookiejar import CookieJar
from typing import Any

from judgebench.credentials import maskable_secrets
from judgebench.messages import worded
from judgebench.models.backends.app import AppError, AppModel, AppSettings, Connection, TurnedAwayError
from judgebench.models.interface import Reply, Request
from judgebench.models.transport import TransientError


@dataclass(repr=False)
class Session:
    id: str | int | None = None
    jar: CookieJar = field(default_factory=CookieJar)
    # The user's messages that the app has answered in it.
    answered: list[str] = field(default_factory=list)
    # Every value that it has had, to hide wherever the app repeats one.
    secrets: set[str] = field(default_factory=set)

    def take_id(self, session_id: object) -> None:
        """Stores the session id from a reply. A reply that names none leaves the current one."""
        if isinstance(session_id, str | int) and session_id != "":
            self.id = session_id
            self.secrets.add(str(session_id))

    def take_cookies(self, response: Any) -> None:
        import httpx2

        httpx2.Cookies(self.jar).extract_cookies(response)
        self.secrets.update(maskable_secrets([(cookie.value or "").strip('"') for cookie in self.jar]))

    def cookie_header(self, url: str) -> str:
        import httpx2

        request = httpx2.Request("POST", url)
        httpx2.Cookies(self.jar).set_cookie_header(request)
        return request.headers.get("cookie", "")


class SessionModel(AppModel):
    """Calls an app that keeps sessions.

    A turn is asked only in the session that has heard exactly the turns before it.
    """

    def __init__(self, settings: AppSettings) -> None:
        super().__init__(settings)
        self._sessions: dict[str, Session] = {}

    async def _ask(self, connection: Connection, secrets: set[str], request: Request) -> Reply:
        # A copy, since this conversation's secrets join it.
        reply = await super()._ask(connection, set(secrets), request)
        if reply.error is not None:
            # After a failure it is unknown what the app has heard, so the session cannot go on.
            self._sessions.pop(request.conversation or "", None)
        return reply

    async def _attempt(self, connection: Connection, request: Request, secrets: set[str], session: Any = None) -> Reply:
        *earlier, asked = (message.content for message in request.messages if message.role == "user")
        goes_on = bool(earlier and request.conversation and not request.opens)
        session = self._sessions.get(request.conversation or "") if goes_on else Session()
        if session is None or (goes_on and session.answered != earlier):
            raise AppError(worded("session_gone"))
        secrets |= session.secrets
        session.secrets = secrets
        try:
            reply = await super()._attempt(connection, request, secrets, session)
        except TransientError as error:
            if goes_on and not (error.unreachable or isinstance(error, TurnedAwayError)):
                raise AppError(worded("session_not_retried", cause=error)) from None
            raise
        session.answered = [*earlier, asked]
        if request.conversation:
            self._sessions[request.conversation] = session
        return reply
