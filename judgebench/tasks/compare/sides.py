"""One finished run, read from its folder or from MLflow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from judgebench.analysis.raters import Rater
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.runs.folder import ANSWERS, CONFIG, JUDGMENTS, SUMMARY, RunFolder
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, MarkRule, Question, first_samples
from judgebench.report.mlflow.store import Tracker

_RUN_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Side:
    # The "run" object of its summary.json.
    info: Mapping[str, Any]
    rater: Rater
    answers: Sequence[Answer] = ()
    questions: Sequence[Question] = ()
    # In a pairwise run, the model that the others were set against.
    baseline: str | None = None
    cautions: Sequence[str] = ()

    @cached_property
    def rules(self) -> dict[str | None, MarkRule | None]:
        """Of the criteria that cases share. A case's own belong to its content."""
        common = (mark for mark in self.rater.marks if not (mark.rule and mark.rule.origin == "case"))
        return {mark.criterion: mark.rule for mark in common if mark.status == "ok" or mark.rule}

    @cached_property
    def texts(self) -> dict[str, dict[tuple[str, int], str]]:
        """Each model's first sample by question and turn, less those that failed."""
        texts: dict[str, dict[tuple[str, int], str]] = {model: {} for model in self.rater.standings}
        for answer in first_samples(self.answers):
            if answer.status == "ok" and answer.model in texts:
                texts[answer.model][answer.question_id, answer.turn] = answer.visible_text
        return texts


def load_side(key: str, source: str | None, tracker: Tracker) -> Side:
    if not source:
        raise InputError(worded("compare_needs_a_run", key=key))
    named, folder = f"{key}={source}", Path(source).expanduser()
    if folder.exists() or not _RUN_ID.fullmatch(source):
        return _read(folder, named)
    with TemporaryDirectory() as copy:
        if not tracker.fetch(source, (SUMMARY, ANSWERS, JUDGMENTS, CONFIG), Path(copy)):
            raise InputError(worded("run_not_found", named=named))
        return _read(Path(copy), named)


def _read(folder: Path, named: str) -> Side:
    if not (folder / SUMMARY).is_file():
        raise InputError(worded("compared_run_lacks_summary", named=named, summary=SUMMARY))
    try:
        summary = RunFolder(folder).summary()
        info = dict(summary["run"])
        config = yaml.safe_load((folder / CONFIG).read_bytes()) if (folder / CONFIG).is_file() else {}
        baseline = config.get("judge", {}).get("against") or info.get("baseline")
    except (ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError) as error:
        raise InputError(worded("compared_run_damaged", named=named, summary=SUMMARY, config=CONFIG)) from error
    if info.get("status") != "finished":
        raise InputError(worded("compared_run_unfinished", named=named, info=info.get("status")))
    if not info.get("judge") or info.get("task") in ("audit", "compare"):
        raise InputError(worded("compared_run_of_another_task", named=named, info=info.get("task")))
    # Alone, since two runs read together would have their equal names told apart.
    recorded = load_recorded([folder / JUDGMENTS], [], FileSettings())
    own = [
        judgment
        for judgment in recorded.judgments
        if (judgment.rater, judgment.mode) == (info["judge"], info.get("mode")) and judgment.question_id is not None
    ]
    if not own:
        raise InputError(worded("compared_run_unjudged", named=named, judge=info["judge"]))
    rater = Rater(info["judge"], own[0].mode, own)
    return Side(info, rater, recorded.answers, recorded.questions, baseline, summary.get("cautions", ()))
