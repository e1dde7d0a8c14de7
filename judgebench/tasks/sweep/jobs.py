"""Reads the jobs in a sweep's folder, and records those that fail."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judgebench.analysis.races import adjusted_alpha
from judgebench.data.run_folder import JUDGMENTS, SUMMARY, RunFolder, is_run_file
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import RunInfo
from judgebench.runs.stored_run import StoredRun

FAILURE = "failure.json"
_JOB_FOLDER = re.compile(r"(\d+)(_.*)?")
_VARIED = re.compile(r"([\w.@/-]+)=(.*?)(?= [\w.@/-]+=|\Z)")


@dataclass(frozen=True)
class StoredJob:
    """One job of a sweep, as its folder records it."""

    folder: Path
    # The value of each swept key.
    varied: Mapping[str, str]
    # Which start of the sweep it is from.
    part_of: str | None
    # None if it stopped before it had a result.
    run: StoredRun | None = None
    # Why it has no result to count.
    error: str | None = None

    @property
    def info(self) -> RunInfo:
        return self.run.info if self.run else RunInfo()

    @property
    def state(self) -> str:
        """Gives `finished`, `failed`, or its gate's state as `gate_passed` and so on."""
        return "failed" if self.error else f"gate_{self.info.gate}" if self.info.gate else "finished"

    @cached_property
    def early_stop_alpha(self) -> float | None:
        """Gives the significance level for comparing its verdicts. None unless the job could stop early."""
        return adjusted_alpha(self.run.recorded.judgments) if self.run and self.info.early_stop else None

    @property
    def has_verdicts(self) -> bool:
        return is_run_file(self.folder / JUDGMENTS)

    @property
    def judged_answers(self) -> bool:
        return self.info.task in ("evaluate", "analyze") and self.has_verdicts


def holds_a_finished_run(folder: Path) -> bool:
    return RunFolder(folder).recorded("status") == "finished"


def record_failure(folder: Path, varied: Mapping[str, str], error: str, sweep: str) -> None:
    """Writes a job's error to its folder, since a job may fail before it has a summary, and in another process."""
    RunFolder(folder).write_json(FAILURE, {"varied": varied, "error": error, "part_of": sweep})


def read_jobs(root: Path) -> list[StoredJob]:
    """Reads a sweep's jobs in their order. Where the sweep was run again, a setting's latest result stands for it."""
    folders = [path for path in root.iterdir() if _JOB_FOLDER.fullmatch(path.name)] if root.is_dir() else []
    records = sorted(filter(None, map(_record, folders)), key=lambda record: record.stat().st_mtime_ns)
    jobs = sorted(map(_job, records), key=lambda job: job.run is not None)
    latest = {frozenset(job.varied.items()) or job.folder: job for job in jobs}
    return sorted(latest.values(), key=lambda job: (int(job.folder.name.partition("_")[0]), job.folder.name))


def _record(folder: Path) -> Path | None:
    names = [SUMMARY] if holds_a_finished_run(folder) else [FAILURE, SUMMARY]
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _job(record: Path) -> StoredJob:
    folder = record.parent
    if record.name == FAILURE:
        try:
            failure = json.loads(record.read_bytes())
            return StoredJob(folder, dict(failure["varied"]), failure.get("part_of"), error=str(failure["error"]))
        except (ValueError, KeyError, TypeError) as damage:
            raise InputError(worded("summary_damaged", folder=record)) from damage
    run = StoredRun(folder)
    info = run.info
    # Before jobs recorded what was varied, it began their name.
    varied = info.varied or dict(_VARIED.findall(info.name.partition(" | ")[0]))
    # A failed run's last note is its cause.
    error = None if info.status == "finished" else [worded("job_status", status=info.status), *run.notes][-1]
    return StoredJob(folder, varied, info.part_of, None if info.status == "started" else run, error)
