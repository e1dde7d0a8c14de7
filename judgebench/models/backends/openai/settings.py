"""`backend: openai`: builds the model that its options describe, with its server if it has one of its own."""

import shutil
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from judgebench.credentials import masked
from judgebench.errors import CallsFailedError, InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.openai.backend import ApiModel
from judgebench.models.backends.openai.batches.backend import BatchModel
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.held import HeldReplies
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import on_callers_thread
from judgebench.models.serving.process import HOST, Server, with_server_defaults


class ServedModel(ApiModel):
    """Starts the `serve` command's server at the first real call, and stops it when it is closed."""

    def __init__(self, settings: OpenAIOptions, local_only: bool) -> None:
        super().__init__(settings, local_only)
        self._fingerprint = content_hash([super().fingerprint(), settings.served_version()])
        self._running: tuple[Server, ApiModel] | None = None
        self._lock = threading.Lock()
        self._failed_to_start: InputError | CallsFailedError | None = None

    def fingerprint(self) -> str:
        return self._fingerprint

    async def reply(self, request: Request) -> Reply:
        self.check(request)
        server, model = self._running or await on_callers_thread(self._started_once)
        try:
            reply = await model.reply(request)
        except (CallsFailedError, InputError) as error:
            if isinstance(error, CallsFailedError):
                await on_callers_thread(lambda: server.raise_if_dead(within=3))
            error.args = (masked(str(error), server.secrets),)
            raise
        if reply.error is not None:
            server.raise_if_dead(within=0)
        return replace(reply, error=reply.error and masked(reply.error, server.secrets))

    def close(self) -> None:
        running, self._running, self._failed_to_start = self._running, None, None
        if running:
            running[1].close()
            running[0].stop()

    def _started_once(self) -> tuple[Server, ApiModel]:
        """Starts the server for the first of the calls that wait for it. If that fails, they all do."""
        with self._lock:
            if self._failed_to_start is None:
                try:
                    return self._running or self._started()
                except (InputError, CallsFailedError) as error:
                    self._failed_to_start = error
            raise self._failed_to_start

    def _started(self) -> tuple[Server, ApiModel]:
        command, path = (
            with_server_defaults(self.settings.command, self.settings.name),
            urlsplit(self.settings.url).path,
        )
        if not shutil.which(command[0]):
            raise InputError(worded("server_not_installed", model=self.settings.display_name, command=command[0]))
        server = Server(command)
        try:
            server.wait_until_ready(self.settings.serve_timeout, path)
        except BaseException:
            server.stop()
            raise
        live = self.settings.model_copy(update={"serve": (), "base_url": f"http://{HOST}:{server.port}{path}"})
        self._running = server, ApiModel(live, self._local_only)
        return self._running


class OpenAISettings(OpenAIOptions):
    def model(self, local_only: bool, ray: RaySettings) -> Model:
        return (ServedModel if self.serve else ApiModel)(self, local_only)

    def with_batches(self, model: Model, local_only: bool, cache_dir: Path | None, held: HeldReplies) -> Model:
        ledger = Ledger(cache_dir, held if self.batch else HeldReplies())
        return BatchModel(self, local_only, ledger) if self.batch or (ledger.exists and not self.serve) else model
