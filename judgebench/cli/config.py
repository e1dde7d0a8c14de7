"""From a job's overrides to checked settings, the same for the command line and for Python."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf

from judgebench.benchmarks.base import as_benchmark
from judgebench.config.addresses import reveal
from judgebench.config.checking import checking
from judgebench.config.overrides import PROSE_KEYS, from_keys, is_sealed, key_of, unseal, value_of
from judgebench.config.presets import MODEL_ROLES, preset_names
from judgebench.errors import InputError
from judgebench.identity import short_trait
from judgebench.messages import worded
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.workload import named_benchmark
from judgebench.report.mlflow.store import chosen_uri

_GENERIC_PRESETS = {"hf", "openai", "azure", "vllm", "vllm-serve", "llama.cpp", "ollama", "python", "http", "released"}
# Keys that hold model presets' names.
_PRESET_NAMES = (
    ("judge", "jury"),
    ("judge", "cascade"),
    ("select", "judges"),
    ("select", "rewrite"),
    ("audit", "rewriter"),
    ("arena", "models"),
)


def job_settings(
    config: DictConfig,
    hydra_config: Any,
    sweep: str | None = None,
    swept_keys: Sequence[str] = (),
    job: int = 0,
) -> RunSettings:
    """`config` is as the job's overrides compose it. Its benchmark may then add to them."""
    overrides = list(hydra_config.overrides.task)
    values, chosen = _read(config, hydra_config)
    benchmark_chosen = chosen["benchmark"] != "mt_bench" or any(key_of(o).startswith("benchmark") for o in overrides)
    own_questions = values.get("questions") or values.get("question")
    named = None if benchmark_chosen or own_questions else _preset_named_by_inputs(values)
    added = [*from_keys({"benchmark": named})]
    if added:
        values, chosen = _composed([*added, *overrides])
    if not own_questions:
        with checking("benchmark"):
            usual = as_benchmark(values["benchmark"]).usual_settings()
        if unset := _not_set_by_the_user(usual, [*added, *overrides], chosen):
            values, chosen = _composed([*added, *unset, *overrides])
    invocation = Invocation(
        presets=chosen,
        overrides={key_of(o): value_of(o) for o in overrides},
        benchmark_chosen=benchmark_chosen,
        benchmark_named=named is not None,
        sweep=sweep,
        varied=varied(overrides, swept_keys),
        job=job,
    )
    return _checked(values, invocation)


def plain_values(config: DictConfig, keys: Sequence[str]) -> dict[str, Any]:
    return {key: _entry(config, key) for key in keys}


def varied(overrides: Sequence[str], swept_keys: Sequence[str]) -> tuple[str, ...]:
    """What sets a job apart from the others of its sweep."""
    values = {key_of(o).removeprefix("model@"): value_of(o) for o in overrides if key_of(o) in swept_keys}
    return tuple(f"{key}={value if len(value) < 40 else short_trait(value)}" for key, value in values.items())


def _read(config: DictConfig, hydra_config: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """The values, and the preset of each group."""
    values = {str(key): _entry(config, key) for key in config if key != "hydra"}
    return values, {key.rpartition("@")[2]: name for key, name in hydra_config.runtime.choices.items() if name}


def _composed(overrides: list[str]) -> tuple[dict[str, Any], dict[str, str]]:
    config = hydra.compose("config", overrides, return_hydra_config=True)
    return _read(config, config.hydra)


def _preset_named_by_inputs(values: Mapping[str, Any]) -> str | None:
    given = values.get("answers") or values.get("judgments") or []
    name = named_benchmark([str(source) for source in (given if isinstance(given, list) else [given])])
    return name if name in preset_names("benchmark") else None


def _not_set_by_the_user(usual: Mapping[str, Any], overrides: list[str], chosen: Mapping[str, str]) -> list[str]:
    """A benchmark's usual settings, less those that the overrides or their experiment decide."""
    if not usual:
        return []
    loader: Any = GlobalHydra.instance().config_loader()
    composition = loader.compute_defaults_list("config", overrides, RunMode.RUN)
    groups = {key.rpartition("@")[2] for key in composition.overrides.override_choices}
    taken = {*composition.overrides.override_choices, *map(key_of, overrides)}
    for path in (part.config_path for part in composition.defaults if part.config_path.startswith("experiment/")):
        taken.update(_dotted_keys(OmegaConf.to_container(loader.repository.load_config(path).config)))
    # Another preset than the benchmark's comes whole, without the keys that were meant for that one.
    replaced = {group for group in groups if chosen.get(group) != usual.get(group)}
    return [o for o in from_keys(usual) if key_of(o) not in taken and key_of(o).partition(".")[0] not in replaced]


def _dotted_keys(values: Any, prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        yield from _dotted_keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [f"{prefix}{key}"]


def _checked(values: dict[str, Any], invocation: Invocation) -> RunSettings:
    for role in MODEL_ROLES:
        preset = invocation.presets.get(role)
        if isinstance(values.get(role), dict) and preset not in _GENERIC_PRESETS and not values[role].get("label"):
            values[role]["label"] = preset
        if role != "baseline" and preset == "released":
            raise InputError(worded("released_is_no_model", role=role))
    if values.get("judgments") and isinstance(judge := values.get("judge"), dict) and judge.get("cascade"):
        # Recorded judges go by their own names, and need no preset.
        values["select"] = values.get("select", {}) | {"cascade": judge.pop("cascade")}
    for group, key in _PRESET_NAMES:
        if isinstance(values.get(group), dict) and (named := values[group].get(key)):
            values[group][key] = [_model(name) for name in named] if isinstance(named, list) else _model(named)
    values["tracking_uri"] = chosen_uri(values.get("tracking_uri"))
    with checking():
        return RunSettings.model_validate(values | {"invocation": invocation})


def _model(named: Any) -> Any:
    """A model given by its preset's name, or spelled out in place."""
    if not isinstance(named, str) or named == "judge":
        return named
    preset = _plain(hydra.compose("config", [f"model={named}"]).model)
    return preset | {"label": preset.get("label") or named}


def _entry(node: DictConfig, key: Any) -> Any:
    if key not in PROSE_KEYS:
        return _plain(node[key])
    # Prose in a preset is taken as written, "${...}" and all.
    written: Any = OmegaConf.to_container(node, resolve=False)
    return _plain(written[key])


def _plain(node: Any) -> Any:
    if isinstance(node, DictConfig):
        return {key: _entry(node, key) for key in node}
    if isinstance(node, ListConfig):
        return [_plain(item) for item in node]
    return reveal(unseal(node)) if isinstance(node, str) and is_sealed(node) else node
