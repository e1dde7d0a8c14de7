"""Defines the keys of `backend: ollama`."""

from typing import Any

from pydantic import Field

from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.hosts import host_of, is_this_machine
from judgebench.models.interface import Request
from judgebench.models.settings import THIS_MACHINE
from judgebench.records import Traits


class OllamaSettings(OpenAISettings):
    backend: str = "ollama"
    base_url: str | None = "http://localhost:11434/v1"
    # The window, in tokens, for a prompt and its reply. None leaves it to the server.
    context_length: int | None = Field(None, ge=1, exclude_if=lambda length: length is None)

    @property
    def ollama_options(self) -> dict[str, Any]:
        return {"num_ctx": self.context_length} if self.context_length else {}

    @property
    def loads_on(self) -> str | None:
        """Gives the server's machine. Models take turns on it, as Ollama unloads one to make room for another."""
        return THIS_MACHINE if is_this_machine(host := host_of(self.url)) else host

    def extra_cache_key(self, request: Request) -> object:
        """Keeps these replies apart in the cache from those through Ollama's /v1.

        Those may have been cut, or shaped by its penalty.
        """
        return ["whole", self.ollama_options, super().extra_cache_key(request)]

    def _own_traits(self) -> Traits:
        return super()._own_traits() | {"context_length": str(self.context_length or "")}
