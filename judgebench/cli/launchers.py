"""Prepares a sweep before Hydra's launcher sends its jobs elsewhere, and tidies the sweeper's results afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, flag_override

from judgebench.cli import exits
from judgebench.config.overrides import key_of, unseal, value_of
from judgebench.credentials import bare_config
from judgebench.errors import InputError
from judgebench.messages import note, worded


def ray_address(launcher: DictConfig) -> str | None:
    """Gives the address of the existing cluster that the Ray launcher was pointed at, if any."""
    address = OmegaConf.select(launcher, "ray.init.address")
    return None if address == "local" else address


# Hydra makes the callback itself, so this is its only way back to the command.
_started: list[DictConfig] = []


@contextmanager
def started_sweeps() -> Iterator[list[DictConfig]]:
    """Yields a list that, once the block ends, holds the config of any sweep that Hydra started."""
    started: list[DictConfig] = []
    try:
        yield started
    finally:
        started += _started
        _started.clear()


class LauncherSetup(Callback):
    """A Hydra callback that checks and prepares a sweep before its jobs are launched."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        try:
            _maximise(config)
            _prepare(config)
            _started.append(config)
            _drop_credentials(config)
        except Exception as error:
            # Hydra turns a callback's Exception into a warning, and would launch all the same.
            raise exits.SweepRefusedError(exits.show(error)) from None


def _drop_credentials(config: DictConfig) -> None:
    """Removes the credentials that presets hold from the sweep's config.

    Hydra saves this config as multirun.yaml. The jobs keep theirs, because each job's config is composed afresh.
    """
    written: Any = OmegaConf.to_container(config, resolve=False)
    with flag_override(config, ["readonly", "struct"], False):
        for key, value in written.items():
            if key != "hydra" and (cleaned := bare_config(value, key)) != value:
                config[key] = cleaned


def _maximise(config: DictConfig) -> None:
    """Makes Optuna maximise. By default it minimises, and would find the worst setting, or one that fails."""
    sweeper = config.hydra.sweeper
    if "optuna" not in sweeper._target_.lower():
        return
    typed = [override for override in config.hydra.overrides.hydra if key_of(override) == "hydra.sweeper.direction"]
    if typed and "minimize" in typed[-1].lower():
        raise InputError(worded("sweeper_minimises"))
    with flag_override(sweeper, "readonly", False):
        sweeper.direction = "maximize"


def _prepare(config: DictConfig) -> None:
    from judgebench.models.cluster.connection import connect
    from judgebench.report.mlflow.store import Tracker, chosen_uri

    launcher = config.hydra.launcher
    kind = launcher._target_.rpartition(".")[2]
    if ray_address(launcher) or kind in ("SlurmLauncher", "RayAWSLauncher"):
        if config.local_only:
            raise InputError(worded("launcher_not_local", kind=kind))
        if Tracker(chosen_uri(unseal(config.tracking_uri or ""))).database:
            note("shared_sqlite")
    if kind == "RayLauncher":
        # The launcher uses a connection that is already there. Its own would not keep to loopback.
        options: Any = OmegaConf.to_container(launcher.ray.init, resolve=True)
        options.pop("address", None)
        connect(ray_address(launcher), **options)


def unseal_sweeper_results(config: DictConfig) -> None:
    """Restores the user's text in the best values that Optuna's sweeper saved, which it writes sealed."""
    if (path := Path(config.hydra.sweep.dir) / "optimization_results.yaml").is_file():
        results = yaml.safe_load(path.read_bytes())
        if best := results.get("best_params"):
            results["best_params"] = {
                key: value_of(f"{key}={v}") if isinstance(v, str) else v for key, v in best.items()
            }
        path.write_text(yaml.safe_dump(results, allow_unicode=True, sort_keys=False), encoding="utf-8")
