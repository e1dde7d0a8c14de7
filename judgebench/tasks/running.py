"""Runs a command's jobs, for the command line and for Python alike."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judgebench.config.composing import Composition, compose, sweep_jobs, swept_keys, temporary_hydra
from judgebench.config.failures import cause_of
from judgebench.config.overrides import SWEEP_FLAGS, for_hydra, from_keys, is_sweep, key_of
from judgebench.credentials import printable
from judgebench.errors import InputError
from judgebench.identity import new_run_name
from judgebench.messages import Note, current_language, note, notes_in, worded
from judgebench.models.cluster.connection import disconnect
from judgebench.pipeline.exports import EXPORTS
from judgebench.pipeline.privacy import Recipients
from judgebench.pipeline.publish import job_line
from judgebench.pipeline.run import Run, output_folder, sweep_folder
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.spending import Spending, SweepSpending
from judgebench.pipeline.task import Task
from judgebench.pipeline.unused import unused_in
from judgebench.report.mlflow.store import Tracker, chosen_uri
from judgebench.report.mlflow.tracked import Place, track_stopped_job
from judgebench.report.result import RunResult
from judgebench.tasks.composed import job_settings, varied
from judgebench.tasks.note_printer import printed_notes
from judgebench.tasks.sweep.jobs import FAILURE, holds_a_finished_run, read_jobs, record_failure

# The keys that a sweep's summary takes over from its jobs.
SHARED_KEYS = (
    *("output_dir", "cache_dir", "data_dir", "tracking_uri", "experiment_name"),
    *("seed", "language", "ui_language", "verbose", "export", "local_only", "dry_run"),
)


class Job:
    """Runs one job of a command.

    If its settings are refused, it keeps the error, so that a sweep's other jobs can run.
    """

    def __init__(self, composition: Composition, place: Invocation, sweep: SweepSpending | None = None) -> None:
        self.sweep = sweep or SweepSpending()
        self.place, self.shared, self.overrides = place, composition.values(*SHARED_KEYS), composition.overrides
        self.language = current_language()
        # What the user gave that this job did not use.
        self.unused: list[Note] = []
        self.checked: tuple[type[Task], RunSettings] | Exception
        try:
            self.checked = job_settings(composition, place)
        except Exception as error:
            self.checked = error

    def attempt(self, on_error: Callable[[Exception], object]) -> "Outcome | None":
        """Runs the job with its notes printed. If it fails, `on_error` gets the error in the job's own language."""
        with printed_notes() as printer:
            try:
                with printer.job():
                    return self.execute()
            except Exception as error:
                printer.drop_quoted_in(error)
                if not self.place.sweep:
                    printer.print_waiting()
                with notes_in(self.language):
                    on_error(error)
        return None

    def execute(self) -> "Outcome":
        started, run = time.time(), None
        try:
            if isinstance(self.checked, Exception):
                raise self.checked
            task, settings = self.checked
            if self.place.sweep and settings.verbose:
                print(worded("job_heading", job=self.place.job, varied=" ".join(self.place.varied)), flush=True)
            outcome = _execute(task, run := Run(settings, spending=Spending(settings, self.sweep)))
            self.unused = unused_in(run.notes)
            return outcome
        except Exception as error:
            self.language = getattr(error, "language", None) or (run.language if run else self.language)
            if self.place.sweep and not (self.shared["verbose"] or (run and run.tracked)):
                print(printable(job_line(self.place, worded("job_stopped"))), flush=True)
            if self.place.sweep and not self.shared["dry_run"] and not (run and run.tracked):
                # The job has already said that its folder or its store cannot be used.
                with suppress(InputError):
                    self._record_stop(cause_of(error), started)
            raise
        finally:
            if run and not (run.tracked or self.shared["dry_run"]) and run.spending.usage().calls:
                print(printable(run.spending.statement(run.language)), flush=True)
            if self.place.sweep and run and run.tracked:
                (run.folder.path / FAILURE).unlink(missing_ok=True)

    def _record_stop(self, cause: str, started: float) -> None:
        """Records in the folder and in MLflow why a sweep's job stopped. A finished run in the folder is left alone."""
        place, folder = self.place, output_folder(self.shared["output_dir"], self.place)
        if holds_a_finished_run(folder):
            return
        values = dict(override.split("=", 1) for override in place.varied)
        record_failure(folder, values, cause, str(place.sweep))
        tracker = Tracker(chosen_uri(self.shared["tracking_uri"]))
        # Refuses a store on another machine under local_only.
        Recipients(tracker, bool(self.shared["local_only"]))
        experiment = tracker.experiment_id(str(self.shared["experiment_name"]))
        track_stopped_job(tracker, Place(experiment, folder, started, place.sweep, place.job), values, cause)


@dataclass(frozen=True)
class Outcome:
    # A dry run and a site give a result with notes alone, and no folder.
    result: RunResult
    folder: Path | None


def _execute(task: type[Task], run: Run) -> Outcome:
    result = None
    with run:
        result = task().execute(run)
    if result is None:
        return Outcome(
            RunResult(notes=[message.text(run.settings.shown_language or "en") for message in run.notes]), None
        )
    return Outcome(result, run.folder.path.resolve())


def jobs_of(arguments: Sequence[str], keys: Mapping[str, object]) -> list[Job]:
    """Composes a command's jobs. `arguments` are as typed on the command line, and `keys` are Python values."""
    sweep = new_run_name() if is_sweep(arguments) else None
    typed = [argument for argument in arguments if argument not in SWEEP_FLAGS]
    overrides = [*(for_hydra(argument, bool(sweep)) for argument in typed), *from_keys(keys)]
    with temporary_hydra():
        if not sweep:
            return [Job(compose(overrides), Invocation())]
        swept, spending = swept_keys(overrides), SweepSpending()
        return [
            Job(
                compose(job_overrides),
                Invocation(sweep=sweep, job=number, varied=varied(job_overrides, swept)),
                spending,
            )
            for number, job_overrides in enumerate(sweep_jobs(overrides))
        ]


def run_jobs(jobs: Sequence[Job], on_error: Callable[[Exception], object]) -> tuple[list[Outcome], Outcome | None]:
    """Runs every job, whichever fail. Gives the outcomes of the others, and a sweep's summary.

    `on_error` gets each different error once, however many jobs end with it.
    """
    reported: set[tuple[type, str]] = set()

    def report_once(error: Exception) -> None:
        if (type(error), str(error)) not in reported:
            reported.add((type(error), str(error)))
            on_error(error)

    try:
        outcomes = [outcome for job in jobs if (outcome := job.attempt(report_once))]
    finally:
        disconnect()
    first = jobs[0]
    for unused in first.unused:
        if all(unused.key in (other.key for other in job.unused) for job in jobs):
            report_once(InputError(str(unused)))
    shared = {key: value for key, value in first.shared.items() if all(job.shared[key] == value for job in jobs)}
    return outcomes, summarise_sweep(
        first.place.sweep, shared, first.overrides, first.sweep
    ) if first.place.sweep else None


def summarise_sweep(
    sweep: str, keys: Mapping[str, Any], overrides: Sequence[str], spending: SweepSpending
) -> Outcome | None:
    """Runs task=analyze on the sweep's folder, and saves it there. `overrides` are those of any one job."""
    root = sweep_folder(keys.get("output_dir"), sweep)
    if keys.get("dry_run"):
        if spending.jobs:
            print(
                f"\n{spending.planned(keys.get('ui_language') or keys.get('language') or current_language())}",
                flush=True,
            )
        return None
    if not (jobs := read_jobs(root)):
        note("no_jobs", folder=root)
        return None
    if all(job.part_of != sweep for job in jobs):
        note("sweep_left_as_it_was", folder=root)
        return None
    asked = keys.get("export") or ()
    export = [
        kind for kind in ([asked] if isinstance(asked, str) else asked) if kind in EXPORTS and not EXPORTS[kind].refusal
    ]
    sources = [job.folder for job in jobs if job.judged_answers]
    summary_keys = {"task": "analyze", "judgments": sources, "output_dir": root}
    if len({job.info.language for job in jobs} - {None}) > 1:
        summary_keys["ui_language"] = keys.get("ui_language") or current_language()
    summary_keys["export"] = list(dict.fromkeys([*export, "latex", "markdown"]))
    varied_keys = {key for job in jobs for key in job.varied}
    of_benchmark = [
        override
        for override in overrides
        if key_of(override).startswith("benchmark") and key_of(override) not in varied_keys
    ]
    with temporary_hydra():
        summary = Job(
            compose([*of_benchmark * ("benchmark" not in varied_keys), *from_keys({**keys, **summary_keys})]),
            Invocation(summary_of=sweep),
            spending,
        )
    print(flush=True)
    return summary.execute()
