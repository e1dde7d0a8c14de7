"""Runs a command line through Hydra, for its flags, launchers, sweepers and resolvers."""

import io
import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from judgebench.cli import exits
from judgebench.cli.launchers import ray_address, started_sweeps, unseal_sweeper_results
from judgebench.config import addresses, presets
from judgebench.config.composing import Composition, hydra_in_use, language_presets, swept_keys, user_presets
from judgebench.config.overrides import for_hydra, is_sweep, key_of, unseal
from judgebench.credentials import bare_yaml
from judgebench.errors import InputError
from judgebench.identity import new_run_name
from judgebench.messages import worded

if TYPE_CHECKING:
    from judgebench.pipeline.spending import SweepSpending


def _this_process() -> str:
    """Identifies this process by machine and process id, since two machines may give out the same id."""
    return f"{platform.node()}:{os.getpid()}"


@dataclass
class _Command:
    """What the jobs of one command line share."""

    # Used only if Hydra sweeps, which a preset may ask for too.
    sweep: str
    swept_keys: Sequence[str]
    process: str = field(default_factory=_this_process)
    folder: Path = field(default_factory=Path.cwd)
    exit_code: int = 0
    # For a launcher whose workers do not inherit the environment.
    addresses: dict[str, str] = field(default_factory=dict, repr=False)

    @cached_property
    def spending(self) -> "SweepSpending":
        from judgebench.pipeline.spending import SweepSpending

        return SweepSpending()


def _job(command: _Command, config: DictConfig) -> float:
    """Runs one job for Hydra. It returns the headline figure from 0 to 1, for a sweeper to maximise."""
    # Imported here so that --help is quick.
    from judgebench.analysis.ranking import on_unit_scale
    from judgebench.pipeline.settings import Invocation
    from judgebench.tasks.composed import varied
    from judgebench.tasks.running import Job

    launched = _this_process() != command.process
    state = HydraConfig.get()
    sweep, number = (command.sweep, state.job.num) if state.mode == RunMode.MULTIRUN else (None, 0)
    swept = [*command.swept_keys, *map(key_of, state.sweeper.get("params") or ())] if sweep else []
    place = Invocation(sweep=sweep, job=number, varied=varied(state.overrides.task, swept))

    def failed(error: Exception) -> None:
        command.exit_code = max(command.exit_code, exits.show(error))
        if launched:
            cause = worded("sweep_job_failed", number=number, varied=" ".join(place.varied), failure=error)
            raise exits.JobFailedError(command.exit_code, cause) from None

    try:
        if launched:
            _set_up_worker(command, config, ray_address(state.launcher))
        with hydra_in_use():
            job = Job(Composition.of(config, state), place, command.spending)
    except Exception as error:
        failed(error)
        return 0.0
    headline = outcome.result.headline if (outcome := job.attempt(failed)) else None
    # A sweeper needs a number, and the lowest steers it away from a setting that fails.
    return (headline and on_unit_scale(headline, headline.value)) or 0.0


def _summarise(command: _Command, config: DictConfig) -> None:
    from judgebench.tasks.running import SHARED_KEYS, summarise_sweep

    unseal_sweeper_results(config)
    shared = Composition([], config, {}).values(*SHARED_KEYS)
    summarise_sweep(command.sweep, shared, list(config.hydra.overrides.task), command.spending)


def _set_up_worker(command: _Command, config: DictConfig, cluster: str | None) -> None:
    """Gives a launcher's process the folder and the addresses of the place where the command was typed."""
    if config.sweep_budget_usd is not None:
        raise InputError(worded("sweep_budget_needs_one_process"))
    if not command.folder.is_dir():
        raise InputError(worded("folder_not_shared", node=platform.node(), folder=command.folder))
    os.chdir(command.folder)
    os.environ.update(command.addresses)
    if cluster and any(value is not None for value in config.ray.values()):
        # A job's replicas run on the cluster that the job does.
        config.ray.address = cluster


def through_hydra(arguments: Sequence[str]) -> int:
    """Runs a command line with Hydra's own runner, and returns its exit code."""
    # Hydra would otherwise turn every error into exit code 1, which is the gate's alone.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    original = sys.argv
    try:
        sweep = is_sweep(arguments)
        rewritten = [for_hydra(argument, sweep) for argument in arguments]
        # Hydra's parser wants its flags before or after the overrides, not among them.
        rewritten.sort(key=lambda argument: re.match(r"~|[^-].*=", argument) is not None)
        if not {"--config-dir", "-cd"} & set(arguments) and (folder := user_presets()):
            rewritten = [f"--config-dir={folder}", *rewritten]
        sys.argv = ["judgebench", *rewritten]
        command = _Command(new_run_name(), swept_keys(rewritten) if sweep else ())
        # submitit saves each job to a file, and passes the environment on.
        if not any("submitit" in argument for argument in arguments):
            command.addresses = addresses.hidden()
        shows_config = {"--cfg", "-c", "--help", "-h", "--info", "-i"} & {a.partition("=")[0] for a in arguments}
        job = hydra.main(str(presets.BUILTIN), "config", version_base="1.3")(
            update_wrapper(partial(_job, command), _job)
        )
        with language_presets(), started_sweeps() as started, _unsealed_output() if shows_config else nullcontext():
            try:
                job()
            except exits.JobFailedError as error:
                command.exit_code = exits.show(error)
        for config in started:
            _summarise(command, config)
    finally:
        sys.argv = original
    return command.exit_code


@contextmanager
def _unsealed_output() -> Iterator[None]:
    """Restores the user's text in whatever is printed inside, since Hydra prints the config with that text sealed."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        print(bare_yaml(unseal(printed.getvalue())), end="")
