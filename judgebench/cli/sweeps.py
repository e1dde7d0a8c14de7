"""What follows a sweep's jobs, from the command line and from Python alike."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgebench.cli import exits
from judgebench.cli.jobs import execute, jobs_of
from judgebench.errors import GateFailedError, InputError
from judgebench.messages import note
from judgebench.pipeline.run import Run, output_folder, sweep_folder
from judgebench.pipeline.settings import EXPORTS, Invocation
from judgebench.report.result import RunResult
from judgebench.tasks.sweep.jobs import read_jobs, record_failure

# The keys that the summary takes over from the sweep's command.
SHARED_KEYS = (
    *("output_dir", "cache_dir", "data_dir", "tracking_uri", "experiment_name"),
    *("seed", "language", "export", "local_only", "dry_run"),
)


def record_outcome(keys: Mapping[str, Any], invocation: Invocation, error: BaseException | None) -> None:
    """A gate that failed is a result."""
    if invocation.sweep and not keys["dry_run"]:
        cause = None if error is None or isinstance(error, GateFailedError) else exits.cause_of(error)
        with suppress(InputError):  # the job has already said that its folder cannot be written
            record_failure(output_folder(keys["output_dir"], invocation), invocation.varied, cause)


def summarise_sweep(sweep: str, keys: Mapping[str, Any]) -> tuple[RunResult, Path] | None:
    """task=analyze on the sweep's folder, saved in that folder."""
    root = sweep_folder(keys["output_dir"], sweep)
    if keys["dry_run"]:
        return None
    if not (jobs := read_jobs(root)):
        note("no_jobs", folder=root)
        return None
    asked = keys.get("export") or ()
    export = [kind for kind in ([asked] if isinstance(asked, str) else asked) if kind in EXPORTS]
    sources = [job.folder for job in jobs if job.judged_answers]
    (settings,) = jobs_of([], {**keys, "export": export, "task": "analyze", "judgments": sources, "output_dir": root})
    invocation = settings.invocation.model_copy(update={"summary_of": sweep})
    run = Run(settings.model_copy(update={"invocation": invocation}))
    print(f"\n=== {root}", flush=True)
    return execute(run), run.folder.path
