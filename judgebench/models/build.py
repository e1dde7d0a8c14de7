"""From settings to a model. Nothing heavy is imported or loaded until the first real call."""

from pathlib import Path

from judgebench.models.cache import CachedModel
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Model
from judgebench.models.settings import ModelSettings


def build_backend(
    settings: ModelSettings, local_only: bool = False, ray: RaySettings | None = None, cache_dir: Path | None = None
) -> Model:
    return settings.with_batches(settings.model(local_only, ray or RaySettings()), local_only, cache_dir)


def build_model(settings: ModelSettings, cache_dir: Path | None) -> CachedModel:
    return CachedModel(build_backend(settings, cache_dir=cache_dir), cache_dir if settings.reusable else None)
