"""A model whose server runs from its first call until it is closed."""

import shutil
import threading
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

from judgebench.credentials import masked
from judgebench.errors import CallsFailedError, InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.openai.backend import ApiModel
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.feed import Feed
from judgebench.models.interface import Reply, Request, Wrapper
from judgebench.models.serving.command import as_started
from judgebench.models.serving.process import HOST, Server
from judgebench.models.transport.redaction import hidden_in_replies


class ServedModel(Wrapper):
    def __init__(self, settings: OpenAIOptions, local_only: bool) -> None:
        self.backend = ApiModel(settings, local_only)
        self._settings, self._local_only = settings, local_only
        self._fingerprint = content_hash([self.backend.fingerprint(), settings.served_version()])
        self._running: tuple[Server, ApiModel] | None = None
        self._lock = threading.Lock()

    def fingerprint(self) -> str:
        return self._fingerprint

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        if requests:
            self.backend.check(requests[0])
            yield from self.serve(Feed.of(requests))

    def serve(self, feed: Feed) -> Generator[Reply, None, None]:
        server, model = self._started()
        try:
            with closing(model.serve(feed)) as replies:
                yield from (_without_secrets(reply, server.secrets) for reply in replies)
        except (CallsFailedError, InputError) as error:
            if isinstance(error, CallsFailedError):
                server.raise_if_dead(within=3)
            error.args = (masked(str(error), server.secrets),)
            raise
        server.raise_if_dead(within=0)

    def close(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].stop()

    def _started(self) -> tuple[Server, ApiModel]:
        with self._lock:
            if self._running and self._running[0].running:
                return self._running
            self.close()
            command, path = as_started(self._settings.command, self._settings.name), urlsplit(self._settings.url).path
            if not shutil.which(command[0]):
                raise InputError(worded("server_not_installed", model=self._settings.display_name, command=command[0]))
            server = Server(command)
            try:
                server.wait_until_ready(self._settings.serve_timeout, path)
            except BaseException:
                server.stop()
                raise
            live = self._settings.model_copy(update={"serve": (), "base_url": f"http://{HOST}:{server.port}{path}"})
            self._running = server, ApiModel(live, self._local_only)
            return self._running


def _without_secrets(reply: Reply, secrets: set[str]) -> Reply:
    text = masked(reply.text, hidden_in_replies(secrets))
    return replace(reply, text=text, error=reply.error and masked(reply.error, secrets))
