"""`backend: hf`: finds the checkpoints that its options name, and builds the model."""

from typing import Self

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.checkpoint import absent_models, adapter_base, local_folder, matching_checkpoints
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backends.hf.replicated import ReplicatedModel
from judgebench.models.backends.hf.through_vllm import VllmModel
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.interface import Model
from judgebench.models.settings import options_trait
from judgebench.records import Traits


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
