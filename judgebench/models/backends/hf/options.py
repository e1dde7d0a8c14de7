"""Defines the keys of `backend: hf`."""

import shlex
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.settings import ModelSettings


class HfOptions(ModelSettings):
    hosted = False
    backend: str = "hf"
    path: str
    revision: str | None = None
    # Variables for the chat template, such as enable_thinking.
    template_options: dict[str, Any] = Field(default_factory=dict)
    tokenizer: Literal["auto", "sentencepiece"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    device: str = "auto"
    device_map: str | dict[str, int | str] | None = None
    # The most rows in a batch. None leaves it to the device and its memory.
    batch_size: int | None = Field(default=None, ge=1)
    batch_tokens: int | None = Field(default=None, ge=1)
    context_length: int | None = Field(default=None, ge=2)
    trust_remote_code: bool = False
    # These two change only the speed, so they stay out of dumps, which go into a run's identity.
    fast_loop: bool = Field(default=True, exclude=True)
    cpu_kernels: bool = Field(default=True, exclude=True)
    # In this process, or in a vLLM server. "auto" is the first, and says when the second is at hand.
    engine: Literal["auto", "loop", "vllm"] = Field(default="auto", exclude_if=lambda name: name != "vllm")
    serve_timeout: float = Field(default=1800, gt=0, exclude=True)
    # Further options of `vllm serve`.
    vllm_args: tuple[str, ...] = Field(default=(), exclude_if=lambda words: not words)

    @field_validator("path", mode="before")
    @classmethod
    def _path_is_given(cls, value: object) -> object:
        if value is None or value == "":
            raise ValueError(worded("path_needed"))
        return str(value) if isinstance(value, Path) else value

    @field_validator("vllm_args", mode="before")
    @classmethod
    def _as_words(cls, value: object) -> object:
        return shlex.split(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        if self.vllm_args and self.engine != "vllm":
            raise ValueError(worded("vllm_args_need_vllm"))
        if self.engine == "vllm" and (self.device != "auto" or self.device_map or self.batch_tokens):
            raise ValueError(worded("vllm_places_itself"))
        return self

    @property
    def destinations(self) -> list[str]:
        return []

    @property
    def free(self) -> bool:
        return True

    @property
    def weights(self) -> str:
        return self.path

    def hosts(self, ray: RaySettings) -> list[str]:
        return [*super().hosts(ray), *filter(None, [ray.recipient])]
