"""Puts files in place of the Hugging Face datasets that a run names."""

from functools import cache

from judgebench.data.hub_datasets import dataset_file, is_dataset
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.pipeline.settings import RunSettings


def with_datasets_as_files(settings: RunSettings) -> RunSettings:
    @cache
    def as_file(source: str) -> str:
        return str(dataset_file(source, settings.split, settings.cache_dir)) if is_dataset(source) else source

    changed: dict[str, object] = {}
    for key in ("questions", "references"):
        if (path := getattr(settings, key)) and is_dataset(str(path)):
            changed[key] = type(path)(as_file(str(path)))
    for key in ("answers", "judgments", "votes"):
        if any(map(is_dataset, sources := getattr(settings, key))):
            changed[key] = tuple(map(as_file, sources))
    if settings.split and not changed:
        raise InputError(worded("split_needs_dataset"))
    return settings.model_copy(update=changed) if changed else settings
