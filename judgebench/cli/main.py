"""Composes the config with Hydra and hands each job to its task."""

import io
import logging
import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, field
from functools import partial, update_wrapper
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from judgebench.cli import exits
from judgebench.cli.launchers import ray_address, started_sweeps, unseal_sweeper_results
from judgebench.config import addresses, presets
from judgebench.config.composing import language_presets, swept_keys, user_presets
from judgebench.config.overrides import for_hydra, is_sweep, key_of, unseal
from judgebench.credentials import printable, with_bare_addresses
from judgebench.errors import InputError
from judgebench.identity import new_run_name
from judgebench.messages import current_language, languages, notes_in, worded
from judgebench.models.cluster.connection import disconnect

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


def _job(command: _Command, config: DictConfig) -> float:
    """Returns the headline figure, for a sweeper to maximise."""
    # Imported here so that --help is quick.
    from judgebench.cli.config import job_settings, plain_values, varied
    from judgebench.cli.jobs import execute
    from judgebench.cli.sweeps import record_outcome
    from judgebench.pipeline.run import Run
    from judgebench.pipeline.settings import Invocation
    from judgebench.report.headline import headline

    # A launcher may run this in another process.
    _show_notes()
    launched = _this_process() != command.process
    state = HydraConfig.get()
    sweep, number = (command.sweep, state.job.num) if state.mode == RunMode.MULTIRUN else (None, 0)
    swept = [*command.swept_keys, *map(key_of, state.sweeper.get("params") or ())] if sweep else []
    job = Invocation(sweep=sweep, job=number, varied=varied(state.overrides.task, swept))
    figure, failure, started = None, None, None
    try:
        if launched:
            _enter(command.folder)
            os.environ.update(command.addresses)
        settings = job_settings(config, state, sweep, swept, number)
        if (address := ray_address(state.launcher)) and launched and any(v is not None for v in config.ray.values()):
            # A job's replicas run on the cluster that the job does.
            settings = settings.model_copy(update={"ray": settings.ray.model_copy(update={"address": address})})
        figure = headline(execute(started := Run(settings)))
    except Exception as error:
        with notes_in(started.language if started else current_language()):
            command.exit_code, failure = max(command.exit_code, exits.show(error)), error
    record_outcome(plain_values(config, ("output_dir", "dry_run")), job, failure)
    if failure and launched:
        raise exits.JobFailedError(
            command.exit_code, worded("sweep_job_failed", number=number, varied=" ".join(job.varied), failure=failure)
        )
    # A sweeper needs a number, and the lowest steers it away from a setting that fails.
    return figure or 0.0


def _summarise(command: _Command, config: DictConfig) -> None:
    from judgebench.cli.config import plain_values
    from judgebench.cli.sweeps import SHARED_KEYS, summarise_sweep

    unseal_sweeper_results(config)
    summarise_sweep(command.sweep, plain_values(config, SHARED_KEYS))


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
    with notes_in(_first_language(arguments)):
        return _run(arguments)


def _run(arguments: Sequence[str]) -> int:
    _show_notes()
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
    except SystemExit as stop:
        return 2 if stop.code else 0
    except (Exception, KeyboardInterrupt, exits.SweepRefusedError) as error:
        return exits.show(error)
    finally:
        sys.argv = original
        disconnect()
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
    sys.exit(run(sys.argv[1:]))
