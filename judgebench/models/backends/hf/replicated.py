"""A Hugging Face model spread over replicas. To its caller, and to the cache, it is the model in one process."""

from collections.abc import Generator
from dataclasses import replace
from typing import TYPE_CHECKING

from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.cluster.connection import connect
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Reply

if TYPE_CHECKING:
    from judgebench.models.cluster.pool import Pool


class ReplicatedModel(LocalModel):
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
