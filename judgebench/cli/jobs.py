"""Runs a job, and finds the jobs that a call from Python asks for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module

import hydra
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser

from judgebench.cli.config import job_settings
from judgebench.cli.exits import as_expected
from judgebench.config.composing import own_hydra, swept_keys
from judgebench.config.overrides import SWEEP_FLAGS, for_hydra, from_keys, is_sweep
from judgebench.errors import InputError
from judgebench.identity import new_run_name
from judgebench.messages import worded
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.report.result import RunResult


def execute(run: Run) -> RunResult:
    """A dry run and a site give a result with notes alone."""
    result = None
    if (invocation := run.settings.invocation).sweep:
        print(worded("job_heading", job=invocation.job, varied=" ".join(invocation.varied)), flush=True)
    with run:
        result = import_module(
            f"judgebench.tasks.{run.settings.task}"
            + ".task" * (run.settings.task in ("arena", "audit", "compare", "select"))
        ).execute(run)
    return result or RunResult(notes=[found.text(run.settings.language or RunResult.language) for found in run.notes])


@contextmanager
def own_errors() -> Iterator[None]:
    """Whatever the command line shows without a traceback becomes one of judgebench.errors."""
    try:
        yield
    except Exception as error:
        expected = as_expected(error)
        if expected is None or expected is error:
            raise
        raise expected from None


def jobs_of(arguments: Sequence[str], keys: Mapping[str, object]) -> list[RunSettings]:
    given = [argument for argument in arguments if not (isinstance(argument, str) and argument in SWEEP_FLAGS)]
    for argument in given:
        if not isinstance(argument, str) or argument.lstrip("+~").startswith(("-", "hydra/", "hydra.")):
            raise InputError(worded("run_takes_overrides", argument=argument))
    sweep = new_run_name() if is_sweep(arguments) else None
    overrides = [*(for_hydra(argument, bool(sweep)) for argument in given), *from_keys(keys)]
    with own_hydra():
        swept, jobs = swept_keys(overrides), [overrides]
        if sweep:
            parser = OverridesParser.create(GlobalHydra.instance().config_loader())
            (jobs,) = BasicSweeper.split_arguments(parser.parse_overrides(overrides), None)
        configs = [hydra.compose("config", job, return_hydra_config=True) for job in jobs]
        found = [job_settings(config, config.hydra, sweep, swept, number) for number, config in enumerate(configs)]
    if served := {"arena", "ui"} & {settings.task for settings in found}:
        raise InputError(worded("task_serves_pages", served=min(served)))
    return found
