"""Composes a job's plain values from overrides with Hydra, without disturbing any Hydra that the process has."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any, Self

import hydra
from hydra import version
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.singleton import Singleton
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf

from judgebench.config import presets
from judgebench.config.addresses import reveal
from judgebench.config.failures import translated_errors
from judgebench.config.overrides import PROSE_KEYS, from_keys, is_sealed, key_of, opened
from judgebench.credentials import FROM_ENVIRONMENT
from judgebench.errors import InputError
from judgebench.messages import languages, note, notes_dropped, worded

_ENVIRONMENT = re.compile(r"\$\{\s*oc\.env:\s*(\w+)")
# Whether Hydra's one global instance is ours just now. The lock keeps other threads from replacing it meanwhile.
_set_up, _lock = ContextVar("hydra_set_up", default=False), RLock()


@dataclass(frozen=True)
class Composition:
    """Holds one job's config."""

    overrides: list[str]
    config: DictConfig
    # The preset of each group.
    presets: dict[str, str]

    @classmethod
    def of(cls, config: DictConfig, hydra_config: Any) -> Self:
        chosen = {key.rpartition("@")[2]: name for key, name in hydra_config.runtime.choices.items() if name}
        return cls(list(hydra_config.overrides.task), config, chosen)

    def values(self, *keys: str) -> dict[str, Any]:
        """Gives the plain values under these top-level keys, or under all of them if none is named."""
        return {str(key): _entry(self.config, key) for key in keys or self.config if key != "hydra"}


def compose(overrides: Sequence[str]) -> Composition:
    """Applies overrides to the presets, and gives the resulting config."""
    with temporary_hydra():
        config = hydra.compose("config", list(overrides), return_hydra_config=True)
    return Composition.of(config, config.hydra)


def compose_model(name: str) -> dict[str, Any]:
    """Gives a model preset's values, just as `model=NAME` would."""
    # The user's presets have been looked over already, or will be by the run.
    with notes_dropped(), temporary_hydra(), translated_errors():
        if name not in (known := GlobalHydra.instance().config_loader().get_group_options("model")):
            raise InputError(worded("no_such_model_preset", name=name, files=", ".join(known)))
        presets.refuse_hidden_preset("model", name)
        preset = compose([*from_keys({"model": name})]).values("model")["model"]
    return preset | {"label": preset.get("label") or name}


def sweep_jobs(overrides: Sequence[str]) -> list[list[str]]:
    """Gives the overrides of each job."""
    with temporary_hydra():
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        (jobs,) = BasicSweeper.split_arguments(parser.parse_overrides(list(overrides)), None)
    return jobs


def default_overrides(usual: Mapping[str, Any], job: Composition) -> list[str]:
    """Gives a benchmark's usual settings as overrides, except those that the job or its experiment sets."""
    if not usual:
        return []
    with temporary_hydra():
        loader: Any = GlobalHydra.instance().config_loader()
        defaults = loader.compute_defaults_list("config", job.overrides, RunMode.RUN)
        experiments = [part.config_path for part in defaults.defaults if part.config_path.startswith("experiment/")]
        configs = [OmegaConf.to_container(loader.repository.load_config(path).config) for path in experiments]
    chosen = defaults.overrides.override_choices
    taken = {*chosen, *map(key_of, job.overrides), *(key for config in configs for key in _dotted_keys(config))}
    # Another preset than the benchmark's comes whole, without the keys that were meant for that one.
    groups = {key.rpartition("@")[2] for key in chosen}
    replaced = {group for group in groups if job.presets.get(group) != usual.get(group)}
    return [o for o in from_keys(usual) if key_of(o) not in taken and key_of(o).partition(".")[0] not in replaced]


def _dotted_keys(values: Any, prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        yield from _dotted_keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [f"{prefix}{key}"]


def _entry(node: DictConfig, key: Any) -> Any:
    if key not in PROSE_KEYS:
        if OmegaConf.is_interpolation(node, key) and (names := _ENVIRONMENT.findall(str(node._get_node(key)))):
            FROM_ENVIRONMENT.update(filter(None, [str(node[key]), *map(os.environ.get, names)]))
        return _plain(node[key])
    # Prose in a preset is taken as written, "${...}" and all.
    written: Any = OmegaConf.to_container(node, resolve=False)
    return _plain(written[key])


def _plain(node: Any) -> Any:
    if isinstance(node, DictConfig):
        return {key: _entry(node, key) for key in node}
    if isinstance(node, ListConfig):
        return [_plain(item) for item in node]
    if isinstance(node, str) and is_sealed(node):
        return reveal(value) if isinstance(value := opened(node), str) else value
    return node


def user_presets() -> Path | None:
    """Gives the user's folder of presets, if there is one, and notes any that a built-in preset hides."""
    folder = presets.user_folder()
    for path in presets.hidden_presets(folder) if folder else ():
        note("preset_hidden", path=path)
    return folder


def swept_keys(arguments: Sequence[str]) -> list[str]:
    overrides = OverridesParser.create().parse_overrides([a for a in arguments if "=" in a and not a.startswith("-")])
    return [key_of(override.input_line or "") for override in overrides if override.is_sweep_override()]


@contextmanager
def language_presets() -> Iterator[None]:
    """Registers each language of the catalogue as a preset, so that none needs a file in conf/."""
    store = ConfigStore.instance()
    earlier_group = store.repo.pop("language", None)
    for language in languages():
        store.store(language, {"language": language}, group="language", package="_global_")
    try:
        yield
    finally:
        del store.repo["language"]
        store.repo |= {"language": earlier_group} if earlier_group else {}


@contextmanager
def hydra_in_use() -> Iterator[None]:
    """Marks Hydra as already set up, so that a job that Hydra runs finds presets wherever it was told to look."""
    before = _set_up.set(True)
    try:
        yield
    finally:
        _set_up.reset(before)


@contextmanager
def temporary_hydra() -> Iterator[None]:
    """Sets up a temporary Hydra that sees our presets and the user's, and restores any earlier one afterwards."""
    if _set_up.get():
        yield
        return
    with _lock:
        instances, kinds = Singleton._instances, (GlobalHydra, version.VersionBase)
        earlier_instances: dict[type, Singleton] = {kind: instances.pop(kind) for kind in kinds if kind in instances}
        try:
            version.setbase("1.3")
            search_path = create_config_search_path(str(presets.BUILTIN))
            if folder := user_presets():
                # Hydra requires its schemas to come last.
                search_path.prepend("user", f"file://{folder}", SearchPathQuery(provider="schema"))
            Hydra.create_main_hydra2("judgebench", search_path)
            with language_presets(), hydra_in_use():
                yield
        finally:
            for kind in kinds:
                instances.pop(kind, None)
            instances.update(earlier_instances)
