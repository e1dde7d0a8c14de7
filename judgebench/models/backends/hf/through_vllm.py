"""An `hf` preset whose weights a vLLM server holds, from its first call until it is closed."""

import shutil
from collections.abc import Generator, Sequence

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.hf.backend import Loaded, LocalModel
from judgebench.models.interface import Reply, Request


class VllmModel(LocalModel):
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

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        """Unlike a model in this process, it serves several threads at once."""
        if requests:
            with self._busy:
                engine = self._loaded(requests[0])
            yield from engine.complete(requests)

    def _load(self) -> Loaded:
        from judgebench.models.backends.hf.vllm import VllmEngine

        return VllmEngine(self.settings, self._format, self._system)

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if stop := getattr(engine, "close", None):
            stop()
