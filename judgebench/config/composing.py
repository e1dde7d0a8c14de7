"""Hydra for the length of one call, in a process that may have a Hydra of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.singleton import Singleton

from judgebench.config import presets
from judgebench.config.overrides import key_of
from judgebench.messages import languages, note


def user_presets() -> Path | None:
    folder = presets.user_folder()
    for path in presets.hidden_presets(folder) if folder else ():
        note("preset_hidden", path=path)
    return folder


def swept_keys(arguments: Sequence[str]) -> list[str]:
    overrides = OverridesParser.create().parse_overrides([a for a in arguments if "=" in a and not a.startswith("-")])
    return [key_of(override.input_line or "") for override in overrides if override.is_sweep_override()]


@contextmanager
def language_presets() -> Iterator[None]:
    """Each language of the catalogue is a preset, with no file in conf/."""
    store = ConfigStore.instance()
    theirs = store.repo.pop("language", None)
    for language in languages():
        store.store(language, {"language": language}, group="language", package="_global_")
    try:
        yield
    finally:
        del store.repo["language"]
        store.repo |= {"language": theirs} if theirs else {}


@contextmanager
def own_hydra() -> Iterator[None]:
    """Within it, `hydra.compose` sees our presets and the user's."""
    instances, kinds = Singleton._instances, (GlobalHydra, version.VersionBase)
    theirs: dict[type, Singleton] = {kind: instances.pop(kind) for kind in kinds if kind in instances}
    try:
        version.setbase("1.3")
        search_path = create_config_search_path(str(presets.BUILTIN))
        if folder := user_presets():
            # Hydra requires its schemas to come last.
            search_path.prepend("user", f"file://{folder}", SearchPathQuery(provider="schema"))
        Hydra.create_main_hydra2("judgebench", search_path)
        with language_presets():
            yield
    finally:
        for kind in kinds:
            instances.pop(kind, None)
        instances.update(theirs)
