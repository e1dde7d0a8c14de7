"""From a composed Hydra config to checked settings."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, get_args

import hydra
from omegaconf import DictConfig, ListConfig, OmegaConf
from pydantic import BaseModel, ValidationError

from judgebench.cli.overrides import MODEL_ROLES, PROSE_KEYS, is_sealed, unseal
from judgebench.errors import InputError
from judgebench.run.settings import RELEASED, Invocation, RunSettings

_GENERIC_PRESETS = {"hf", "openai", "azure", "vllm", "ollama", "released"}
# Keys that hold model presets' names.
_PRESET_NAMES = (("judge", "jury"), ("audit", "rewriter"), ("arena", "models"))


def to_settings(config: DictConfig, invocation: Invocation) -> RunSettings:
    values = _plain(config)
    for role in MODEL_ROLES:
        preset = invocation.presets.get(role)
        if isinstance(values.get(role), dict) and preset not in _GENERIC_PRESETS and not values[role].get("label"):
            values[role]["label"] = preset
        if role != "baseline" and preset == "released":
            raise InputError(f"{role}=released is not a model. To judge the released answers, use answers=released.")
    if values["benchmark"].get("gold") and not (values.get("questions") or values.get("question")):
        # A benchmark of labelled pairs tests the judge, so it brings its answers and labels.
        values |= {key: values.get(key) or RELEASED for key in ("answers", "votes")}
        if "judge" not in invocation.overrides:
            values["judge"]["mode"] = "pairwise"
    for group, key in _PRESET_NAMES:
        if isinstance(values.get(group), dict) and (named := values[group].get(key)):
            values[group][key] = [_model(name) for name in named] if isinstance(named, list) else _model(named)
    try:
        return RunSettings.model_validate(values | {"invocation": invocation})
    except ValidationError as error:
        raise InputError("\n".join(_problem(details) for details in error.errors()[:2])) from error


def _model(named: Any) -> Any:
    """A model given by its preset's name, or spelled out in place."""
    if not isinstance(named, str) or named == "judge":
        return named
    preset = _plain(hydra.compose("config", [f"model={named}"]).model)
    return preset | {"label": preset.get("label") or named}


def _plain(node: Any) -> Any:
    if isinstance(node, DictConfig):
        # Prose in a preset is taken as written, "${...}" and all.
        written = OmegaConf.to_container(node, resolve=False)
        assert isinstance(written, dict)
        return {key: _plain(written[key] if key in PROSE_KEYS else node[key]) for key in node}
    if isinstance(node, ListConfig):
        return [_plain(item) for item in node]
    return unseal(node) if isinstance(node, str) and is_sealed(node) else node


def _problem(details: Mapping[str, Any]) -> str:
    path = [str(part) for part in details["loc"]]
    key = ".".join(path)
    if details["type"] == "extra_forbidden":
        others = [known for known in _keys(RunSettings) if known != key]
        close = difflib.get_close_matches(key, others, n=1, cutoff=0.75)
        return f"Unknown key {key}. " + (f"Did you mean {close[0]}?" if close else "--help lists the keys.")
    if details["type"] == "value_error":
        return f"{key}: {details['ctx']['error']}"
    given = "" if isinstance(details["input"], dict) else f"={details['input']}"
    return f"{key}{given}: {details['msg']}."


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
        # A plug-in's keys are those of a subclass.
        for subclass in annotation.__subclasses__():
            yield from _keys(subclass, prefix)
    for member in get_args(annotation):
        yield from _keys(member, prefix)
