"""The keys of `backend: hf`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.interface import Model
from judgebench.models.settings import ModelSettings, options_trait
from judgebench.records import Traits


class HfSettings(ModelSettings):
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
    batch_size: int | None = Field(None, ge=1)
    batch_tokens: int | None = Field(None, ge=1)
    context_length: int | None = Field(None, ge=2)
    trust_remote_code: bool = False
    # These two change only the speed, so they stay out of dumps, which go into a run's identity.
    fast_loop: bool = Field(True, exclude=True)
    cpu_kernels: bool = Field(True, exclude=True)

    @field_validator("path", mode="before")
    @classmethod
    def _path_is_given(cls, value: object) -> object:
        if value is None or value == "":
            raise ValueError(worded("path_needed"))
        return str(value) if isinstance(value, Path) else value

    @property
    def destinations(self) -> list[str]:
        return []

    @property
    def free(self) -> bool:
        return True

    @property
    def weights(self) -> str:
        return self.path

    def each(self) -> list[Self]:
        from judgebench.models.backends.hf.checkpoint import matching_checkpoints

        found = matching_checkpoints(self.path)
        names = {path: f"{self.label} {name}" if self.label else name for path, name in found.items()}
        return [self.model_copy(update={"path": path, "label": name}) for path, name in names.items()] or [self]

    def hosts(self, ray: RaySettings) -> list[str]:
        return [*super().hosts(ray), *filter(None, [ray.recipient])]

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        from judgebench.models.backends.hf.backend import LocalModel
        from judgebench.models.cluster.backend import ReplicatedModel

        if local_only:
            ray.refuse_other_machines()
        return ReplicatedModel(self, ray) if ray.enabled else LocalModel(self)

    def _own_traits(self) -> Traits:
        from judgebench.models.backends.hf.checkpoint import adapter_base, local_folder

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
