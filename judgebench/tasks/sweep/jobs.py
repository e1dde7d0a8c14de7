"""The jobs in a sweep's folder."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from judgebench.analysis.raters import Rater
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.runs.finding import is_ours
from judgebench.data.runs.folder import JUDGMENTS, SUMMARY, RunFolder
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import notes_dropped, worded
from judgebench.records import Estimate

FAILURE = "failure.json"
_JOB_FOLDER = re.compile(r"(\d+)(_.*)?")
_VARIED = re.compile(r"([\w.@/-]+)=(.*?)(?= [\w.@/-]+=|\Z)")


@dataclass(frozen=True)
class Job:
    folder: Path
    # The value of each swept key.
    varied: Mapping[str, str]
    # The "run" object of its summary.json.
    info: Mapping[str, Any] = field(default_factory=dict)
    estimates: Sequence[Estimate] = ()
    # Why it has no result to count.
    error: str | None = None

    @property
    def judged_answers(self) -> bool:
        return self.info.get("task") in ("evaluate", "analyze") and is_ours(self.folder / JUDGMENTS)

    @cached_property
    def rater(self) -> Rater | None:
        """Its own judge. Read alone, since jobs read together would have their equal names told apart."""
        if self.error or not self.judged_answers:
            return None
        with notes_dropped():
            judgments = load_recorded([self.folder / JUDGMENTS], [], FileSettings()).judgments
        own = [j for j in judgments if (j.rater, j.mode) == (self.info.get("judge"), self.info.get("mode"))]
        # Two benchmarks may use the same ids.
        own = [j.on(question_id=f"{j.question_id}~{j.question_hash}") for j in own if j.question_id is not None]
        return Rater(own[0].rater, own[0].mode, own) if own else None


def record_failure(folder: Path, varied: Sequence[str], error: str | None) -> None:
    """A job may fail before it has a summary, and in another process. With no error, clears an earlier record."""
    if error is None:
        (folder / FAILURE).unlink(missing_ok=True)
    else:
        RunFolder(folder).write_json(FAILURE, {"varied": dict(each.split("=", 1) for each in varied), "error": error})


def read_jobs(root: Path) -> list[Job]:
    """In their order. Where a sweep was run again with more values, a setting's latest job stands for it."""
    folders = [path for path in root.iterdir() if _JOB_FOLDER.fullmatch(path.name)] if root.is_dir() else []
    records = [
        found for path in folders if (found := next(filter(Path.is_file, (path / FAILURE, path / SUMMARY)), None))
    ]
    jobs = (_job(record) for record in sorted(records, key=lambda record: record.stat().st_mtime_ns))
    latest = {frozenset(job.varied.items()) or job.folder: job for job in jobs}
    return sorted(latest.values(), key=lambda job: (int(job.folder.name.partition("_")[0]), job.folder.name))


def _job(record: Path) -> Job:
    folder = record.parent
    try:
        if record.name == FAILURE:
            failure = json.loads(record.read_bytes())
            return Job(folder, dict(failure["varied"]), error=str(failure["error"]))
        summary = RunFolder(folder).summary()
        info = summary["run"]
        # Before jobs recorded what was varied, it began their name.
        varied = info.get("varied") or dict(_VARIED.findall(info.get("name", "").partition(" | ")[0]))
        error = (
            None
            if info["status"] == "finished"
            else [worded("job_status", status=info["status"]), *summary.get("notes", ())][-1]
        )
        estimates = TypeAdapter(list[Estimate]).validate_python(summary["estimates"])
        return Job(folder, varied, info, estimates, error)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(worded("job_record_damaged", record=record)) from error
