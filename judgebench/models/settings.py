"""The settings of a model, whether it answers or judges."""

import os
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from judgebench.errors import InputError
from judgebench.identity import content_hash, short_trait
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.hosts import host_of, is_this_machine
from judgebench.models.prices import FREE, Price
from judgebench.records import Message, Traits
from judgebench.settings import Settings

OPENAI_URL = "https://api.openai.com/v1"


class _CommonSettings(Settings):
    label: str | None = None
    system_prompt: str | None = None
    system_prompt_file: Path | None = None
    chat_template: str | None = None
    stop: tuple[str, ...] = ()
    # Room added to every request's max_new_tokens, for a model that thinks before it answers.
    reasoning_tokens: int = Field(0, ge=0)
    # Left out of dumps, which go into a run's identity.
    price: Price = Field(default=Price(), exclude=True)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.system_prompt is not None and self.system_prompt_file is not None:
            raise ValueError("set .system_prompt or .system_prompt_file, not both")
        if "" in self.stop:
            raise ValueError(".stop holds an empty string")
        return self

    @property
    @abstractmethod
    def weights(self) -> str: ...

    @property
    def display_name(self) -> str:
        return self.label or self.weights

    @property
    def effective_price(self) -> Price:
        elsewhere = isinstance(self, OpenAISettings) and not is_this_machine(host_of(self.url))
        return self.price if self.price.known or elsewhere else FREE

    def system_text(self) -> str | None:
        if self.system_prompt_file is None:
            return self.system_prompt or None
        try:
            return self.system_prompt_file.expanduser().read_text(encoding="utf-8-sig").strip() or None
        except (OSError, UnicodeError) as error:
            raise InputError(f"Cannot read system_prompt_file={self.system_prompt_file}: {error}") from error

    def traits(self) -> Traits:
        """What makes this a different player or rater. Speed and hardware settings do not."""
        traits = {"weights": self.weights, "system_prompt": short_trait(self.system_text() or "")}
        return {name: value for name, value in (traits | self._own_traits()).items() if value}

    @abstractmethod
    def _own_traits(self) -> Traits: ...


class HfSettings(_CommonSettings):
    backend: Literal["hf"] = "hf"
    path: str
    revision: str | None = None
    # Variables for the chat template, such as enable_thinking.
    template_options: dict[str, Any] = Field(default_factory=dict)
    tokenizer: Literal["auto", "sentencepiece"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    device: str = "auto"
    device_map: str | dict[str, int | str] | None = None
    # The most rows in a batch. None leaves it to the device and its memory.
    batch_size: int | None = Field(None, ge=1)
    batch_tokens: int | None = Field(None, ge=1)
    context_length: int | None = Field(None, ge=2)
    trust_remote_code: bool = False

    @field_validator("path", mode="before")
    @classmethod
    def _path_is_given(cls, value: object) -> object:
        if value is None or value == "":
            raise ValueError("set .path to a Hugging Face model id or a folder")
        return str(value) if isinstance(value, Path) else value

    @property
    def hosted(self) -> bool:
        return False

    @property
    def weights(self) -> str:
        return self.path

    def _own_traits(self) -> Traits:
        template = self.chat_template or ""
        if template and template not in FORMATS:
            template = content_hash(chat_format(template).template)[:8]
        return {
            "revision": self.revision or "",
            "template": template,
            "template_options": _pairs(self.template_options),
            "stop": short_trait("|".join(self.stop)),
        }


class OpenAISettings(_CommonSettings):
    backend: Literal["openai"] = "openai"
    name: str
    base_url: str | None = None
    api_key_env: str | None = None
    # Set for Azure only, where `name` is the deployment and `base_url` the resource's endpoint.
    api_version: str | None = None
    concurrency: int = Field(8, ge=1, le=1000)
    timeout: float = Field(600, gt=0)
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

    @field_validator("name", mode="before")
    @classmethod
    def _name_is_given(cls, value: object) -> object:
        if value is None or value == "":
            raise ValueError("set .name to the model's name on the server (on Azure, the deployment's)")
        return value

    @field_validator("base_url")
    @classmethod
    def _is_a_url(cls, value: str | None) -> str | None:
        if value is not None and not value.startswith(("http://", "https://")):
            raise ValueError(".base_url must start with http:// or https://")
        return value

    @model_validator(mode="after")
    def _suits_an_api(self) -> Self:
        if self.chat_template is not None:
            raise ValueError(".chat_template is for models run in process; a server applies its own template")
        if self.api_version is not None and self.base_url is None:
            raise ValueError("set .base_url to the Azure endpoint, such as https://RESOURCE.openai.azure.com")
        return self

    @property
    def hosted(self) -> bool:
        return True

    @property
    def weights(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        return (self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")

    @property
    def server(self) -> str:
        """The URL without any password or query, fit to show and to store."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def is_openai(self) -> bool:
        return self.base_url is None or self.url == OPENAI_URL

    @property
    def key_variable(self) -> str | None:
        """OpenAI's key goes to another base_url only if api_key_env says so."""
        return self.api_key_env or ("OPENAI_API_KEY" if self.is_openai else None)

    def _own_traits(self) -> Traits:
        return {
            "server": "" if self.server == OPENAI_URL else self.server,
            "extra_body": _pairs(self.extra_body),
            "stop": short_trait("|".join(self.stop)),
        }


ModelSettings = HfSettings | OpenAISettings
LiveModel = Annotated[ModelSettings, Field(discriminator="backend")]


def with_system_prompt(messages: tuple[Message, ...], system: str | None) -> tuple[Message, ...]:
    """The conversation with the model's system prompt ahead of any that it has already."""
    if not system:
        return messages
    if messages and messages[0].role == "system":
        return (Message("system", f"{system}\n\n{messages[0].content}"), *messages[1:])
    return (Message("system", system), *messages)


def _pairs(options: dict[str, Any]) -> str:
    return short_trait(",".join(f"{name}={value}" for name, value in sorted(options.items())))
