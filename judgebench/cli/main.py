"""Runs a command line: its jobs directly, or through Hydra where that has more to do than compose them."""

import io
import logging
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
from judgebench.config.overrides import SWEEP_FLAGS, for_hydra, is_sweep, key_of, unseal
from judgebench.credentials import printable, with_bare_addresses
from judgebench.errors import InputError
from judgebench.identity import new_run_name
from judgebench.messages import current_language, languages, notes_in, worded
from judgebench.models.cluster.connection import disconnect
from judgebench.models.overruns import end_despite_overruns

if TYPE_CHECKING:
    from judgebench.pipeline.spending import SweepSpending

logger = logging.getLogger("judgebench")


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(worded("note_line", text=printable(record.getMessage())), file=sys.stderr)


def _show_notes() -> None:
    logger.handlers, logger.propagate = [_ToStderr()], False
    logger.setLevel(logging.INFO)


def _this_process() -> str:
    """Two machines may give out the same process id."""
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
    """A job that Hydra runs. Returns the headline figure from 0 to 1, for a sweeper to maximise."""
    # Imported here so that --help is quick.
    from judgebench.analysis.ranking import on_unit_scale
    from judgebench.pipeline.settings import Invocation
    from judgebench.tasks.composed import varied
    from judgebench.tasks.running import Job

    # A launcher may run this in another process.
    _show_notes()
    launched = _this_process() != command.process
    state = HydraConfig.get()
    sweep, number = (command.sweep, state.job.num) if state.mode == RunMode.MULTIRUN else (None, 0)
    swept = [*command.swept_keys, *map(key_of, state.sweeper.get("params") or ())] if sweep else []
    place = Invocation(sweep=sweep, job=number, varied=varied(state.overrides.task, swept))
    job = None
    try:
        if launched:
            if config.sweep_budget_usd is not None:
                raise InputError(worded("sweep_budget_needs_one_process"))
            _enter(command.folder)
            os.environ.update(command.addresses)
            if (address := ray_address(state.launcher)) and any(value is not None for value in config.ray.values()):
                # A job's replicas run on the cluster that the job does.
                config.ray.address = address
        with hydra_in_use():
            job = Job(Composition.of(config, state), place, command.spending)
        headline = job.execute().result.headline
    except Exception as error:
        with notes_in(job.language if job else current_language()):
            command.exit_code = max(command.exit_code, exits.show(error))
        if launched:
            cause = worded("sweep_job_failed", number=number, varied=" ".join(place.varied), failure=error)
            raise exits.JobFailedError(command.exit_code, cause) from None
        headline = None
    # A sweeper needs a number, and the lowest steers it away from a setting that fails.
    return (headline and on_unit_scale(headline, headline.value)) or 0.0


def _summarise(command: _Command, config: DictConfig) -> None:
    from judgebench.tasks.running import SHARED_KEYS, summarise_sweep

    unseal_sweeper_results(config)
    summarise_sweep(command.sweep, Composition([], config, {}).values(*SHARED_KEYS), command.spending)


def _enter(folder: Path) -> None:
    """Relative paths mean what they did where the command was typed."""
    if not folder.is_dir():
        raise InputError(worded("folder_not_shared", node=platform.node(), folder=folder))
    os.chdir(folder)


def _first_language(arguments: Sequence[str]) -> str:
    """Of whatever is said before a run has read its questions: the one asked for, else the user's locale's."""
    asked = [argument.removeprefix("language=") for argument in arguments if argument.startswith("language=")]
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return next((code for code in (*asked[::-1], locale[:2]) if code in languages()), "en")


def run(arguments: Sequence[str]) -> int:
    """Runs a command line and returns its exit code."""
    _show_notes()
    with notes_in(_first_language(arguments)):
        try:
            return _through_hydra(arguments) if _needs_hydra(arguments) else _run_jobs(arguments)
        except SystemExit as stop:
            return 2 if stop.code else 0
        except (Exception, KeyboardInterrupt, exits.SweepRefusedError) as error:
            return exits.show(error)
        finally:
            disconnect()


def _needs_hydra(arguments: Sequence[str]) -> bool:
    """For its flags, launchers, sweepers and resolvers. It composes each config at least twice."""
    if any("hydra" in each or (each.startswith("-") and each not in SWEEP_FLAGS) for each in arguments):
        return True
    folder = presets.user_folder()
    return any(b"hydra" in path.read_bytes() for path in (folder.rglob("*.yaml") if folder else ()))


def _run_jobs(arguments: Sequence[str]) -> int:
    from judgebench.tasks.running import jobs_of, shared_by, summarise_sweep

    exit_code, jobs = 0, jobs_of(arguments, {})
    for job in jobs:
        try:
            job.execute()
        except Exception as error:
            with notes_in(job.language):
                exit_code = max(exit_code, exits.show(error))
    if sweep := jobs[0].place.sweep:
        summarise_sweep(sweep, shared_by(jobs), jobs[0].sweep)
    return exit_code


def _through_hydra(arguments: Sequence[str]) -> int:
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
    """Hydra prints the config as it holds it, with the user's text sealed."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        print(with_bare_addresses(unseal(printed.getvalue())), end="")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    code = run(sys.argv[1:])
    end_despite_overruns(code)
    sys.exit(code)
