"""An `hf` preset whose weights a vLLM server holds, from its first call until it is closed."""

import shutil
from typing import TYPE_CHECKING

from judgebench.errors import InputError, JudgebenchError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.interface import Reply, Request
from judgebench.models.loop import on_callers_thread
from judgebench.models.progress import step

if TYPE_CHECKING:
    from judgebench.models.backends.hf.vllm import VllmEngine

_MOST_AT_ONCE = 256


class VllmModel(LocalModel):
    def __init__(self, settings: HfOptions) -> None:
        super().__init__(settings)
        self.concurrency = settings.batch_size or _MOST_AT_ONCE
        self._server: VllmEngine | None = None
        self._failed_to_start: JudgebenchError | None = None

    def fingerprint(self) -> str:
        """Its kernels round otherwise, and its seeds draw other tokens."""
        return content_hash([super().fingerprint(), "vllm", self.settings.vllm_args])

    def check(self, example: Request) -> None:
        super().check(example)
        name, sampling = self.settings.display_name, example.sampling
        if sampling.num_beams > 1 or sampling.no_repeat_ngram_size:
            raise InputError(worded("vllm_lacks_sampling", model=name))
        if not shutil.which("vllm"):
            raise InputError(worded("server_not_installed", model=name, command="vllm"))

    async def reply(self, request: Request) -> Reply:
        server = self._server or await on_callers_thread(lambda: self._started(request))
        return await server.reply(request)

    def _started(self, example: Request) -> "VllmEngine":
        """Starts the server for the first of the calls that wait for it. If that fails, they all do."""
        from judgebench.models.backends.hf.vllm import VllmEngine

        with self._busy:
            if self._failed_to_start:
                raise self._failed_to_start
            try:
                if self._server is None:
                    self.check(example)
                    with step(worded("loading", model=self.settings.display_name)):
                        self._server = VllmEngine(self.settings, self._format, self._system)
            except JudgebenchError as error:
                self._failed_to_start = error
                raise
            return self._server

    def close(self) -> None:
        server, self._server, self._failed_to_start = self._server, None, None
        if server:
            server.close()
