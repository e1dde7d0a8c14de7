"""Defines the keys of `backend: openai`, and what follows from them."""

import os
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from judgebench.credentials import bare, command_secrets, hidden_url_parts, secret_settings, secrets_in
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.hosts import host_of, is_this_machine
from judgebench.models.interface import Request
from judgebench.models.serving.process import command_line, named_files
from judgebench.models.settings import THIS_MACHINE, ModelSettings, options_trait
from judgebench.models.transport import MOST_MEGABYTES
from judgebench.records import Traits

OPENAI_URL = "https://api.openai.com/v1"
_AZURE_V1 = "/openai/v1"


class OpenAIOptions(ModelSettings):
    speed_only = ("batch",)

    backend: str = "openai"
    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    # Set for Azure only, where `name` is the deployment and `base_url` the resource's endpoint.
    api_version: str | None = None
    batch: bool = Field(False, exclude_if=lambda batch: not batch)
    # False where the provider is known to lack OpenAI's Batch API.
    batch_api: bool = Field(True, exclude=True)
    concurrency: int = Field(8, ge=1, le=1000)
    timeout: float = Field(600, gt=0)
    max_reply_mb: float = Field(MOST_MEGABYTES, gt=0, exclude=True)
    max_retries: int = Field(5, ge=0)
    # Seconds before the first retry. Each later one waits twice as long.
    retry_wait: float = Field(0.5, ge=0)
    # None means max_completion_tokens for OpenAI and Azure, and max_tokens elsewhere.
    max_tokens_key: Literal["max_tokens", "max_completion_tokens"] | None = None
    # Parameters that the server refuses.
    omit: tuple[Literal["temperature", "top_p", "seed", "stop"], ...] = ()
    logprobs: bool = True
    top_logprobs: int = Field(20, ge=1, le=20)
    # False never sends a request's JSON schema.
    structured_output: bool = True
    extra_body: dict[str, Any] = Field(default_factory=dict)
    # Sent unless the request has its own value, to a server that would otherwise fill in the checkpoint's.
    neutral_sampling: dict[str, int | float] = Field(default_factory=dict, exclude_if=lambda values: not values)
    # The command of a server to start, with {port} for its port and {name} for `name`.
    serve: tuple[str, ...] = Field((), exclude_if=lambda words: not words)
    serve_timeout: float = Field(1800, gt=0, exclude=True)

    @field_validator("name", mode="before")
    @classmethod
    def _name_is_given(cls, value: object) -> object:
        if value is None or value == "":
            raise ValueError(worded("name_needed"))
        return value

    @field_validator("base_url")
    @classmethod
    def _is_a_url(cls, value: str | None) -> str | None:
        if value is not None and not value.startswith(("http://", "https://")):
            raise ValueError(worded("base_url_scheme"))
        try:
            _ = urlsplit(value or "").port
        except ValueError:
            raise ValueError(worded("base_url_host")) from None
        return value

    @model_validator(mode="after")
    def _suits_an_api(self) -> Self:
        if self.chat_template is not None:
            raise ValueError(worded("server_has_own_template"))
        if self.api_version is not None and self.base_url is None:
            raise ValueError(worded("azure_endpoint_needed"))
        if self.serve and not any("{port}" in word for word in self.serve):
            raise ValueError(worded("serve_needs_port"))
        if self.serve and self.base_url and not is_this_machine(host_of(self.base_url)):
            raise ValueError(worded("serve_is_local"))
        if self.batch and (self.serve or self.api_version is not None or self.ollama_options is not None):
            raise ValueError(worded("batch_needs_openai"))
        if self.batch and not self.batch_api:
            raise ValueError(worded("provider_lacks_batches", model=self.display_name))
        return self

    @property
    def command(self) -> list[str]:
        return command_line(self.serve, self.name)

    def served_version(self) -> str:
        """Hashes the `serve` command and the files that it names. It is empty if there is no such command."""
        return content_hash([self.command, named_files(self.command)]) if self.serve else ""

    @property
    def ollama_options(self) -> dict[str, Any] | None:
        """Gives the options for Ollama's own route, or None unless the server is known to be Ollama."""
        return None

    def extra_cache_key(self, request: Request) -> object:
        """Adds `neutral_sampling` to a sampled request's cache key.

        Greedy requests leave it out, so stored keys still match.
        """
        return self.neutral_sampling if request.sampling.temperature > 0 else None

    @property
    def destinations(self) -> list[str]:
        return [self.url]

    @property
    def free(self) -> bool:
        return is_this_machine(host_of(self.url))

    @property
    def loads_on(self) -> str | None:
        return THIS_MACHINE if self.serve else None

    @property
    def weights(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        if self.serve:
            # The port is chosen when the server starts.
            return f"http://127.0.0.1{urlsplit(self.base_url or '/v1').path}".rstrip("/")
        return (self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")

    @property
    def server(self) -> str:
        """Gives the URL without any password or query, fit to show and to store."""
        return bare(self.url)

    def secrets_in_settings(self) -> set[str]:
        return secrets_in(self.url) | secret_settings(self.extra_body, "extra_body") | command_secrets(self.serve)

    @property
    def endpoint(self) -> str:
        """Gives the URL that a route is added to, so without its query."""
        address = self.url.partition("?")[0].rstrip("/")
        return address.removesuffix(_AZURE_V1) + _AZURE_V1 if self.api_version == "v1" else address

    @property
    def dated_azure(self) -> bool:
        """Whether this is Azure's older API, which takes an api-version. Its v1 API is plain OpenAI."""
        return self.api_version is not None and not self.endpoint.endswith(_AZURE_V1)

    @property
    def is_openai(self) -> bool:
        return (self.base_url is None and not self.serve) or self.url == OPENAI_URL

    @property
    def key_variable(self) -> str | None:
        """Names the environment variable that holds the key.

        OpenAI's key goes to another base_url only if api_key_env says so.
        """
        return self.api_key_env or ("OPENAI_API_KEY" if self.is_openai else None)

    @property
    def batched(self) -> bool:
        return self.batch

    def billed_output(self, limit: int) -> tuple[int, int]:
        # extra_body has the last word on what is sent.
        sent = {name: value for name, value in self.extra_body.items() if isinstance(value, int)}
        return max(limit, sent.get("max_tokens", 0), sent.get("max_completion_tokens", 0)), max(1, sent.get("n", 1))

    def _own_traits(self) -> Traits:
        return {
            "server": "" if self.server == OPENAI_URL else self.server,
            "address": content_hash(unshown)[:8] if (unshown := hidden_url_parts(self.url)) else "",
            "serve": self.served_version(),
            "extra_body": options_trait(self.extra_body),
        }
