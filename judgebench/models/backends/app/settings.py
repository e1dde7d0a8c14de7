"""The settings of any app: something that answers, and whose insides we cannot see."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import ClassVar, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Model, Request
from judgebench.models.settings import ModelSettings
from judgebench.records import Traits

# One attempt. It gives `answer` and whatever came with it.
Call = Callable[[Request], Awaitable[Mapping[str, object]]]
_NOT_FOR_APPS = ("system_prompt", "system_prompt_file", "chat_template", "stop", "reasoning_tokens")


class AppError(Exception):
    """An attempt that gave no answer."""

    def __init__(self, message: str, *, retry: bool = False, wait: float | None = None, unreachable: bool = False):
        super().__init__(message)
        self.retry, self.wait, self.unreachable = retry, wait, unreachable


class AppSettings(ModelSettings):
    speed_only: ClassVar[tuple[str, ...]] = ("concurrency", "timeout", "max_retries", "retry_wait")

    # The user's word that the app is unchanged. Without it, no reply is stored or reused.
    version: str | None = Field(default=None, min_length=1)
    concurrency: PositiveInt = 4
    timeout: PositiveFloat = 60
    max_retries: NonNegativeInt = 2
    retry_wait: NonNegativeFloat = 0.5

    @field_validator("version", mode="before")
    @classmethod
    def _not_a_decimal(cls, version: object) -> object:
        if isinstance(version, float):
            raise ValueError(worded("version_needs_quotes"))
        return version

    @model_validator(mode="after")
    def _only_what_an_app_takes(self) -> Self:
        if unused := [name for name in _NOT_FOR_APPS if getattr(self, name)]:
            raise ValueError(worded("app_makes_own_prompts", unused=unused[0]))
        if self.price.input or self.price.output:
            raise ValueError(worded("app_has_no_tokens"))
        return self

    @property
    def reusable(self) -> bool:
        return self.version is not None

    @property
    @abstractmethod
    def takes_history(self) -> bool: ...

    @abstractmethod
    def secrets(self) -> set[str]:
        """What must be hidden wherever the app repeats it."""

    @abstractmethod
    def check(self) -> None:
        """Raises InputError if no call can work."""

    @abstractmethod
    def connect(self) -> AbstractAsyncContextManager[Call]: ...

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        from judgebench.models.backends.app.backend import AppModel

        return AppModel(self)

    def _own_traits(self) -> Traits:
        return {"version": self.version or ""}


def as_chat(request: Request) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in request.messages]
