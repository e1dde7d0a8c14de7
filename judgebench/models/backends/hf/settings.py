"""`backend: hf`: finds the checkpoints that its options name, and builds the model here, on Ray or in vLLM."""

import shutil
from collections.abc import Generator
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from judgebench.errors import InputError, JudgebenchError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.checkpoint import absent_models, adapter_base, local_folder, matching_checkpoints
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.cluster.connection import connect
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import on_callers_thread
from judgebench.models.progress import step
from judgebench.models.settings import options_trait
from judgebench.records import Traits

if TYPE_CHECKING:
    from judgebench.models.cluster.pool import Pool


if TYPE_CHECKING:
    from judgebench.models.backends.hf.vllm import VllmEngine

_MOST_AT_ONCE = 256


class VllmModel(LocalModel):
    """Runs a checkpoint in a vLLM server, which it starts at the first real call."""

    def __init__(self, settings: HfOptions) -> None:
        super().__init__(settings)
        self.concurrency = settings.batch_size or _MOST_AT_ONCE
        self._server: VllmEngine | None = None
        self._failed_to_start: JudgebenchError | None = None

    def fingerprint(self) -> str:
        """Gives another fingerprint than in process, since vLLM rounds differently and its seeds draw other tokens."""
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


class ReplicatedModel(LocalModel):
    """Spreads a model over Ray's replicas. To its caller, and to the cache, it is the model in one process."""

    waits_for_all = True

    def __init__(self, settings: HfOptions, ray: RaySettings) -> None:
        super().__init__(settings)
        self._ray = ray
        self._pool: Pool | None = None

    def work_through(self, queue: RequestQueue) -> Generator[Reply, None, None]:
        if not (requests := queue.take_all()):
            return
        streamed = {request.id for request in requests if request.streamed}
        with self._busy:
            if self._pool is None:
                self.check(requests[0])
                connect(self._ray.address)
                from judgebench.models.cluster.pool import Pool

                self._pool = Pool(self.settings, self._ray)
            for reply in self._pool.complete([replace(request, streamed=False) for request in requests]):
                if reply.id in streamed and reply.text:
                    yield Reply(id=reply.id, text=reply.text, partial=True)
                yield reply

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None


class HfSettings(HfOptions):
    def each(self) -> list[Self]:
        checkpoints = matching_checkpoints(self.path)
        names = {path: f"{self.label} {name}" if self.label else name for path, name in checkpoints.items()}
        return [self.model_copy(update={"path": path, "label": name}) for path, name in names.items()] or [self]

    @property
    def downloads(self) -> list[str]:
        return absent_models(self)

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        if local_only:
            ray.refuse_other_machines()
        if self.engine == "vllm" and ray.enabled:
            raise InputError(worded("vllm_not_on_ray", model=self.display_name))
        if self.engine == "vllm":
            return VllmModel(self)
        return ReplicatedModel(self, ray) if ray.enabled else LocalModel(self)

    def _own_traits(self) -> Traits:
        # A hub adapter's id settles its base, which is not known until it is downloaded.
        base = adapter_base(self) if local_folder(self) else None
        template = self.chat_template or ""
        if template and template not in FORMATS:
            template = content_hash(chat_format(template).template)[:8]
        return {
            "base": base.path if base else "",
            "revision": self.revision or "",
            "template": template,
            "template_options": options_trait(self.template_options),
        }
